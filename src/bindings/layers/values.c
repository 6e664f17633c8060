#include "bindings/layers/values.h"

#include "base/map.h"
#include "bindings/arguments.h"
#include "mpi/datatype/arrays.h"
#include "mpi/p2p/send_buffer.h"
#include "runtime/run.h"

#include <assert.h>
#include <string.h>

const Abi* layer_abi;

enum { FOREIGN_BITS = 10 };

/* The predefined handles: by their foreign value, by their kind and Fortran integer, and by their native value. */
static const AbiHandle* by_foreign[1 << FOREIGN_BITS];
static Map by_fortran;
static const AbiHandle* by_native[HANDLE_PREDEFINED_LIMIT];

/* Where the handle is or would go. Nearly every call looks here, and a Map takes several times as long. The kind
 * counts, since MPICH's null message and null request have one value. */
static const AbiHandle** place_of(intptr_t foreign, ObjectKind kind)
{
  size_t index = (uint64_t)foreign * 0x9e3779b97f4a7c15U >> (64 - FOREIGN_BITS);
  while (by_foreign[index] && ((intptr_t)by_foreign[index]->foreign != foreign || by_foreign[index]->kind != kind))
    index = (index + 1) % COUNT_OF(by_foreign);
  return &by_foreign[index];
}

static void choose(const void* description)
{
  const Abi* abi = layer_abi = description;
  frame_has_hooks = true;
  assert(abi->handle_count < (int)COUNT_OF(by_foreign) && abi->status.size <= sizeof(MPI_Status));
  for (const AbiHandle* handle = abi->handles; handle < abi->handles + abi->handle_count; handle++) {
    *place_of((intptr_t)handle->foreign, handle->kind) = handle;
    map_put(&by_fortran, (unsigned)handle->fortran, handle->kind, (void*)handle);
    by_native[handle->native] = handle;
  }
  MPI_F_STATUS_IGNORE = abi->f_status_ignore;
  MPI_F_STATUSES_IGNORE = abi->f_statuses_ignore;
  MPI_F08_STATUS_IGNORE = abi->f08_status_ignore;
  MPI_F08_STATUSES_IGNORE = abi->f08_statuses_ignore;
  send_buffer_overhead = (int)LAYER_CONSTANT(MPI_BSEND_OVERHEAD);
  darray_default_argument = (int)LAYER_CONSTANT(MPI_DISTRIBUTE_DFLT_DARG);
}

RUN_OBSERVER(choosing, .layer_chosen = choose);

typedef enum Side { FOREIGN, NATIVE } Side;

static int side_of(const AbiValue* member, Side side)
{
  return side == FOREIGN ? member->foreign : member->native;
}

static const AbiValue* find_member(const AbiEnumeration* set, Side side, int value)
{
  for (const AbiValue* member = set->members; member < set->members + set->count; member++)
    if (side_of(member, side) == value)
      return member;
  return NULL;
}

/* A value that is a member only on the other side takes that member's place on this one, so no two values meet. */
static int convert_member(const AbiEnumeration* set, Side from, int value)
{
  const AbiValue* member = find_member(set, from, value);
  if (member)
    return side_of(member, !from);
  while ((member = find_member(set, !from, value)))
    value = side_of(member, from);
  return value;
}

static int convert_bits(const AbiEnumeration* set, Side from, int bits)
{
  unsigned converted = 0;
  for (unsigned left = bits; left; left &= left - 1)
    converted |= convert_member(set, from, (int)(left & -left));
  return (int)converted;
}

/* The codes that the program adds follow MPI_ERR_LASTCODE on both sides. Where the foreign one is the greater, the
 * numbers between the two are no codes, and travel as negative ones. */
static int convert_error(Side from, int code)
{
  const int last[] = {[FOREIGN] = (int)LAYER_CONSTANT(MPI_ERR_LASTCODE), [NATIVE] = MPI_ERR_LASTCODE};
  int64_t foreign = from == FOREIGN ? code : -(int64_t)code;
  if (foreign > last[NATIVE] && foreign < last[FOREIGN])
    return -code;
  if (code > last[from])
    return (int)((int64_t)code - last[from] + last[!from]);
  return convert_member(&layer_abi->enumerations[ENUM_ERROR], from, code);
}

static int convert_keyval(Side from, int key)
{
  int tag = (int)layer_abi->handle_tag;
  int number = from == FOREIGN ? key ^ tag : key;
  if (number >= HANDLE_FIRST && number < HANDLE_LIMIT)
    return key ^ tag;
  const AbiValue* member = find_member(&layer_abi->enumerations[ENUM_KEYVAL], from, key);
  return member ? side_of(member, !from) : -1;
}

static int convert(Enumeration enumeration, Side from, int value)
{
  switch (enumeration) {
    case ENUM_RANK:
    case ENUM_TAG:
      return value >= 0 ? value : convert_member(&layer_abi->enumerations[enumeration], from, value);
    case ENUM_ERROR:
      return value == MPI_SUCCESS ? value : convert_error(from, value);
    case ENUM_KEYVAL:
      return convert_keyval(from, value);
    case ENUM_AMODE:
    case ENUM_ASSERTION:
      return convert_bits(&layer_abi->enumerations[enumeration], from, value);
    default:
      return convert_member(&layer_abi->enumerations[enumeration], from, value);
  }
}

NOINLINE int layer_value_in(int value, Enumeration enumeration)
{
  return convert(enumeration, FOREIGN, value);
}

int layer_value_out(int value, Enumeration enumeration)
{
  return convert(enumeration, NATIVE, value);
}

static void* untagged(intptr_t handle, intptr_t tag)
{
  return (uintptr_t)(handle ^ tag) < HANDLE_LIMIT ? (void*)(handle ^ tag) : NULL;
}

NOINLINE void* layer_handle_in(const void* handle, ObjectKind kind)
{
  intptr_t value = layer_handle_size(kind) == sizeof(int) ? handle_to_integer(handle) : (intptr_t)handle;
  void* own = untagged(value, layer_abi->handle_tag);
  if (own)
    return own;
  const AbiHandle* predefined = *place_of(value, kind);
  return predefined ? handle_from_integer(predefined->native) : LAYER_NO_HANDLE;
}

static const AbiHandle* predefined_as(const void* native)
{
  return (uintptr_t)native < COUNT_OF(by_native) ? by_native[(uintptr_t)native] : NULL;
}

void* layer_handle_out(const void* handle)
{
  const AbiHandle* predefined = predefined_as(handle);
  return predefined ? (void*)predefined->foreign : (void*)((intptr_t)handle | layer_abi->handle_tag);
}

void* layer_handle_from_fortran(int handle, ObjectKind kind)
{
  void* own = untagged(handle, (int)layer_abi->handle_tag);
  const AbiHandle* predefined = (uintptr_t)own < HANDLE_FIRST ? map_get(&by_fortran, (unsigned)handle, kind) : NULL;
  return predefined ? handle_from_integer(predefined->native) : own ? own : LAYER_NO_HANDLE;
}

int layer_handle_to_fortran(const void* handle)
{
  const AbiHandle* predefined = predefined_as(handle);
  return predefined ? predefined->fortran : handle_to_integer(handle) | (int)layer_abi->handle_tag;
}

/* The hidden bytes of a foreign status hold the byte count, and in its sign bit whether it was cancelled. */
#define CANCELLED_BIT (UINT64_C(1) << 63)

const MPI_Status layer_unset_status = {INT_MIN, INT_MIN, INT_MIN, {-1, -1, -1, -1, -1}};

void layer_status_in(const void* foreign, MPI_Status* native)
{
  const int* fields = (const int*)((const char*)foreign + layer_abi->status.source);
  uint64_t hidden;
  memcpy(&hidden, (const char*)foreign + layer_abi->status.hidden, sizeof hidden);
  *native = (MPI_Status){0};
  status_out(native, &(Status){.bytes = (MPI_Count)(hidden & ~CANCELLED_BIT), .cancelled = hidden & CANCELLED_BIT});
  native->MPI_SOURCE = layer_value_in(fields[0], ENUM_RANK);
  native->MPI_TAG = layer_value_in(fields[1], ENUM_TAG);
  native->MPI_ERROR = layer_value_in(fields[2], ENUM_ERROR);
}

void layer_status_out(void* foreign, const MPI_Status* native, const MPI_Status* before)
{
  int* fields = (int*)((char*)foreign + layer_abi->status.source);
  if (native->MPI_SOURCE != before->MPI_SOURCE)
    fields[0] = layer_value_out(native->MPI_SOURCE, ENUM_RANK);
  if (native->MPI_TAG != before->MPI_TAG)
    fields[1] = layer_value_out(native->MPI_TAG, ENUM_TAG);
  if (native->MPI_ERROR != before->MPI_ERROR)
    fields[2] = layer_value_out(native->MPI_ERROR, ENUM_ERROR);
  if (memcmp(native->MPI_internal, before->MPI_internal, sizeof native->MPI_internal) != 0) {
    Status status = status_in(native);
    uint64_t hidden = (uint64_t)status.bytes | (status.cancelled ? CANCELLED_BIT : 0);
    memcpy((char*)foreign + layer_abi->status.hidden, &hidden, sizeof hidden);
  }
}

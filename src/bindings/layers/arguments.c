#include "bindings/layers/arguments.h"

#include "base/map.h"
#include "base/pool.h"

#include <limits.h>
#include <string.h>

/* Not on the stack, where they would take room in the calls of programs without a layer too. */
static Pool calls = POOL_OF(Conversions);

NOINLINE Conversions* layer_begin(void)
{
  Conversions* call = pool_take(&calls);
  conversions_begin(call);
  return call;
}

static void finish(Conversions* call)
{
  conversions_end(call);
  pool_give(&calls, call);
}

int layer_end(Conversions* call, int error)
{
  finish(call);
  return program_value_out(error, ENUM_ERROR);
}

NOINLINE int layer_leave(Conversions* call, Frame* frame)
{
  finish(call);
  return program_value_out(frame_leave(frame), ENUM_ERROR);
}

static void* step_with(Conversions* call, size_t bytes, void (*store)(const ConversionStep* step), const void* argument,
                       size_t size, int detail)
{
  void* converted = conversion_step(call, bytes, store, (void*)argument, size);
  call->steps->detail = detail;
  return converted;
}

static void store_handles(const ConversionStep* step)
{
  void* const* natives = (void* const*)step->converted;
  bool are_integers = layer_handle_size(step->detail) == sizeof(int);
  for (size_t i = 0; i < step->size; i++) {
    if (natives[i] == LAYER_NO_HANDLE)
      continue;
    if (are_integers)
      ((int*)step->argument)[i] = (int)(intptr_t)layer_handle_out(natives[i]);
    else
      ((void**)step->argument)[i] = layer_handle_out(natives[i]);
  }
}

NOINLINE void* layer_handles(Conversions* call, const void* handles, MPI_Count count, ObjectKind kind, Access access)
{
  if (!handles || count <= 0)
    return (void*)handles;
  void** natives =
      step_with(call, count * sizeof(void*), access & ACCESS_WRITE ? store_handles : NULL, handles, count, kind);
  bool are_integers = layer_handle_size(kind) == sizeof(int);
  for (MPI_Count i = 0; i < count; i++)
    natives[i] = !(access & ACCESS_READ) ? LAYER_NO_HANDLE
                 : are_integers          ? layer_handle_in((void*)(intptr_t)((const int*)handles)[i], kind)
                                         : layer_handle_in(((void* const*)handles)[i], kind);
  return natives;
}

enum { UNSET_VALUE = INT_MIN };

static void store_values(const ConversionStep* step)
{
  const int* natives = (const int*)step->converted;
  for (size_t i = 0; i < step->size; i++)
    if (natives[i] != UNSET_VALUE)
      ((int*)step->argument)[i] = layer_value_out(natives[i], step->detail);
}

int* layer_values(Conversions* call, const int* values, MPI_Count count, Enumeration enumeration, Access access)
{
  if (!values || count <= 0)
    return (int*)values;
  int* natives =
      step_with(call, count * sizeof(int), access & ACCESS_WRITE ? store_values : NULL, values, count, enumeration);
  for (MPI_Count i = 0; i < count; i++)
    natives[i] = access & ACCESS_READ ? layer_value_in(values[i], enumeration) : UNSET_VALUE;
  return natives;
}

/* One more status after them tells what each was before the call. */
static void store_statuses(const ConversionStep* step)
{
  const MPI_Status* natives = (const MPI_Status*)step->converted;
  for (size_t i = 0; i < step->size; i++)
    layer_status_out((char*)step->argument + i * layer_abi->status.size, &natives[i], &natives[step->size]);
}

NOINLINE MPI_Status* layer_statuses(Conversions* call, const void* statuses, MPI_Count count, Access access)
{
  if (!statuses || (intptr_t)statuses == LAYER_CONSTANT(MPI_STATUS_IGNORE) || count <= 0)
    return NULL;
  MPI_Status* natives = conversion_step(call, (count + 1) * sizeof *natives,
                                        access & ACCESS_WRITE ? store_statuses : NULL, (void*)statuses, count);
  natives[count] = layer_unset_status;
  if (access & ACCESS_READ)
    layer_status_in(statuses, &natives[count]);
  for (MPI_Count i = 0; i < count; i++)
    natives[i] = natives[count];
  return natives;
}

/* A result that the call did not write has no null. */
static void store_string(const ConversionStep* step)
{
  size_t length = strnlen(step->converted, step->detail);
  if (length == (size_t)step->detail)
    return;
  length = MIN(length, step->size - 1);
  ((char*)memcpy(step->argument, step->converted, length))[length] = '\0';
}

char* layer_string_out(Conversions* call, char* text, size_t native_room, size_t foreign_room)
{
  if (!text || foreign_room >= native_room)
    return text;
  return memset(step_with(call, native_room, store_string, text, foreign_room, (int)native_room), ' ', native_room);
}

static void store_length(const ConversionStep* step)
{
  int length = *(const int*)step->converted;
  if (length != UNSET_VALUE)
    *(int*)step->argument = MIN(length, (int)step->size - 1);
}

int* layer_length_out(Conversions* call, int* length, size_t foreign_room)
{
  if (!length)
    return NULL;
  int* native = conversion_step(call, sizeof *native, store_length, length, foreign_room);
  *native = UNSET_VALUE;
  return native;
}

/* An address that holds `value` for the rest of the run. */
static int* cell_of(int value)
{
  static Map cells;
  int* cell = map_get(&cells, (unsigned)value, 0);
  if (!cell)
    map_put(&cells, (unsigned)value, 0, cell = memory_copy(&value, sizeof value));
  return cell;
}

static void store_attribute(const ConversionStep* step)
{
  const int* native = *(int* const*)step->converted;
  if (native)
    memcpy(step->argument, &(int*){cell_of(layer_value_out(*native, step->detail))}, sizeof(int*));
}

/* ENUM_COUNT unless the key is a predefined one whose value is a constant. */
static Enumeration enumeration_of_attribute(int keyval)
{
  switch (keyval) {
    case MPI_IO:
    case MPI_HOST:
      return ENUM_RANK;
    case MPI_LASTUSEDCODE:
      return ENUM_ERROR;
    case MPI_WIN_CREATE_FLAVOR:
      return ENUM_WIN_FLAVOR;
    case MPI_WIN_MODEL:
      return ENUM_WIN_MODEL;
    default:
      return ENUM_COUNT;
  }
}

void* layer_attribute_out(Conversions* call, void* value, int keyval)
{
  Enumeration enumeration = enumeration_of_attribute(keyval);
  if (!value || enumeration == ENUM_COUNT)
    return value;
  return memset(step_with(call, sizeof(int*), store_attribute, value, 0, enumeration), 0, sizeof(int*));
}

/* The stand-in points to itself unless the call has stored an address. */
static void store_detached(const ConversionStep* step)
{
  const void* native = *(void* const*)step->converted;
  if (native != step->converted)
    memcpy(step->argument, &(intptr_t){LAYER_SWAP(native, MPI_BUFFER_AUTOMATIC)}, sizeof(intptr_t));
}

void* layer_detached_out(Conversions* call, void* address)
{
  if (!address)
    return NULL;
  void** native = conversion_step(call, sizeof *native, store_detached, address, 0);
  return *native = native;
}

/* Both constructors end with the order. Before it, a distributed array has its distributions, their arguments and its
 * grid, with an entry for each dimension. */
void layer_contents_out(int combiner, int* integers, MPI_Count count)
{
  if (combiner != MPI_COMBINER_SUBARRAY && combiner != MPI_COMBINER_DARRAY)
    return;
  int* order = &integers[count - 1];
  *order = layer_value_out(*order, ENUM_ORDER);
  ptrdiff_t dimensions = combiner == MPI_COMBINER_DARRAY ? integers[2] : 0;
  for (int* distribution = order - 3 * dimensions; distribution < order - 2 * dimensions; distribution++)
    *distribution = layer_value_out(*distribution, ENUM_DISTRIBUTION);
}

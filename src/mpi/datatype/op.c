#include "mpi/datatype/op.h"

#include "base/memory.h"
#include "mpi/core/error.h"
#include "mpi/core/observer.h"
#include "mpi/core/process.h"
#include "mpi/datatype/cursor.h"
#include "mpi/datatype/kernels.h"
#include "mpi/datatype/named.h"

#include <string.h>

static const char* const names[OP_COUNT] = {"MPI_SUM",    "MPI_PROD",   "MPI_MIN",     "MPI_MAX",  "MPI_LAND",
                                            "MPI_LOR",    "MPI_LXOR",   "MPI_BAND",    "MPI_BOR",  "MPI_BXOR",
                                            "MPI_MINLOC", "MPI_MAXLOC", "MPI_REPLACE", "MPI_NO_OP"};

static void destroy(Object* object)
{
  free(object);
}

const char* op_name(const Op* op)
{
  return op->number < OP_COUNT ? names[op->number] : "a user's operation";
}

static const char* name_of(const Object* object)
{
  return object->predefined ? op_name((const Op*)object) : "";
}

static const ObjectType op_type = {.kind = OBJECT_OP, .destroy = destroy, .default_name = name_of};

#define PREDEFINED(op) [op] = {.object = OBJECT_PREDEFINED(&op_type), .commutative = (op) < OP_REPLACE, .number = (op)}
static Op predefined[OP_COUNT] = {
    PREDEFINED(OP_SUM),    PREDEFINED(OP_PROD),   PREDEFINED(OP_MIN),     PREDEFINED(OP_MAX),  PREDEFINED(OP_LAND),
    PREDEFINED(OP_LOR),    PREDEFINED(OP_LXOR),   PREDEFINED(OP_BAND),    PREDEFINED(OP_BOR),  PREDEFINED(OP_BXOR),
    PREDEFINED(OP_MINLOC), PREDEFINED(OP_MAXLOC), PREDEFINED(OP_REPLACE), PREDEFINED(OP_NO_OP)};

Op* const op_replace = &predefined[OP_REPLACE];
Op* const op_no_op = &predefined[OP_NO_OP];

Op* op_named(const char* name)
{
  for (int i = 0; i < OP_COUNT; i++)
    if (strcmp(names[i], name) == 0)
      return &predefined[i];
  return NULL;
}

Op* op_create(void (*invoke)(const Op*, void*, void*, MPI_Count, Datatype*), void (*function)(void), bool commutative)
{
  Op* op = NEW(Op);
  *op = (Op){object_new(&op_type, process_current()), commutative, invoke, function, OP_COUNT};
  return op;
}

int op_is_commutative(const Op* op, bool* commutative)
{
  *commutative = op->commutative;
  return MPI_SUCCESS;
}

int op_check(const Op* op, const Datatype* type)
{
  if (op->number >= OP_REPLACE || type->size == 0)
    return MPI_SUCCESS;
  if (!type->element)
    return error_raise(MPI_ERR_OP, "%s is not defined on a datatype that mixes basic types", names[op->number]);
  if (!kernel_for(op->number, type->element))
    return error_raise(MPI_ERR_OP, "%s is not defined on %s", names[op->number], type->element->named->name);
  return MPI_SUCCESS;
}

int op_check_reduction(const Op* op, const Datatype* type)
{
  if (op == op_replace || op == op_no_op)
    return error_raise(MPI_ERR_OP, "%s is only for one-sided calls", names[op->number]);
  return op_check(op, type);
}

/* For pairs with holes in them: the kernel gets packed pieces. */
static void reduce_in_pieces(Kernel kernel, const Buffer* source, MPI_Count size, const Buffer* target)
{
  static char in[4096], inout[sizeof in];
  MPI_Count step = (MPI_Count)sizeof in / target->type->element->size * target->type->element->size;
  for (MPI_Count position = 0; position < size; position += step) {
    MPI_Count length = MIN(step, size - position);
    buffer_pack(source, position, length, in);
    buffer_pack(target, position, length, inout);
    kernel(in, 0, inout, 0, length, 1);
    buffer_unpack(target, position, length, inout);
  }
}

/* The source is packed bytes, or else has the target's type and belongs to the running rank. */
static void reduce_predefined(const Op* op, const Buffer* source, MPI_Count size, const Buffer* target)
{
  Kernel kernel = kernel_for(op->number, target->type->element);
  if (!target->type->element->dense) {
    reduce_in_pieces(kernel, source, size, target);
    return;
  }
  bool alike = source->type == target->type;
  MPI_Count position = 0;
  Cursor cursor = cursor_at(target->type, GRAIN_BYTES, 0, size);
  for (Stripe stripe; cursor_next_stripe(&cursor, &stripe); position = cursor.position) {
    const char* in = address_add(source->base, alike ? stripe.first.offset : position);
    MPI_Count in_stride = alike ? stripe.stride : stripe.first.size;
    char* inout = buffer_stripe(target, &stripe);
    if (LIKELY(inout))
      kernel(in, in_stride, inout, stripe.stride, stripe.first.size, stripe.count);
    for (MPI_Count i = 0; !inout && i < stripe.count; i++)
      kernel(in + i * in_stride, 0, buffer_run(target, stripe.first.offset + i * stripe.stride, stripe.first.size), 0,
             stripe.first.size, 1);
  }
}

NOINLINE void op_accumulate(const Op* op, const void* packed, MPI_Count size, const Buffer* target)
{
  Datatype* type = target->type;
  if (op == op_no_op || size == 0 || buffers_are_absent)
    return;
  Buffer source = buffer_of_bytes((void*)packed, size);
  if (op == op_replace)
    buffer_unpack(target, 0, size, packed);
  else if (type->dense)
    op_combine(op, type, packed, buffer_run(target, type->true_lower_bound, size), size);
  else
    reduce_predefined(op, &source, size, target);
}

/* Packed items, laid out again as their type says. Free `*memory` afterwards. */
static Buffer lay_out(Datatype* type, const void* packed, MPI_Count size, char** memory)
{
  enum { ALIGNMENT = _Alignof(max_align_t) };
  MPI_Count count = size / type->size;
  MPI_Count reach = (count - 1) * type->extent;
  MPI_Count lowest = (type->true_lower_bound + MIN(reach, 0)) & -(MPI_Count)ALIGNMENT;
  /* The slack is for a function that assigns whole structures, padding included. */
  *memory = memory_allocate((size_t)(llabs(reach) + type->true_extent) + 2 * (size_t)ALIGNMENT);
  Buffer buffer = buffer_of(address_add(*memory, -lowest), count, type, NULL);
  buffer_unpack(&buffer, 0, size, packed);
  return buffer;
}

static NOINLINE void combine_by_user(const Op* op, Datatype* type, const void* in, void* inout, MPI_Count size)
{
  if (type->dense) {
    op->invoke(op, address_add(in, -type->true_lower_bound), address_add(inout, -type->true_lower_bound),
               size / type->size, type);
    return;
  }
  char* memory[2];
  Buffer left = lay_out(type, in, size, &memory[0]);
  Buffer right = lay_out(type, inout, size, &memory[1]);
  op->invoke(op, left.base, right.base, right.count, type);
  buffer_pack(&right, 0, size, inout);
  free(memory[0]);
  free(memory[1]);
}

void op_combine(const Op* op, Datatype* type, const void* in, void* inout, MPI_Count size)
{
  if (size == 0 || buffers_are_absent)
    return;
  if (op->invoke)
    combine_by_user(op, type, in, inout, size);
  else
    kernel_for(op->number, type->element)(in, 0, inout, 0, size, 1);
}

int op_reduce_local(const Buffer* in, const Buffer* inout, const Op* op)
{
  int error = op_check_reduction(op, inout->type);
  if (error || inout->size == 0)
    return error;
  if (in->base == inout->base)
    return error_raise(MPI_ERR_BUFFER, "inbuf and inoutbuf are the same");
  OBSERVE(buffer_used, in, false);
  OBSERVE(buffer_used, inout, true);
  if (op->invoke)
    op->invoke(op, in->base, inout->base, inout->count, inout->type);
  else
    reduce_predefined(op, in, inout->size, inout);
  return MPI_SUCCESS;
}

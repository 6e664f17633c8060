/* Reduction operations. */
#pragma once

#include "mpi/datatype/buffer.h"

typedef struct Op {
  Object object;
  bool commutative;
  /* Of a user's operation: how the bindings call `function`. It runs only in the owner's own task. */
  void (*invoke)(const struct Op* op, void* in, void* inout, MPI_Count count, Datatype* type);
  void (*function)(void);
  int number; /* of a predefined operation; see kernels.h */
} Op;

/* The predefined operation of that name, such as "MPI_SUM"; NULL if there is none. */
Op* op_named(const char* name);

/* "MPI_SUM", or a phrase for all users' operations. Equal names have equal addresses. */
const char* op_name(const Op* op);

extern Op* const op_replace;
extern Op* const op_no_op;

/* MPI_ERR_OP, with a reason, if a predefined operation is not defined on the type's elements. */
int op_check(const Op* op, const Datatype* type);
/* target = packed OP target, element by element, over the first `size` bytes of data. For a predefined operation that
 * passed op_check, MPI_REPLACE and MPI_NO_OP included. */
void op_accumulate(const Op* op, const void* packed, MPI_Count size, const Buffer* target);

/* inout = in OP inout, where both are `size` bytes of packed items of `type`. Also for a user's operation, if its owner
 * is running. */
void op_combine(const Op* op, Datatype* type, const void* in, void* inout, MPI_Count size);

/* An operation of the running rank. */
Op* op_create(void (*invoke)(const Op*, void*, void*, MPI_Count, Datatype*), void (*function)(void), bool commutative);
int op_is_commutative(const Op* op, bool* commutative);
/* Like op_check, but also refuses the operations that only one-sided calls take. */
int op_check_reduction(const Op* op, const Datatype* type);
int op_reduce_local(const Buffer* in, const Buffer* inout, const Op* op);

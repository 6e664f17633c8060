/* The loops of the predefined reductions. */
#pragma once

#include "mpi/datatype/datatype.h"

typedef enum OpNumber {
  OP_SUM,
  OP_PROD,
  OP_MIN,
  OP_MAX,
  OP_LAND,
  OP_LOR,
  OP_LXOR,
  OP_BAND,
  OP_BOR,
  OP_BXOR,
  OP_MINLOC,
  OP_MAXLOC,
  OP_REPLACE,
  OP_NO_OP,
  OP_COUNT
} OpNumber;

/* inout = in OP inout, over `count` runs of `size` bytes of packed elements, which follow each other at the given
 * strides. The two sides do not overlap, and need no alignment. */
typedef void (*Kernel)(const char* in, MPI_Count in_stride, char* inout, MPI_Count inout_stride, MPI_Count size,
                       MPI_Count count);

/* For a named type. NULL if the operation is not defined on it. */
Kernel kernel_for(OpNumber op, const Datatype* element);

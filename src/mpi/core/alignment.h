/* Memory that MPI allocates for the user. */
#pragma once

#include "mpi/core/info.h"

/* What the hint mpi_minimum_memory_alignment asks for, and at least what malloc gives. */
size_t alignment_asked(const Info* info);
/* Release it with free(). NULL after raising MPI_ERR_NO_MEM. */
void* allocate_for_user(MPI_Aint size, size_t alignment);
void* allocate_zeroed_for_user(MPI_Aint size, size_t alignment);

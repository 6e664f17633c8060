/* The standard's portable representation: big-endian, with a fixed size for each basic type and no padding. */
#pragma once

#include "mpi/datatype/buffer.h"

/* The bytes that one item takes. */
MPI_Count external32_size(const Datatype* type);
/* An ExtentFunction, for datatype_represent. */
int external32_extent(Datatype* basic, MPI_Count* extent, void* unused);

/* `size` bytes of the buffer's native data from `position`, both at the edges of elements, to or from Orrery's own
 * memory. They return how many external bytes that was. An integer too large for its external size keeps its low
 * bytes, as the standard advises. */
MPI_Count external32_pack(const Buffer* from, MPI_Count position, MPI_Count size, void* external);
MPI_Count external32_unpack(const Buffer* to, MPI_Count position, MPI_Count size, const void* external);

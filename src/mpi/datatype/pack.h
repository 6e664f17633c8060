/* MPI_Pack and its relatives. `representation` is NULL for the native one, which is the data and nothing else. */
#pragma once

#include "mpi/datatype/buffer.h"

int pack_get_size(const char* representation, MPI_Count count, const Datatype* type, MPI_Count* size);
/* The packed bytes are the running rank's. */
int pack_data(const char* representation, const Buffer* data, void* packed, MPI_Count capacity, MPI_Count* position);
int unpack_data(const char* representation, const void* packed, MPI_Count capacity, MPI_Count* position,
                const Buffer* data);

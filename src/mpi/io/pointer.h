/* The individual and the shared file pointer. Both count etypes. The shared one lives at the file's rank 0. */
#pragma once

#include "mpi/io/file.h"

/* Moves the shared pointer on by `etypes` and returns where it was. Costs a round trip to its home. */
MPI_Offset pointer_reserve(File* file, MPI_Offset etypes);
/* Collective: the same for all ranks at once, in rank order. */
int pointer_reserve_in_order(File* file, MPI_Offset etypes, MPI_Offset* start);

int file_seek(File* file, MPI_Offset etypes, int whence);
int file_get_position(const File* file, MPI_Offset* etypes);
/* Collective. */
int file_seek_shared(File* file, MPI_Offset etypes, int whence);
int file_get_position_shared(File* file, MPI_Offset* etypes);

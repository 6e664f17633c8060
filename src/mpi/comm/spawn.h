/* Starting more ranks. They can only run the program that is already loaded. */
#pragma once

#include "mpi/core/comm.h"

/* Collective. The first four arguments count only at the root; `arguments`, and any of its lists, may be NULL. So may
 * `codes`. */
int comm_spawn(int count, const char* const* commands, char* const* const* arguments, const int* sizes, int root,
               Comm* comm, Comm** inter, int* codes);
/* NULL if the rank was not spawned, or has let go of its parents. */
int comm_get_parent(Comm** parent);

/* The hardware that ranks share. The only level that a platform describes is the host. */
#pragma once

#include "mpi/core/comm.h"

/* Collective. */
int comm_split_type(Comm* comm, int type, int key, Info* info, Comm** part);
int hardware_get_info(Info** info);

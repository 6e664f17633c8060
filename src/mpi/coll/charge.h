/* Collectives that move no data and only take their time, with the algorithms that the user's calls would get. They
 * pay for what the ranks have already agreed at a meeting (mpi/core/meeting.h).
 *
 * Each returns an inactive request, for request_run or request_chain. Making one takes the communicator's next
 * collective number, so all ranks must make them in the same order. Sizes are in bytes, for each rank. */
#pragma once

#include "mpi/core/comm.h"
#include "mpi/p2p/request.h"

/* These end on a rank only after every rank, of both groups, has started them. */
Request* charge_barrier(Comm* comm);
Request* charge_allreduce(Comm* comm, MPI_Count size);
Request* charge_allgather(Comm* comm, MPI_Count size);

/* These two are for intracommunicators. */
Request* charge_bcast(Comm* comm, int root, MPI_Count size);
Request* charge_scan(Comm* comm, MPI_Count size);

/* The standard's collectives. Each function makes an inactive request, and takes the communicator's next collective
 * number unless it fails. Blocks that are not significant on the calling rank are zeroed. */
#pragma once

#include "mpi/coll/blocks.h"
#include "mpi/core/comm.h"
#include "mpi/datatype/op.h"
#include "mpi/p2p/request.h"

int barrier_create(Comm* comm, Request** request);
int bcast_create(const Blocks* data, int root, Comm* comm, Request** request);
int gather_create(const Blocks* send, const Blocks* receive, int root, Comm* comm, Request** request);
int gatherv_create(const Blocks* send, const Blocks* receive, int root, Comm* comm, Request** request);
int scatter_create(const Blocks* send, const Blocks* receive, int root, Comm* comm, Request** request);
int scatterv_create(const Blocks* send, const Blocks* receive, int root, Comm* comm, Request** request);
/* These two also serve their forms with a count for each rank. */
int allgather_create(const Blocks* send, const Blocks* receive, Comm* comm, Request** request);
int alltoall_create(const Blocks* send, const Blocks* receive, Comm* comm, Request** request);

int reduce_create(const Blocks* send, const Blocks* receive, Op* op, int root, Comm* comm, Request** request);
int allreduce_create(const Blocks* send, const Blocks* receive, Op* op, Comm* comm, Request** request);
int scan_create(const Blocks* send, const Blocks* receive, Op* op, Comm* comm, Request** request);
int exscan_create(const Blocks* send, const Blocks* receive, Op* op, Comm* comm, Request** request);
/* `send` is the whole vector, and `receive` this rank's part. `counts` is NULL if all parts are alike. With
 * MPI_IN_PLACE, `send` has that flag but is given too, and lies in the receive buffer. */
int reduce_scatter_create(const Blocks* send, const Blocks* receive, const MPI_Count* counts, Op* op, Comm* comm,
                          Request** request);

/* The start of what Comm.topology points to. A neighbour may be MPI_PROC_NULL. */
typedef struct Neighborhood {
  Object object;
  int in_degree;
  int out_degree;
  const int* sources;
  const int* destinations;
  bool cartesian; /* what is sent to one side arrives from the opposite one */
} Neighborhood;

/* For all five forms; a single block to send has a stride of 0. */
int neighbor_exchange_create(const Blocks* send, const Blocks* receive, Comm* comm, Request** request);

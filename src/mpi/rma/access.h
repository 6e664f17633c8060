/* The calls that read and write a window. `request` is NULL except for the request-based ones. */
#pragma once

#include "mpi/datatype/op.h"
#include "mpi/p2p/request.h"
#include "mpi/rma/win.h"

/* The target's side of a call. */
typedef struct Remote {
  Win* win;
  int rank;
  MPI_Aint displacement;
  MPI_Count count;
  Datatype* type;
} Remote;

int win_put(const Buffer* data, Remote remote, Request** request);
int win_get(const Buffer* result, Remote remote, Request** request);
/* `result` is NULL for a plain accumulate. `data` is not looked at for MPI_NO_OP. */
int win_accumulate(const Buffer* data, const Buffer* result, Remote remote, Op* op, Request** request);
int win_fetch_and_op(const Buffer* data, const Buffer* result, Remote remote, Op* op);
int win_compare_and_swap(const Buffer* data, const Buffer* compare, const Buffer* result, Remote remote);

static inline Remote remote_of(Win* win, int rank, MPI_Aint displacement, MPI_Count count, Datatype* type)
{
  return (Remote){win, rank, displacement, count, type};
}

/* Inside src/mpi/io: steps that block the running rank. */
#pragma once

#include "mpi/core/comm.h"

typedef struct Step {
  /* What rank 0 does once all have come. It may block. Returns an error code, and may set `result`. */
  int (*act)(struct Step* step);
  void* subject;
  const Info* info;
  MPI_Offset argument; /* must be the same on all ranks */
  const char* argument_name;
  MPI_Offset choice; /* likewise */
  union {
    MPI_Offset offset;
    void* pointer;
  } result;
} Step;

/* Collective. Every rank gets rank 0's error and result. Costs an allreduce and a broadcast. */
int step_together(Comm* comm, Step* step);

/* Starts as zero. */
typedef struct Signal {
  SimTask* task;
  bool raised;
} Signal;

/* A SimCallback, whose data is the signal. */
void signal_raise(void* data);
/* Blocks until the signal has been raised, and lowers it. */
void signal_await(Signal* signal);

/* Blocks for one request to the metadata server of `path`. */
void await_metadata(const char* path);

/* The helpers of kinds/topologies.toml. */
#pragma once

#include "bindings/collectives.h"
#include "mpi/comm/topology.h"

static inline Weights weights_in(const int* weights)
{
  bool has_values = weights != MPI_UNWEIGHTED && weights != MPI_WEIGHTS_EMPTY;
  return (Weights){weights != MPI_UNWEIGHTED, has_values ? (int*)weights : NULL};
}

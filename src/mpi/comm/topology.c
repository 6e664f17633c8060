#include "mpi/comm/topology.h"

#include "mpi/comm/assemble.h"
#include "mpi/core/error.h"

static void destroy(Object* object)
{
  object_release(((Topology*)object)->shared);
  free(object);
}

Topology* topology_new(int kind, size_t numbers)
{
  static const ObjectType topology_type = {.kind = OBJECT_INTERNAL, .destroy = destroy};
  Topology* topology = memory_zeroed(1, sizeof(Topology) + numbers * sizeof(int));
  topology->neighborhood.object = object_new(&topology_type, NULL);
  topology->kind = kind;
  return topology;
}

int topology_of(const Comm* comm, int kind, const Topology** topology)
{
  *topology = (const Topology*)comm->topology;
  if (*topology && (*topology)->kind == kind)
    return MPI_SUCCESS;
  const char* name = kind == MPI_CART ? "Cartesian" : kind == MPI_GRAPH ? "graph" : "distributed graph";
  return error_raise(MPI_ERR_TOPOLOGY, "%s has no %s topology", comm_describe(comm), name);
}

int topology_test(const Comm* comm, int* kind)
{
  *kind = comm->topology ? ((const Topology*)comm->topology)->kind : MPI_UNDEFINED;
  return MPI_SUCCESS;
}

int topology_take_ranks(Comm* comm, int size, Comm** part)
{
  return comm_divide(comm, comm->rank < size ? 0 : MPI_UNDEFINED, 0, false, part);
}

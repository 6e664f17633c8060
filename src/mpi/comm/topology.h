/* Virtual topologies. Ranks are never reordered. The constructors are collective, and give NULL to a rank that is left
 * out. Queries fill no more of an array than its capacity. */
#pragma once

#include "mpi/coll/collectives.h"

/* One rank's view, which duplicates of its communicator share. */
typedef struct Topology {
  Neighborhood neighborhood;
  int kind;       /* MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH */
  int count;      /* of a grid's dimensions, or of a graph's nodes */
  bool weighted;  /* of a distributed graph */
  Object* shared; /* a reference to the Topology whose numbers hold a whole graph, or NULL */
  int numbers[];  /* laid out by each kind */
} Topology;

Topology* topology_new(int kind, size_t numbers);
/* MPI_ERR_TOPOLOGY unless the communicator has one of that kind. */
int topology_of(const Comm* comm, int kind, const Topology** topology);
int topology_test(const Comm* comm, int* kind);
/* The first `size` ranks of `comm`, as a new communicator. */
int topology_take_ranks(Comm* comm, int size, Comm** part);

static inline void topology_copy_out(int* to, int capacity, const int* from, int count)
{
  for (int i = 0; i < MIN(capacity, count); i++)
    to[i] = from[i];
}

int dims_create(int nodes, int count, int* sizes);
int cart_create(Comm* comm, int count, const int* sizes, const int* periodic, Comm** grid);
int cart_map(const Comm* comm, int count, const int* sizes, int* rank);
int cart_sub(Comm* comm, const int* kept, Comm** part);
int cart_get_dimensions(const Comm* comm, int* count);
int cart_get(const Comm* comm, int capacity, int* sizes, int* periodic, int* coordinates);
int cart_rank(const Comm* comm, const int* coordinates, int* rank);
int cart_coordinates(const Comm* comm, int rank, int capacity, int* coordinates);
int cart_shift(const Comm* comm, int dimension, int distance, int* source, int* destination);

int graph_create(Comm* comm, int nodes, const int* index, const int* edges, Comm** graph);
int graph_map(const Comm* comm, int nodes, int* rank);
int graph_get_sizes(const Comm* comm, int* nodes, int* edges);
int graph_get(const Comm* comm, int index_capacity, int edge_capacity, int* index, int* edges);
int graph_count_neighbors(const Comm* comm, int rank, int* count);
int graph_get_neighbors(const Comm* comm, int rank, int capacity, int* neighbors);

/* The weights of a distributed graph's edges. `values` may be NULL if there are no edges. */
typedef struct Weights {
  bool given;
  int* values;
} Weights;

int dist_graph_create_adjacent(Comm* comm, int in_degree, const int* sources, Weights source_weights, int out_degree,
                               const int* destinations, Weights destination_weights, const Info* info, Comm** graph);
int dist_graph_create(Comm* comm, int count, const int* sources, const int* degrees, const int* destinations,
                      Weights weights, const Info* info, Comm** graph);
int dist_graph_count_neighbors(const Comm* comm, int* in_degree, int* out_degree, bool* weighted);
int dist_graph_get_neighbors(const Comm* comm, int in_capacity, int* sources, Weights source_weights, int out_capacity,
                             int* destinations, Weights destination_weights);

/* Neighbourhood collectives on a grid where one rank is the neighbour on both sides, and on a directed graph. */
#include "check.h"

static void on_grid(int rank)
{
  MPI_Comm grid;
  MPI_Cart_create(MPI_COMM_WORLD, 3, (int[]){2, 3, 1}, (int[]){1, 0, 1}, 0, &grid);
  int out[6], in[6], all[6], neighbors[6];
  for (int i = 0; i < 6; i++) {
    MPI_Cart_shift(grid, i / 2, 1, &neighbors[i & ~1], &neighbors[i | 1]);
    out[i] = 10 * rank + i;
    in[i] = all[i] = -1;
  }
  MPI_Neighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, grid);
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, all, 1, MPI_INT, grid);
  for (int i = 0; i < 6; i++) {
    CHECK(in[i] == (neighbors[i] == MPI_PROC_NULL ? -1 : 10 * neighbors[i] + (i ^ 1)));
    CHECK(all[i] == (neighbors[i] == MPI_PROC_NULL ? -1 : neighbors[i]));
  }
  MPI_Comm_free(&grid);
}

/* Rank 0 alone describes the edges from each rank to the next two. Globals serve as buffers, by absolute addresses. */
static void on_graph(int rank)
{
  static int out[2], in[2];
  int destinations[12], sources[2], weights[2];
  for (int i = 0; i < 12; i++)
    destinations[i] = (i / 2 + 1 + i % 2) % 6;
  MPI_Comm graph;
  MPI_Dist_graph_create(MPI_COMM_WORLD, rank ? 0 : 6, (int[]){0, 1, 2, 3, 4, 5}, (int[]){2, 2, 2, 2, 2, 2},
                        destinations, destinations, MPI_INFO_NULL, 0, &graph);
  MPI_Dist_graph_neighbors(graph, 2, sources, weights, 2, destinations, MPI_UNWEIGHTED);
  CHECK(weights[0] == rank && weights[1] == rank && sources[0] != sources[1]);

  MPI_Aint from[2], to[2];
  for (int i = 0; i < 2; i++) {
    CHECK(sources[i] == (rank + 4) % 6 || sources[i] == (rank + 5) % 6);
    MPI_Get_address(&out[i], &from[i]);
    MPI_Get_address(&in[i], &to[i]);
  }
  MPI_Request request;
  MPI_Datatype types[] = {MPI_INT, MPI_INT};
  MPI_Count ones[] = {1, 1};
  MPI_Neighbor_alltoallw_init_c(MPI_BOTTOM, ones, from, types, MPI_BOTTOM, ones, to, types, graph, MPI_INFO_NULL,
                                &request);
  MPI_Comm_free(&graph);
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < 2; i++)
      out[i] = 100 * round + 10 * rank + destinations[i];
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < 2; i++)
      CHECK(in[i] == 100 * round + 10 * sources[i] + rank);
  }
  MPI_Request_free(&request);
}

int main(int argc, char** argv)
{
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  on_grid(rank);
  on_graph(rank);
  MPI_Finalize();
  return 0;
}

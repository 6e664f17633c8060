/* A three-point stencil on a ring of cells. The ranks of a host share one window and read each other's cells directly;
 * only neighbours on different hosts exchange messages. A cell's value depends only on the cells near it, so each rank
 * checks its own by computing a wider stretch alone.
 * Usage: shared_stencil [STEPS] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 256, LEFT = 0, RIGHT = 1 };

typedef struct Neighbour {
  int rank;              /* for messages: MPI_PROC_NULL if it shares the window */
  const unsigned* cells; /* its two generations, if it does */
} Neighbour;

static unsigned initial(long cell, long all)
{
  return (unsigned)((cell % all + all) % all) * 2654435761U;
}

static void apply(const unsigned* now, unsigned* next, int count, unsigned left, unsigned right)
{
  for (int i = 0; i < count; i++)
    next[i] = 3 * (i > 0 ? now[i - 1] : left) + 5 * now[i] + 7 * (i < count - 1 ? now[i + 1] : right);
}

static Neighbour find_neighbour(int rank, MPI_Win window)
{
  MPI_Group world, host;
  int local, unit;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Win_get_group(window, &host);
  MPI_Group_translate_ranks(world, 1, &rank, host, &local);
  MPI_Group_free(&world);
  MPI_Group_free(&host);
  Neighbour neighbour = {local == MPI_UNDEFINED ? rank : MPI_PROC_NULL, NULL};
  MPI_Aint size;
  if (local != MPI_UNDEFINED)
    MPI_Win_shared_query(window, local, &size, &unit, &neighbour.cells);
  return neighbour;
}

static void advance(unsigned* cells, int generation, const Neighbour neighbours[2], MPI_Win window)
{
  const unsigned* now = cells + generation * CELLS;
  unsigned left, right;
  MPI_Win_fence(0, window);
  MPI_Sendrecv(&now[CELLS - 1], 1, MPI_UNSIGNED, neighbours[RIGHT].rank, 0, &left, 1, MPI_UNSIGNED,
               neighbours[LEFT].rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(&now[0], 1, MPI_UNSIGNED, neighbours[LEFT].rank, 1, &right, 1, MPI_UNSIGNED, neighbours[RIGHT].rank, 1,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (neighbours[LEFT].cells)
    left = neighbours[LEFT].cells[generation * CELLS + CELLS - 1];
  if (neighbours[RIGHT].cells)
    right = neighbours[RIGHT].cells[generation * CELLS];
  apply(now, cells + !generation * CELLS, CELLS, left, right);
}

static int is_right(const unsigned* cells, long first, long all, int steps)
{
  int count = CELLS + 2 * steps;
  unsigned* alone = calloc(2 * (size_t)count, sizeof *alone);
  for (int i = 0; i < count; i++)
    alone[i] = initial(first - steps + i, all);
  for (int step = 0; step < steps; step++)
    apply(alone + step % 2 * count, alone + (step + 1) % 2 * count, count, 0, 0);
  int right = memcmp(cells, alone + steps % 2 * count + steps, CELLS * sizeof *cells) == 0;
  free(alone);
  return right;
}

int main(int argc, char** argv)
{
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int steps = argc > 1 ? abs(atoi(argv[1])) : 20;

  MPI_Comm host;
  MPI_Win window;
  unsigned* cells;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &host);
  MPI_Win_allocate_shared(2 * CELLS * sizeof *cells, sizeof *cells, MPI_INFO_NULL, host, &cells, &window);
  Neighbour neighbours[2] = {find_neighbour((rank + size - 1) % size, window),
                             find_neighbour((rank + 1) % size, window)};
  long first = (long)rank * CELLS, all = (long)size * CELLS;
  for (int i = 0; i < CELLS; i++)
    cells[i] = initial(first + i, all);
  for (int step = 0; step < steps; step++)
    advance(cells, step % 2, neighbours, window);

  int totals[2] = {is_right(cells + steps % 2 * CELLS, first, all, steps), neighbours[RIGHT].cells != NULL};
  MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    printf("shared_stencil: %d of %d ranks are right; %d borders lay in shared memory\n", totals[0], size, totals[1]);
  MPI_Win_free(&window);
  MPI_Comm_free(&host);
  MPI_Finalize();
  return totals[0] != size;
}

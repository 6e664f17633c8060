/* Seeded splits against a count of who comes first, splits by host, and grids. Runs on 12 ranks, 4 to a host. */
#include "check.h"

enum { RANKS = 12 };

static void check_comm(MPI_Comm comm, int expected_rank, int expected_size)
{
  int rank, size, sum;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
  CHECK(rank == expected_rank && size == expected_size && sum == size * (size - 1) / 2);
  MPI_Comm_free(&comm);
}

static void split(int rank, unsigned long long seed)
{
  int colors[RANKS], keys[RANKS], before = 0, size = 0;
  for (int i = 0; i < RANKS; i++) {
    colors[i] = draw(&seed, 5) ? (int)draw(&seed, 3) : MPI_UNDEFINED;
    keys[i] = (int)draw(&seed, 5) - 2;
  }
  for (int i = 0; i < RANKS; i++) {
    size += colors[i] == colors[rank];
    before += colors[i] == colors[rank] && (keys[i] < keys[rank] || (keys[i] == keys[rank] && i < rank));
  }
  MPI_Comm part, same;
  MPI_Group group = MPI_GROUP_EMPTY;
  MPI_Comm_split(MPI_COMM_WORLD, colors[rank], keys[rank], &part);
  CHECK((part == MPI_COMM_NULL) == (colors[rank] == MPI_UNDEFINED));
  if (part != MPI_COMM_NULL)
    MPI_Comm_group(part, &group);
  MPI_Comm_create(MPI_COMM_WORLD, group, &same);
  if (part == MPI_COMM_NULL)
    return;
  check_comm(part, before, size);
  check_comm(same, before, size);
  MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &same);
  check_comm(same, before, size);
  MPI_Group_free(&group);
}

static void by_host(int rank)
{
  MPI_Comm host, smaller;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &host);
  MPI_Comm_split_type(host, MPI_COMM_TYPE_HW_UNGUIDED, 0, MPI_INFO_NULL, &smaller);
  CHECK(smaller == MPI_COMM_NULL);
  check_comm(host, 3 - rank % 4, 4);
}

static void grid(int rank)
{
  int sizes[3] = {0, 0, 0}, awkward[3] = {0, 0, 0}, source, destination;
  MPI_Dims_create(RANKS, 3, sizes);
  MPI_Dims_create(5040, 3, awkward); /* 20, 18 and 14 are no closer */
  CHECK(sizes[0] == 3 && sizes[1] == 2 && sizes[2] == 2 && awkward[0] == 21 && awkward[1] == 16 && awkward[2] == 15);
  MPI_Comm whole, plane;
  MPI_Cart_create(MPI_COMM_WORLD, 3, sizes, (int[]){1, 0, 0}, 1, &whole);
  MPI_Cart_shift(whole, 0, -4, &source, &destination);
  CHECK(source == (rank + 4) % RANKS && destination == (rank + 8) % RANKS);
  MPI_Cart_sub(whole, (int[]){1, 0, 1}, &plane);
  check_comm(plane, rank / 4 * 2 + rank % 2, 6);
  MPI_Comm_free(&whole);
}

static void errors_follow_world(void)
{
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Comm_split(copy, 0, 0, NULL), MPI_ERR_ARG);
  CHECK_ERROR(MPI_Exscan(&copy, &copy, 1, MPI_INT, MPI_SUM, copy), MPI_ERR_BUFFER);
  MPI_Comm_free(&copy);
}

int main(int argc, char** argv)
{
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int seed = 0; seed < 50; seed++)
    split(rank, seed);
  by_host(rank);
  grid(rank);
  errors_follow_world();
  MPI_Finalize();
  return 0;
}

/* Shared windows: contiguous across the ranks of a host, and out of reach from other hosts. Six ranks on two hosts. */
#include "check.h"

#include <string.h>

static void check_layout(int rank, int contiguous)
{
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "alloc_shared_noncontig", contiguous ? "false" : "true");
  MPI_Win win;
  char* own;
  MPI_Win_allocate_shared(rank * 3, 1, info, MPI_COMM_WORLD, &own, &win);
  memset(own, rank, rank * 3);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win);

  char *end = NULL, *base;
  MPI_Aint size;
  int unit;
  for (int other = 0; other < 6; other++) {
    MPI_Win_shared_query(win, other, &size, &unit, &base);
    CHECK(size == (other / 3 == rank / 3 ? other * 3 : 0));
    if (size == 0)
      continue;
    CHECK(base[0] == other && base[size - 1] == other);
    CHECK(contiguous ? !end || base == end : (uintptr_t)base % 64 == 0 && base >= end);
    end = base + size;
  }
  MPI_Win_shared_query(win, MPI_PROC_NULL, &size, &unit, &base);
  CHECK(base[0] == (rank < 3 ? 1 : 3));
  MPI_Win_free(&win);
  MPI_Info_free(&info);
}

int main(int argc, char** argv)
{
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  check_layout(rank, 1);
  check_layout(rank, 0);
  if (rank == 0)
    puts("ok");
  MPI_Finalize();
}

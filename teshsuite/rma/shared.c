/* Shared windows: contiguous across the ranks of a host, and refused across hosts. Six ranks on two hosts. */
#include "check.h"

#include <string.h>

static void check_layout(MPI_Comm node, int contiguous)
{
  int rank;
  MPI_Comm_rank(node, &rank);
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "alloc_shared_noncontig", contiguous ? "false" : "true");
  MPI_Win win;
  char* own;
  MPI_Win_allocate_shared(rank * 3, 1, info, node, &own, &win);
  memset(own, rank, rank * 3);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win);

  char *end = NULL, *base;
  MPI_Aint size;
  int unit;
  for (int other = 0; other < 3; other++) {
    MPI_Win_shared_query(win, other, &size, &unit, &base);
    CHECK(size == other * 3);
    if (size == 0)
      continue;
    CHECK(base[0] == other && base[size - 1] == other);
    CHECK(contiguous ? !end || base == end : (uintptr_t)base % 64 == 0 && base >= end);
    end = base + size;
  }
  MPI_Win_shared_query(win, MPI_PROC_NULL, &size, &unit, &base);
  CHECK(base[0] == 1);
  MPI_Win_free(&win);
  MPI_Info_free(&info);
}

/* As in real libraries, though the heap has held other things. */
static void check_zeros(MPI_Comm node, MPI_Aint size)
{
  for (int turn = 0; turn < 4; turn++) {
    char* own;
    MPI_Win win;
    (turn % 2 ? MPI_Win_allocate : MPI_Win_allocate_shared)(size, 1, MPI_INFO_NULL, node, &own, &win);
    for (MPI_Aint i = 0; i < size; i++)
      CHECK(own[i]++ == 0);
    MPI_Win_free(&win);
  }
}

int main(int argc, char** argv)
{
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm node;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  check_layout(node, 1);
  check_layout(node, 0);
  check_zeros(node, 3000);
  check_zeros(node, 1100001);

  MPI_Win win;
  char* own;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Win_allocate_shared(1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &win), MPI_ERR_RMA_SHARED);
  CHECK_ERROR(MPI_Barrier(MPI_COMM_WORLD), MPI_SUCCESS);
  if (rank == 0)
    puts("ok");
  MPI_Finalize();
}

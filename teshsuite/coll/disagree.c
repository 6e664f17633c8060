/* Collectives on which rank 2 disagrees with the others, or from which it stays away. Usage: disagree HOW */
#include "check.h"

#include <string.h>
#include <unistd.h>

int main(int argc, char** argv)
{
  int rank, data[4] = {0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int odd = rank == 2;
  sleep(odd ? 5 : rank); /* rank 0 comes first, and rank 2 last */
  if (strcmp(argv[1], odd ? "call" : "absent") == 0) {
    MPI_Barrier(MPI_COMM_WORLD);
  } else if (strcmp(argv[1], "call") == 0) {
    MPI_Bcast(data, 4, MPI_INT, 0, MPI_COMM_WORLD);
  } else if (strcmp(argv[1], "root") == 0) {
    MPI_Bcast(data, 4, MPI_INT, odd, MPI_COMM_WORLD);
  } else if (strcmp(argv[1], "op") == 0) {
    MPI_Allreduce(MPI_IN_PLACE, data, 4, MPI_INT, odd ? MPI_MAX : MPI_SUM, MPI_COMM_WORLD);
  } else if (strcmp(argv[1], "size") == 0) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Allreduce(MPI_IN_PLACE, data, 4 - odd, MPI_INT, MPI_SUM, MPI_COMM_WORLD), MPI_ERR_NOT_SAME);
    CHECK_ERROR(MPI_Allreduce(&rank, data, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD), MPI_SUCCESS);
    CHECK(data[0] == 6);
  }
  MPI_Finalize();
  return 0;
}

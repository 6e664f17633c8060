/* Reads a file in the given folder again and again, as an interpreter does, and prints when it was done. */
#include "check.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int own_rank; /* a global, which must be this rank's again whenever its code runs */

static void add_own_rank(void* in, void* inout, int* count, MPI_Datatype* type)
{
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  CHECK(own_rank == rank && *count == 1 && *type == MPI_INT);
  *(int*)inout += *(int*)in;
}

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  int rank, size, one = 1, sum = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  own_rank = rank;
  char path[256], missing[256], bytes[4096];
  snprintf(path, sizeof path, "%s/module", argv[1]);
  snprintf(missing, sizeof missing, "%s/none", argv[1]);

  MPI_Op add;
  MPI_Request sums;
  MPI_Op_create(add_own_rank, 1, &add);
  MPI_Iallreduce(&one, &sum, 1, MPI_INT, add, MPI_COMM_WORLD, &sums);
  for (int i = 0; i < 150 + 10 * rank; i++) {
    struct stat status;
    CHECK(stat(missing, &status) != 0);
    int file = open(path, O_RDONLY);
    CHECK(fstat(file, &status) == 0 && read(file, bytes, sizeof bytes) == status.st_size && close(file) == 0);
    CHECK(own_rank == rank);
  }
  printf("%d %.9f\n", rank, MPI_Wtime());
  MPI_Wait(&sums, MPI_STATUS_IGNORE);
  CHECK(sum == size);
  MPI_Op_free(&add);
  MPI_Finalize();
}

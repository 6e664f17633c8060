/* Each rank sleeps for SECONDS, then rank 0 sends BYTES to the last, which prints when they arrived.
 * Usage: exchange SECONDS BYTES */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv)
{
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int count = atoi(argv[2]);
  char* bytes = calloc(count, 1);
  sleep(atoi(argv[1]));
  if (rank == 0)
    MPI_Send(bytes, count, MPI_BYTE, size - 1, 0, MPI_COMM_WORLD);
  if (rank == size - 1) {
    MPI_Recv(bytes, count, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("%.6f\n", MPI_Wtime());
  }
  free(bytes);
  MPI_Finalize();
  return 0;
}

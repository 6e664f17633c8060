/* Sends a megabyte from rank 0 to rank 1, prints its arguments, and fails if the first is "fail". */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv)
{
  static char data[1000000 - 16];
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0 && argc > 1 && strcmp(argv[1], "fail") == 0)
    MPI_Abort(MPI_COMM_WORLD, 3);
  if (rank == 0)
    MPI_Send(data, sizeof data, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  else if (rank == 1)
    MPI_Recv(data, sizeof data, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  for (int i = 1; rank == 0 && i < argc; i++)
    puts(argv[i]);
  MPI_Finalize();
}

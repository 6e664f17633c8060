/* Rank 0 prints the host of every rank, and then its own arguments. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv)
{
  int rank;
  int size;
  int length;
  char host[MPI_MAX_PROCESSOR_NAME];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Get_processor_name(host, &length);
  if (rank > 0)
    MPI_Send(host, length + 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
  for (int source = 0; rank == 0 && source < size; source++) {
    if (source > 0)
      MPI_Recv(host, sizeof host, MPI_CHAR, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("%s%c", host, source + 1 < size ? ' ' : '\n');
  }
  for (int i = 1; rank == 0 && i < argc; i++)
    printf("[%s]\n", argv[i]);
  MPI_Finalize();
}

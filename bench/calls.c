/* The fixed costs of calls. Two ranks; rank 0 prints "NAME ok SECONDS" with the simulated time that it took.
 * Usage: calls empty COUNT     sends to MPI_PROC_NULL, which have the whole frame of a call and nothing inside
 *        calls test|probe 1    polls for a message that comes after a second */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void poll_for_message(int by_probe)
{
  MPI_Request request;
  int found = 0;
  while (by_probe && !found)
    MPI_Iprobe(1, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  MPI_Irecv(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
  for (found = 0; !found;)
    MPI_Test(&request, &found, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv)
{
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (argc != 3)
    MPI_Abort(MPI_COMM_WORLD, 2);
  long amount = atol(argv[2]);
  double start = MPI_Wtime();
  if (strcmp(argv[1], "empty") == 0) {
    for (long i = 0; rank == 0 && i < amount; i++)
      MPI_Send(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  } else if (rank == 0) {
    poll_for_message(strcmp(argv[1], "probe") == 0);
  } else if (rank == 1) {
    sleep(amount);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
  }
  if (rank == 0)
    printf("%s ok %.9f\n", argv[1], MPI_Wtime() - start);
  MPI_Finalize();
}

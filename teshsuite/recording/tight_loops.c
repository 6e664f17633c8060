/* Rank 0 polls in two tight loops. It sleeps for 50 ms in the middle of the first, and only waits in the second, for
 * the second that rank 1 sleeps. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char** argv)
{
  int rank, value = 0, is_done = 0;
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    for (int i = 0; i < 20000; i++) {
      MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
      if (i == 10000)
        usleep(50000);
    }
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) {
    sleep(1);
    MPI_Send(&value, 1, MPI_INT, 0, 7, MPI_COMM_WORLD);
  }
  for (int index; rank == 0 && !is_done;)
    MPI_Testany(1, &request, &index, &is_done, MPI_STATUS_IGNORE);
  MPI_Finalize();
}

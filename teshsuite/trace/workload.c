/* A little of everything that a trace shows, at times with a closed form. Three ranks. */
#include "timing.h"

#include <smpi/smpi.h>

int main(int argc, char** argv)
{
  static char data[1000], exposed[1000];
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    smpi_execute_flops(1e6);
#line 50
    MPI_Send(data, 984, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  } else if (rank == 1) {
    MPI_Recv(data, 984, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

  MPI_Win win;
  MPI_Win_create(exposed, sizeof exposed, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  if (rank > 0) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Put(data, 100 * rank, MPI_BYTE, 0, 0, 100 * rank, MPI_BYTE, win);
    MPI_Win_unlock(0, win);
  }
  MPI_Win_free(&win);

  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "out.bin", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_ordered(file, data, 500, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_Group group;
  MPI_File_get_group(file, &group);
  MPI_Group_free(&group);
  MPI_File_close(&file);
  MPI_Finalize();
}

/* Rank r reads r + 1 times from its own executable. */
#include "check.h"

int main(int argc, char** argv)
{
  int rank;
  char byte;
  MPI_File file;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  CHECK(MPI_File_open(MPI_COMM_WORLD, argv[0], MPI_MODE_RDONLY, MPI_INFO_NULL, &file) == MPI_SUCCESS);
  for (int turn = 0; turn <= rank; turn++)
    CHECK(MPI_File_read_at(file, 1, &byte, 1, MPI_CHAR, MPI_STATUS_IGNORE) == MPI_SUCCESS && byte == 'E');
  MPI_File_close(&file);
  MPI_Finalize();
}

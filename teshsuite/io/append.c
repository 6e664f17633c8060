/* Appends to a file from every rank, and prints its size and the hints that were asked for, or the error.
 * Usage: append FILE BYTES [HINT]... */
#include "check.h"

#include <stdlib.h>

static void print_hints(MPI_File file, char** keys)
{
  MPI_Info info;
  MPI_File_get_info(file, &info);
  for (; *keys; keys++) {
    char value[MPI_MAX_INFO_VAL] = "unset";
    MPI_Info_get_string(info, *keys, &(int){sizeof value}, value, &(int){0});
    printf("%s %s\n", *keys, value);
  }
  MPI_Info_free(&info);
}

int main(int argc, char** argv)
{
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype repeated;
  MPI_Type_create_resized(MPI_CHAR, 0, 0, &repeated);
  MPI_Type_commit(&repeated);
  char letter = (char)('a' + rank);

  MPI_File file;
  int error =
      MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_APPEND, MPI_INFO_NULL, &file);
  CHECK(error == MPI_SUCCESS);
  error = MPI_File_write_ordered_c(file, &letter, atoll(argv[2]), repeated, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    MPI_Offset size;
    MPI_File_get_size(file, &size);
    printf("%s%lld bytes\n", class_of(error) == MPI_ERR_NO_SPACE ? "no space; " : "", (long long)size);
    print_hints(file, argv + 3);
  }
  CHECK(error == MPI_SUCCESS || class_of(error) == MPI_ERR_NO_SPACE);
  MPI_File_close(&file);
  MPI_Type_free(&repeated);
  MPI_Finalize();
  return 0;
}

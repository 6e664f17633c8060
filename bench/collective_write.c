/* One collective write of a 3-D array of doubles, a cube of 256 KiB from each rank. Usage: collective_write FILE
 * The number of ranks must be a cube. Rank 0 samples the file with plain reads, prints "collective_write ok SECONDS"
 * or "collective_write wrong ...", and deletes it. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { EDGE = 32, COUNT = EDGE * EDGE * EDGE, SAMPLES = 1000 };

/* Every value is its own index. */
static int file_is_right(const char* path, long count)
{
  FILE* file = fopen(path, "rb");
  int right = file != NULL;
  for (long sample = 0; right && sample <= SAMPLES; sample++) {
    long index = (count - 1) * sample / SAMPLES;
    double value;
    right = fseek(file, index * (long)sizeof value, SEEK_SET) == 0 && fread(&value, sizeof value, 1, file) == 1 &&
            value == (double)index;
  }
  if (file)
    fclose(file);
  return right;
}

int main(int argc, char** argv)
{
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int side = (int)lround(cbrt(size));
  if (argc != 2 || side * side * side != size) {
    if (rank == 0)
      fprintf(stderr, "usage: collective_write FILE, on a number of ranks that is a cube\n");
    MPI_Finalize();
    return 2;
  }

  int whole = side * EDGE;
  int starts[] = {rank / side / side * EDGE, rank / side % side * EDGE, rank % side * EDGE};
  double* values = malloc(COUNT * sizeof *values);
  for (long x = starts[0], i = 0; x < starts[0] + EDGE; x++)
    for (long y = starts[1]; y < starts[1] + EDGE; y++)
      for (long z = starts[2]; z < starts[2] + EDGE; z++)
        values[i++] = (double)((x * whole + y) * whole + z);
  MPI_Datatype cube;
  MPI_Type_create_subarray(3, (int[]){whole, whole, whole}, (int[]){EDGE, EDGE, EDGE}, starts, MPI_ORDER_C, MPI_DOUBLE,
                           &cube);
  MPI_Type_commit(&cube);

  MPI_File file;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  double start = MPI_Wtime();
  MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_EXCL, MPI_INFO_NULL, &file);
  MPI_File_set_view(file, 0, MPI_DOUBLE, cube, "native", MPI_INFO_NULL);
  MPI_File_write_all(file, values, COUNT, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  double seconds = MPI_Wtime() - start;

  int right = rank != 0 || file_is_right(argv[1], (long)size * COUNT);
  if (rank == 0) {
    printf("collective_write %s %.9f\n", right ? "ok" : "wrong", seconds);
    remove(argv[1]);
  }
  MPI_Type_free(&cube);
  free(values);
  MPI_Finalize();
  return !right;
}

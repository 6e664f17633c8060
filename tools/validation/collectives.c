/* Times operations in the shapes of the Intel MPI Benchmarks, and prints "OPERATION BYTES SECONDS" for each: the mean
 * time of a call on the slowest rank. It builds with Orrery's smpicc and with SMPI's.
 * Usage: collectives (OPERATION BYTES REPEATS)... */
#include <mpi.h>
#include <smpi/smpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int rank, size;

static void call(const char* operation, int bytes, void* out, void* in)
{
  if (strcmp(operation, "Sendrecv") == 0)
    MPI_Sendrecv(out, bytes, MPI_BYTE, (rank + 1) % size, 0, in, bytes, MPI_BYTE, (rank + size - 1) % size, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  else if (strcmp(operation, "Allreduce") == 0)
    MPI_Allreduce(out, in, bytes / (int)sizeof(float), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  else if (strcmp(operation, "Allgather") == 0)
    MPI_Allgather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD);
  else if (strcmp(operation, "Alltoall") == 0)
    MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD);
  else
    MPI_Abort(MPI_COMM_WORLD, 2);
}

static double latest(double seconds)
{
  double result;
  MPI_Allreduce(&seconds, &result, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return result;
}

/* A barrier releases its ranks at different times, which a single call would not average out. */
static double start_together(void)
{
  double start = latest(MPI_Wtime()) + 0.01;
  struct timespec rest = {0, (long)((start - MPI_Wtime()) * 1e9)};
  nanosleep(&rest, NULL);
  return MPI_Wtime();
}

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int i = 1; i + 2 < argc; i += 3) {
    int bytes = atoi(argv[i + 1]), repeats = atoi(argv[i + 2]);
    size_t blocks_in = strcmp(argv[i], "Alltoall") == 0 || strcmp(argv[i], "Allgather") == 0 ? (size_t)size : 1;
    size_t blocks_out = strcmp(argv[i], "Alltoall") == 0 ? (size_t)size : 1;
    void *out = SMPI_SHARED_MALLOC(blocks_out * (size_t)bytes), *in = SMPI_SHARED_MALLOC(blocks_in * (size_t)bytes);
    double start = start_together();
    for (int repeat = 0; repeat < repeats; repeat++)
      call(argv[i], bytes, out, in);
    double seconds = (MPI_Wtime() - start) / repeats;
    sleep(10); /* so as not to disturb the ranks that are still at it */
    seconds = latest(seconds);
    if (rank == 0)
      printf("%s %d %.9g\n", argv[i], bytes, seconds);
    SMPI_SHARED_FREE(out);
    SMPI_SHARED_FREE(in);
  }
  MPI_Finalize();
}

/* How fast buffers of doubles are packed, unpacked and reduced, in real time, as a share of memcpy's rate on as many
 * bytes of data. Usage: datatypes [MEGABYTES], on one rank. Prints "CALL LAYOUT GB/s SHARE" for each case. */
#define _GNU_SOURCE
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static size_t bytes;
static char *packed, *typed, *operand;
static MPI_Datatype layout;

/* Through the system call, since libc's clock is simulated. */
static double processor_seconds(void)
{
  struct timespec now;
  syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void copy(void)
{
  memcpy(packed, typed, bytes);
}

static void pack(void)
{
  MPI_Pack_c(typed, 1, layout, packed, (MPI_Count)bytes, &(MPI_Count){0}, MPI_COMM_SELF);
}

static void unpack(void)
{
  MPI_Unpack_c(packed, (MPI_Count)bytes, &(MPI_Count){0}, typed, 1, layout, MPI_COMM_SELF);
}

static void reduce(void)
{
  MPI_Reduce_local(operand, typed, 1, layout, MPI_SUM);
}

/* The best of several tries, in GB/s. */
static double rate_of(void (*work)(void))
{
  double best = 1e9;
  for (int i = 0; i < 15; i++) {
    double start = processor_seconds();
    work();
    double seconds = processor_seconds() - start;
    best = seconds < best ? seconds : best;
  }
  return (double)bytes / best / 1e9;
}

static char* doubles(size_t size)
{
  double* values = malloc(size);
  for (size_t i = 0; i < size / sizeof *values; i++)
    values[i] = 1;
  return (char*)values;
}

int main(int argc, char** argv)
{
  static const struct {
    const char* name;
    int length, stride;
  } layouts[] = {{"contiguous", 1, 1}, {"1-in-2", 1, 2}, {"8-in-16", 8, 16}, {"512-in-1024", 512, 1024}};
  static const struct {
    const char* name;
    void (*work)(void);
  } calls[] = {{"pack", pack}, {"unpack", unpack}, {"reduce", reduce}};

  MPI_Init(&argc, &argv);
  bytes = (size_t)(argc > 1 ? atoi(argv[1]) : 64) << 20;
  packed = doubles(bytes);
  typed = doubles(2 * bytes);
  operand = doubles(2 * bytes);
  double reference = rate_of(copy);
  printf("memcpy contiguous %.2f 1.00\n", reference);
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
    MPI_Type_vector_c((MPI_Count)(bytes / sizeof(double)) / layouts[i].length, layouts[i].length, layouts[i].stride,
                      MPI_DOUBLE, &layout);
    MPI_Type_commit(&layout);
    for (size_t j = 0; j < sizeof calls / sizeof *calls; j++) {
      double rate = rate_of(calls[j].work);
      printf("%s %s %.2f %.2f\n", calls[j].name, layouts[i].name, rate, rate / reference);
    }
    MPI_Type_free(&layout);
  }
  MPI_Finalize();
  return 0;
}

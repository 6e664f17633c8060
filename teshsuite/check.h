/* Checks for the MPI programs of the tests. A failed one names its line and ends the run with status 1. */
#pragma once

#include <math.h>
#include <mpi.h>
#include <stdio.h>

#define CHECK(condition) check_that((condition) != 0, #condition, __FILE__, __LINE__)
/* For calls under MPI_ERRORS_RETURN. */
#define CHECK_ERROR(call, error_class) CHECK(class_of(call) == (error_class))
/* Simulated times are exact to the nanosecond that the clock resolves, for each of a few steps. */
#define CHECK_TIME(seconds, expected) check_time((seconds), (expected), __FILE__, __LINE__)

static inline void check_that(int holds, const char* condition, const char* file, int line)
{
  if (holds)
    return;
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static inline void check_time(double seconds, double expected, const char* file, int line)
{
  if (fabs(seconds - expected) <= 5e-9 + 1e-6 * expected)
    return;
  fprintf(stderr, "%s:%d: took %.9f s, not %.9f s\n", file, line, seconds, expected);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static inline int class_of(int error)
{
  int error_class = MPI_SUCCESS;
  MPI_Error_class(error, &error_class);
  return error_class;
}

/* Every rank draws the same sequence from the same seed (splitmix64). */
static inline unsigned draw(unsigned long long* seed, unsigned bound)
{
  unsigned long long z = *seed += 0x9e3779b97f4a7c15ULL;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
  z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
  return (unsigned)((z ^ z >> 31) % bound);
}

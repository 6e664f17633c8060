/* Closed forms for teshsuite/platforms/plain.xml, and starting ranks at the same instant. */
#pragma once

#include "check.h"

#include <time.h>

#define LATENCY 10e-6
#define BANDWIDTH 1e9

/* A message between two hosts, alone on their links, with its envelope. */
static inline double one_way(double bytes)
{
  return LATENCY + (bytes + 16) / BANDWIDTH;
}

static inline void pause_for(double seconds)
{
  long nanoseconds = lround(seconds * 1e9);
  struct timespec pause = {nanoseconds / 1000000000, nanoseconds % 1000000000};
  if (nanoseconds > 0)
    nanosleep(&pause, NULL);
}

/* All ranks return at the same instant, which is the result, with the network idle. */
static inline double start_together(void)
{
  pause_for(0.1); /* so as not to disturb the ranks that are still measuring */
  double latest = MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, &latest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  pause_for(latest + 0.01 - MPI_Wtime());
  return MPI_Wtime();
}

static inline double since(double start)
{
  return MPI_Wtime() - start;
}

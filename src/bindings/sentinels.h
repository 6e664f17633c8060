/* The variables that stand for MPI_IN_PLACE and its like in Fortran. C programs see those of statuses too. */
#pragma once

#include "base/macros.h"

#include <mpi.h>

/* The common block of fortran/sentinels.inc. A program has its own, which the loader makes this one too. */
typedef struct FortranSentinels {
  MPI_Status status_ignore;
  MPI_Status statuses_ignore;
  int bottom;
  int in_place;
  int buffer_automatic;
  int unweighted;
  int weights_empty;
  int errcodes_ignore;
  char argv_null[4];
  char argvs_null[4];
} FortranSentinels;

EXPORT extern FortranSentinels orrerysentinels_;

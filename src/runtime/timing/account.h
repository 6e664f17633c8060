/* Inside src/runtime: what the bench clock keeps for each thread. */
#pragma once

#include "runtime/timing/floating_point.h"

#include <stdbool.h>
#include <stdint.h>

/* Belongs to stretch.c. */
typedef struct StretchState {
  struct Site* site;        /* of the latest stretch */
  struct CacheModel* cache; /* belongs to traffic.c; NULL at first */
  double touched;           /* bytes, in all its stretches; see warming.c */
  uint32_t resumptions;     /* how often other threads have run between its stretches */
  bool is_first;            /* no stretch has ended since the last of them */
  bool is_warm;             /* all of its memory has been fetched since then */
} StretchState;

/* Belongs to polling.c. Looking is polling, or reading the clock. */
typedef struct PollingState {
  double polled;      /* seconds of pauses since the rank last did something else */
  double worked;      /* seconds of work between its polls in that time */
  double unpaid;      /* seconds of polls that it has made ahead of the simulation */
  double last_read;   /* of the clock */
  double spun;        /* seconds of pauses since the clock last moved for another reason */
  double instant;     /* of its latest call */
  uint32_t calls;     /* at that instant */
  int repeated_reads; /* since the clock last moved for another reason */
  uint32_t depths;    /* of the stack at the latest of those: a bit for the hash of each */
  int reads_ahead;    /* of the simulation, in a row */
  float gap;          /* the recent mean of the seconds of user code between two looks */
  bool has_looked;    /* that was the last thing it did */
  bool was_cold;      /* other ranks ran just before the latest gap */
  bool is_ahead;      /* of the simulation, in this call */
} PollingState;

typedef struct BenchAccount {
  int depth;        /* of calls into Orrery; user code runs at 0 */
  int error_number; /* errno, as user code left it */
  int* error_place; /* the thread's errno */
  FloatingPoint floating_point;
  bool is_counted;   /* see bench_start_counting */
  double owed;       /* seconds of one core of the rank's host */
  double owed_bytes; /* to and from memory, in that time */
  double shown;      /* the part of both that the rank has seen on its clock; see polling.c */
  double shown_bytes;
  double settled;             /* the seconds that it owed before */
  struct OwedStep* last_step; /* of those that come before what it owes; or NULL */
  PollingState polling;
  StretchState stretches;
} BenchAccount;

/* Sites: the places in the program at which stretches of user code begin, and what has been learnt about each.
 *
 * A site is a return address and a depth in the stack, so the calls in one wrapper are told apart by who called it. */
#pragma once

#include "runtime/timing/disturbance.h"

#include <stddef.h>

/* One thread at one site. */
typedef struct ThreadSite {
  RankHistory history;
  float expected_seconds;         /* 0 before its first stretch */
  float cold_seconds;             /* these three belong to warming.c */
  uint32_t cold_in;               /* the resumption that last added to them */
  struct WorkingSet* working_set; /* NULL at first */
  struct SiteTraffic* traffic;    /* belongs to traffic.c; NULL at first */
} ThreadSite;

typedef struct Site {
  const void* address;
  size_t depth;
  int continuations; /* how many sites lead to it without an address; see site_after */
  bool was_visited;
  float expected_seconds; /* the longest of its recent stretches */
  double overfetched;     /* belongs to warming.c */
  int quiet_watches;      /* these two belong to traffic.c */
  float longest_quiet;
  ThreadSite* threads; /* by id; NULL while all its stretches were short */
  int thread_room;
  SiteHistory history;
} Site;

Site* site_at(const void* address, size_t depth);
/* For user code that goes on after a reading of the clock, a sleep or the like. Programs do those in one small
 * function, so the site before tells more than the address would. `previous` may be NULL. */
Site* site_after(Site* previous, size_t depth);

/* The running thread's part. It moves when ranks or threads are started. */
ThreadSite* site_thread(Site* site);
/* How long the running thread's next stretch here may well be; INFINITY at a site that no rank has left yet. */
double site_expected_seconds(const Site* site);
void site_note_stretch(Site* site, double seconds);

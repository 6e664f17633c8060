/* Loops that poll so often that two readings of the clock for each poll would double their time.
 *
 * Once a loop is seen to be one, only a few of its polls are timed. The time between those is divided between the
 * program and MPI as the timed ones suggest. What is left over could be either's; it is taken as the likelier, and all
 * polls are timed while such doubtful time is more than a small share of the run. Times are nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct TightLoop {
  int allowed; /* more polls that may go untimed */
  int untimed; /* misses since the clock was last read */
  const void* sites[2];
  int streak;    /* of timed misses that came in quick succession */
  double inside; /* the usual time of a miss */
  double period; /* the usual time from one poll to the next */
  double doubt;
} TightLoop;

static inline bool tight_loop_includes(const TightLoop* loop, const void* site)
{
  return site == loop->sites[0] || site == loop->sites[1];
}

/* Whether its polls are to be made by the quick way. */
bool tight_loop_is_on(const TightLoop* loop);
/* A call was timed in the ordinary way. `period` is from the end of the call before it to its own. */
void tight_loop_note_call(TightLoop* loop, bool has_missed, const void* site, double period, double run_time);

typedef enum LoopEnding {
  LOOP_GOES_ON,   /* a poll is about to be timed */
  LOOP_SUCCEEDED, /* an untimed poll has just returned */
  LOOP_IS_LEFT    /* another call begins */
} LoopEnding;

/* The program's part of the time since the clock was last read. Forgets the untimed misses. */
double tight_loop_take_work(TightLoop* loop, double elapsed, LoopEnding ending);
/* A poll of the quick way was timed, and missed. */
void tight_loop_note_miss(TightLoop* loop, double inside);

/* The files of this folder define functions of libc, which the program's calls then reach first. Each does what libc
 * would do for a process of its own, if a rank's code called it, and hands any other call to libc. */
#pragma once

#include "runtime/libc/open_files.h"
#include "runtime/libc/real.h"
#include "runtime/state.h"

#include <sched.h>
#include <time.h>

#define CALLER __builtin_return_address(0)

enum { NANOSECONDS = 1000000000 };

/* Call once, as early as can be. */
void clocks_prepare(void);
/* These are for user code: its simulated time, and the date of a time on one of the simulated clocks. */
double clocks_now(void);
double clocks_date_of(clockid_t clock, const struct timespec* time);
double clocks_seconds_until(clockid_t clock, const struct timespec* time);
/* Whether the caller may let other ranks run: not on a real thread, nor in a parallel region of such. */
bool clocks_may_block(void);
/* Sleeps in simulated time, or pauses as a poll does if `seconds` is not positive. False if the caller may not. */
bool clocks_sleep(double seconds);

/* Like pthread_join, until a simulated date, for a thread that the first accepts. */
bool threads_can_join(pthread_t id);
int threads_join(pthread_t id, void** result, double deadline, const void* caller);
/* Whether the calls on affinity are Orrery's to answer for this process or thread, and its answer or error. */
bool processors_are_simulated_for(pid_t id);
int processors_get_affinity(size_t size, cpu_set_t* processors);
/* Moves a descriptor that was just made to the lowest number that the rank has closed, if any. Takes -1 too. */
int renumber_new_descriptor(int descriptor);

static inline bool timespec_is_valid(const struct timespec* time)
{
  return time && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < NANOSECONDS;
}

static inline double timespec_seconds(const struct timespec* time)
{
  return (double)time->tv_sec + (double)time->tv_nsec / NANOSECONDS;
}
/* For clocks_prepare. Returns the malloc that serves the program, behind this library's or ahead of it. */
const void* allocation_prepare(void);
/* Whether the address lies in an allocator that replaces libc's. */
bool allocation_is_done_at(const void* address);

/* What a call returns that leaves its error in errno. */
static inline int as_result(int error)
{
  if (error)
    errno = error;
  return error ? -1 : 0;
}

static inline void cancel_if(bool is_due)
{
  if (UNLIKELY(is_due))
    pthread_exit(PTHREAD_CANCELED);
}

/* True on any thread of a rank that smpirun started. A process that runs as one rank needs no private state. */
static inline bool called_by_rank(void)
{
  return bench_in_user_code && !run_is_adopted();
}

/* True if the caller may also block, and let other ranks run. */
static inline bool called_on_rank_stack(void)
{
  return called_by_rank() && run_owns_this_thread();
}

/* The same, in a run that has simulated threads. */
static inline bool called_with_threads(void)
{
  return UNLIKELY(threads_have_started) && bench_in_user_code && run_owns_this_thread();
}

/* Takes what a call returns that opens a stream. */
static inline FILE* own_new_stream(FILE* stream)
{
  return called_on_rank_stack() ? open_files_add(stream) : stream;
}

#include "runtime/timing/stopwatch.h"

#include "runtime/libc/real.h"
#include "runtime/memory/page_watch.h"
#include "runtime/threads/real_threads.h"
#include "runtime/timing/interrupt_mark.h"

#include <time.h>

/* In nanoseconds. */
enum {
  /* The thread's CPU clock takes a system call, so it is read only this often, and after stretches of this length. */
  CHECKPOINT_INTERVAL = 100000,
  LONG_STRETCH = 20000,
  /* The two clocks are not read at one instant, so they differ by this much for no reason. */
  CLOCKS_APART = 3000,
  /* The CPU clock also counts the kernel's work of taking the processor away and giving it back. */
  DESCHEDULING = 20000,
  /* What refilling a core's own caches can take. */
  REFILL = 300000
};

bool interrupt_mark_is_usable;

static int64_t started;
static int64_t reading_cost;
static volatile int64_t discounted;
static struct {
  int64_t wall;
  int64_t cpu;
} checkpoint;

static int64_t nanoseconds(clockid_t clock)
{
  struct timespec now;
  REAL(clock_gettime)(clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t stopwatch_now(void)
{
  return nanoseconds(CLOCK_MONOTONIC);
}

int64_t stopwatch_cpu_time(void)
{
  bool passed = page_watch_pass_system_calls(true);
  int64_t cpu = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  page_watch_pass_system_calls(passed);
  return cpu;
}

void stopwatch_calibrate(void)
{
  static int64_t least_cost = INT32_MAX;
  int64_t readings[4];
  for (size_t i = 0; i < COUNT_OF(readings); i++)
    readings[i] = stopwatch_now();
  int64_t cost = MIN(readings[2] - readings[1], readings[3] - readings[2]);
  least_cost = MIN(least_cost, cost);
  reading_cost = MIN(cost, least_cost * 3 / 2); /* more than that was an interruption */
}

int64_t stopwatch_reading_cost(void)
{
  return reading_cost;
}

/* Returns for how long the thread was off the processor since the last checkpoint. */
static int64_t take_checkpoint(int64_t wall)
{
  int64_t cpu = stopwatch_cpu_time();
  int64_t lost = (wall - checkpoint.wall) - (cpu - checkpoint.cpu);
  checkpoint.wall = wall;
  checkpoint.cpu = cpu;
  return lost > CLOCKS_APART ? lost : 0;
}

NOINLINE void stopwatch_start(void)
{
  discounted = 0;
  interrupt_mark_renew();
  started = stopwatch_now();
  if (UNLIKELY(started - checkpoint.wall > CHECKPOINT_INTERVAL)) {
    take_checkpoint(started);
    started = stopwatch_now();
  }
}

StopwatchReading stopwatch_stop(int64_t now)
{
  int64_t elapsed = now - started - reading_cost - discounted;
  int64_t doubt = discounted / 2;
  bool was_interrupted = interrupt_mark_renew();
  if (elapsed > LONG_STRETCH && !real_threads_exist()) { /* else it may have waited for its threads */
    int64_t lost = take_checkpoint(now);
    elapsed = MAX(elapsed - lost - MIN(lost, DESCHEDULING), 0);
    doubt += MIN(lost, REFILL);
  }
  return (StopwatchReading){1e-9 * (double)elapsed, 1e-9 * (double)doubt, was_interrupted};
}

void stopwatch_discount(int64_t nanoseconds)
{
  discounted += nanoseconds;
}

int64_t stopwatch_elapsed(void)
{
  return stopwatch_now() - started - discounted;
}

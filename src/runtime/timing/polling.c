/* Ranks that wait in a loop: on a test or probe, on the clock, or on calls that have nothing to do.
 *
 * A poll that finds nothing takes a short pause. A rank that does nothing else would make twenty million of them in a
 * second, so its pauses grow, and end early when something happens. The pauses of a rank that works between its polls
 * never grow. It would then switch ranks at every poll, so it runs a little ahead of the simulation instead. */
#include "runtime/timing/polling.h"

#include "base/option.h"
#include "runtime/state.h"
#include "runtime/threads/sync_listener.h"
#include "runtime/timing/speed.h"
#include "runtime/timing/stopwatch.h"
#include "sim/cpu/cpu.h"

#include <math.h>

OPTION(shortest_pause, .name = "orrery/poll-pause", .type = OPTION_REAL, .unit = UNIT_SECONDS, .preset = "50ns",
       .help = "The time that a test or probe takes when it finds nothing. MPICH and Open MPI take 15 to 40 ns within "
               "a node; orrery calibrate measures it.");
OPTION(pause_growth, .name = "orrery/poll-pause-growth", .type = OPTION_REAL, .preset = "0.01",
       .help = "While a rank does nothing but poll, a pause lasts this share of the time it has polled for.");
OPTION(longest_pause, .name = "orrery/poll-pause-limit", .type = OPTION_REAL, .unit = UNIT_SECONDS, .preset = "10us",
       .help = "The longest such pause. The preset makes a second of polling 100,000 turns.");
OPTION(idle_gap, .name = "orrery/poll-idle-gap", .type = OPTION_REAL, .unit = UNIT_SECONDS, .keyword = "auto",
       .preset = "auto",
       .help = "A rank does nothing but poll if its measured code between two polls takes less than this on average. "
               "With auto it is the time of reading this machine's clock, which is two or three times what an empty "
               "loop measures.");

/* The clock's resolution: a shorter pause would let no time pass. */
#define LEAST_PAUSE 1e-9
/* So much may the first code of a rank lose to caches that other ranks have emptied. */
#define COLD_SECONDS 1e-6
/* Code that takes this long ends a wait, whatever comes next. */
#define SURE_WORK_SECONDS 1e-5
/* A working rank may always be this far ahead, which is about the latency of a fast network. */
#define LEAST_LEAD 1e-6

enum {
  GAPS_IN_MEAN = 16,
  /* A rank that reads one time this often is waiting for it to change. */
  FREE_CLOCK_READS = 64,
  /* Unless it does so from more depths in its stack than this, as an interpreter does that reads it for every lock. */
  DEPTHS_OF_A_LOOP = 3,
  /* A working rank lets the others run at least once in this many reads. */
  MOST_READS_AHEAD = 256,
  /* A rank that makes this many calls at one instant is waiting, and then pauses once in so many more. That is a
   * prime, or a loop that locks and unlocks would always pause while it holds the lock. */
  FREE_CALLS = 1 << 20,
  CALLS_FOR_A_PAUSE = 1021,
  /* Measured time is owed at most for this many calls. */
  UNSETTLED_CALLS = 1 << 12
};

static BenchAccount* account(void)
{
  return &thread_state->bench;
}

static bool is_working(const PollingState* polling)
{
  return polling->gap > (idle_gap.is_keyword ? 1e-9 * (double)stopwatch_reading_cost() : idle_gap.real);
}

void polling_note_stretch(PollingState* polling, double seconds, bool was_cold)
{
  if (seconds > SURE_WORK_SECONDS)
    polling->polled = polling->spun = 0;
  polling->was_cold = was_cold;
  if (!polling->has_looked)
    return;
  polling->has_looked = false;
  polling->worked += seconds;
  if (was_cold && (seconds -= COLD_SECONDS) < 0)
    return;
  polling->gap += (float)(MIN(seconds, COLD_SECONDS) - polling->gap) / GAPS_IN_MEAN;
}

static double least_pause(void)
{
  return MAX(shortest_pause.real, LEAST_PAUSE);
}

static double grown(double spent)
{
  return MIN(spent * pause_growth.real, longest_pause.real);
}

static double next_pause(double* spent)
{
  double pause = MAX(grown(*spent), least_pause());
  *spent += pause;
  return pause;
}

/* A cold gap tells nothing of what the rank does, so one more turn of its loop comes before it pauses. */
static bool may_stay_ahead(const BenchAccount* bench)
{
  const PollingState* polling = &bench->polling;
  double lead = bench->owed + polling->unpaid + least_pause();
  if (is_working(polling))
    return lead < MAX(grown(polling->worked), MIN(LEAST_LEAD, longest_pause.real));
  return polling->was_cold && polling->unpaid == 0 && lead < grown(polling->polled);
}

void bench_settle_for_test(void)
{
  BenchAccount* bench = account();
  bench->polling.is_ahead = bench->polling.worked != 0 && !bench->last_step && may_stay_ahead(bench);
  if (!bench->polling.is_ahead && (!bench_measures() || bench->last_step || bench->owed >= least_pause()))
    bench_settle_work();
}

static bool pause_for_poll(void)
{
  PollingState* polling = &account()->polling;
  polling->has_looked = true;
  if (polling->is_ahead) {
    polling->is_ahead = false;
    polling->unpaid += least_pause();
    return false;
  }
  double unpaid = polling->unpaid;
  polling->unpaid = 0;
  if (!is_working(polling))
    return wait_at_most(&rank_current->pollers, unpaid + next_pause(&polling->polled));
  polling->polled /= 2; /* one slow turn does not undo a long wait */
  wait_sleep(unpaid + least_pause());
  thread_run_deferred();
  return false;
}

NOINLINE bool bench_poll(void)
{
  double began = sim_now;
  bool was_woken = pause_for_poll();
  if (UNLIKELY(bench_listener) && !thread_running->frame)
    sync_tell_pause(began, false);
  return was_woken;
}

void bench_owe_polls(double count)
{
  account()->owed += count * least_pause();
}

void bench_poll_reset(void)
{
  PollingState* polling = &account()->polling;
  polling->polled = polling->worked = 0;
  polling->is_ahead = false;
}

static COLD void give_way(BenchAccount* bench)
{
  PollingState* polling = &bench->polling;
  if (bench_measures()) {
    bench_settle();
    polling->calls = 0;
  } else if (polling->calls == FREE_CALLS + CALLS_FOR_A_PAUSE) {
    bench_settle();
    wait_at_most(NULL, next_pause(&polling->spun));
    polling->instant = sim_now;
    polling->calls = FREE_CALLS;
  }
}

void bench_count_call(void)
{
  BenchAccount* bench = account();
  PollingState* polling = &bench->polling;
  if (polling->instant != sim_now) {
    polling->instant = sim_now;
    polling->calls = 0;
  } else if (UNLIKELY(++polling->calls >= UNSETTLED_CALLS) && (bench_measures() || polling->calls >= FREE_CALLS)) {
    give_way(bench);
  }
}

/* The pause that a rank is due for reading the clock, `again` if it has done nothing since the last time. */
static double pause_for_reading(PollingState* polling, bool again)
{
  if (!again) {
    polling->repeated_reads = 0;
    polling->spun = 0;
  }
  if (polling->repeated_reads % FREE_CLOCK_READS == 0) {
    bool is_loop = __builtin_popcount(polling->depths) <= DEPTHS_OF_A_LOOP || polling->repeated_reads == FREE_CALLS;
    if (polling->repeated_reads > 0 && is_loop)
      return next_pause(&polling->spun);
    polling->depths = 0;
  }
  size_t depth = (uintptr_t)thread_state->first_frame - (uintptr_t)__builtin_frame_address(0);
  polling->depths |= 1U << (depth * 0x9e3779b97f4a7c15 >> 59);
  polling->repeated_reads++;
  return 0;
}

/* A program with fine timers would switch ranks at each of them. It need not, where nothing can slow its work down. */
static bool may_read_ahead(const BenchAccount* bench)
{
  const PollingState* polling = &bench->polling;
  SimHost* host = rank_current->host;
  return bench_measures() && is_working(polling) && polling->unpaid == 0 && !bench->last_step &&
         polling->reads_ahead < MOST_READS_AHEAD && bench->owed > 0 && !threads_are_confined() &&
         sim_computes_unhindered(host, thread_count_on(host), bench->owed - bench->shown,
                                 bench->owed_bytes - bench->shown_bytes);
}

double bench_read_clock(void)
{
  BenchAccount* bench = account();
  PollingState* polling = &bench->polling;
  bool again = polling->last_read == sim_now && !bench->last_step && bench->owed < COLD_SECONDS && !is_working(polling);
  double pause = pause_for_reading(polling, again);
  polling->has_looked = true;
  if (may_read_ahead(bench)) {
    polling->reads_ahead++;
    bench->shown = bench->owed;
    bench->shown_bytes = bench->owed_bytes;
    return polling->last_read = sim_now + bench->owed;
  }
  bench_settle();
  if (pause > 0) {
    bench_tell(WORK_SLEEP, pause, 0);
    wait_at_most(NULL, pause);
  }
  return polling->last_read = fmax(polling->last_read, sim_now); /* it may have seen a time that rounded up */
}

double bench_estimate_clock(void)
{
  BenchAccount* bench = account();
  PollingState* polling = &bench->polling;
  if (!bench_measures())
    bench->owed += pause_for_reading(polling, polling->last_read == sim_now + bench->owed);
  double running = bench_measures() ? speed_scale(rank_current->host) * 1e-9 * (double)stopwatch_elapsed() : 0;
  return polling->last_read = fmax(polling->last_read, sim_now + bench->owed + running);
}

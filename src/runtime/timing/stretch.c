#include "runtime/timing/stretch.h"

#include "base/option.h"
#include "runtime/diagnosis/debugger.h"
#include "runtime/memory/page_watch.h"
#include "runtime/state.h"
#include "runtime/timing/interrupt_mark.h"
#include "runtime/timing/site.h"
#include "runtime/timing/traffic.h"
#include "runtime/timing/warming.h"

#include <malloc.h>
#include <math.h>

OPTION(threshold, .name = "smpi/cpu-threshold", .type = OPTION_REAL, .unit = UNIT_SECONDS, .keyword = "-1",
       .preset = "0", .help = "Code between two calls is free if it takes less than this; with -1 all of it is.");
OPTION(cold_threshold, .name = "orrery/cold-threshold", .type = OPTION_REAL, .unit = UNIT_SECONDS, .preset = "0",
       .help = "The same for the first code that a rank runs after other ranks.");
OPTION(removes_disturbances, .name = "orrery/remove-disturbances", .type = OPTION_FLAG, .preset = "yes",
       .help = "Take out of measured times what interruptions and a slowed core of this machine added to them.");

/* Watching pages may take this share of the measured time, and so many seconds for the run and for each rank besides.
 * Without the first, a short run would know only its first stretches, which are cold. */
static const double watching_share = 0.25, watching_for_a_run = 0.1, watching_for_a_rank = 2e-3;
/* Likewise for the spin that shows the machine's interruptions, whose allowance for ranks has a limit. */
static const double spinning_share = 0.02, spinning_for_a_rank = 1e-3, spinning_for_all_ranks = 0.02;

bool stretch_is_open;

static double measured_seconds;
static int64_t latest_end;

void stretches_prepare(void)
{
  interrupt_mark_is_usable = !debugger_is_present();
  warming_prepare();
  traffic_prepare();
}

/* libc puts off merging small freed blocks, and then merges those of all ranks within one rank's call of free or
 * malloc. With few ranks that matters less than the way in which it frees them. */
static void merge_freed_blocks_at_once(UNUSED Job* job)
{
  enum { MOST_RANKS_WITH_FAST_BINS = 64 };
  if (bench_measures() && rank_count() > MOST_RANKS_WITH_FAST_BINS)
    mallopt(M_MXFAST, 0);
}

RUN_OBSERVER(fast_bins, .job_began = merge_freed_blocks_at_once);

void stretches_note_switch(StretchState* state)
{
  state->resumptions++;
  state->is_first = true;
  state->is_warm = false;
}

static bool may_watch(void)
{
  double allowance = watching_for_a_run + watching_for_a_rank * thread_id_count();
  return 1e-9 * (double)page_watch_cost() < watching_share * measured_seconds + allowance;
}

NOINLINE void stretch_begin(StretchState* state, const void* return_address)
{
  const char* stack = __builtin_frame_address(0);
  const char* stack_top = thread_state->first_frame;
  size_t depth = stack_top ? (uintptr_t)stack_top - (uintptr_t)stack : 0;
  Site* site = state->site = return_address ? site_at(return_address, depth) : site_after(state->site, depth);
  double expected = site_expected_seconds(site);
  stretch_is_open = true;

  warming_fetch(state, expected, stack, depth);
  if (expected >= SHORT_STRETCH_SECONDS) {
    bool has_time = may_watch();
    if (!traffic_watch(state, expected, has_time) && has_time)
      warming_watch(state, expected);
    interference_begin_stretch(stopwatch_now());
  } else {
    interference_begin_stretch(latest_end);
  }
}

void stretch_tick(void)
{
  int64_t start = stopwatch_cpu_time();
  interference_probe(stopwatch_now());
  traffic_tick(may_watch());
  stopwatch_discount(stopwatch_cpu_time() - start);
}

static Interruptions interruptions(bool only_unnoticed)
{
  double for_ranks = fmin(spinning_for_a_rank * thread_id_count(), spinning_for_all_ranks);
  return interference_interruptions(fmax(for_ranks, spinning_share * measured_seconds), only_unnoticed);
}

static Stretch without_disturbances(Site* site, StopwatchReading reading)
{
  if (reading.seconds < SHORT_STRETCH_SECONDS) {
    disturbance_note_short(&site->history, fmax(reading.seconds, 0));
    return (Stretch){reading.seconds, .noise = SHORT_STRETCH_NOISE * fabs(reading.seconds)};
  }
  Measurement measurement = {reading, interference_of_stretch(), interruptions};
  Undisturbed result = (removes_disturbances.flag ? disturbance_remove : disturbance_estimate)(
      &site->history, &site_thread(site)->history, &measurement);
  return (Stretch){result.seconds, result.noise, .removed = reading.seconds - result.seconds};
}

Stretch stretch_end(StretchState* state, int64_t now, double most)
{
  stretch_is_open = false;
  latest_end = now;
  StopwatchReading reading = stopwatch_stop(now);
  page_watch_end();
  interference_probe(now);
  reading.seconds = MIN(reading.seconds, most);
  measured_seconds += reading.seconds;

  Stretch stretch = without_disturbances(state->site, reading);
  bool was_first = state->is_first;
  state->is_first = false;
  stretch.bytes = traffic_of_stretch(state, stretch.seconds, reading.seconds);
  warming_note_stretch(state, stretch.seconds);
  site_note_stretch(state->site, stretch.seconds);
  double least = was_first ? MAX(threshold.real, cold_threshold.real) : threshold.real;
  return threshold.is_keyword || (least > 0 && stretch.seconds < least) ? (Stretch){0} : stretch;
}

#include "runtime/timing/bench.h"

#include "base/option.h"
#include "runtime/diagnosis/watch.h"
#include "runtime/state.h"
#include "runtime/threads/kernel_wait.h"
#include "runtime/timing/polling.h"
#include "runtime/timing/speed.h"
#include "runtime/timing/stopwatch.h"
#include "runtime/timing/stretch.h"
#include "runtime/timing/traffic.h"
#include "sim/cpu/cpu.h"

#include <assert.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdatomic.h>

OPTION(measured, .name = "smpi/simulate-computation", .type = OPTION_FLAG, .preset = "yes",
       .help = "Measure the code between MPI calls and charge it to the host. Without this, runs repeat exactly.");

/* Blocking for less than this would double the cost of a call that follows another at once. */
#define NEGLIGIBLE_SECONDS 100e-9

enum { MOST_OWED_STEPS = 512 };

bool bench_in_user_code;
uint64_t bench_stretch_number;
void (*bench_listener)(WorkKind kind, double amount, double bytes);

static FloatingPoint first_floating_point;
static BenchTotals totals;
static bool is_in_query;
static bool is_replay;
static bool charges_code; /* whether measured now or in a recording */

double bench_real_clock(void)
{
  return 1e-9 * (double)stopwatch_now();
}

bool bench_measures(void)
{
  return measured.flag;
}

BenchTotals bench_totals(void)
{
  return totals;
}

void bench_note_start(void)
{
  feclearexcept(FE_ALL_EXCEPT); /* constructors of SimGrid's libraries raise some */
  floating_point_set_aside(&first_floating_point);
}

void bench_open(BenchAccount* bench)
{
  *bench = (BenchAccount){.depth = 1, .error_place = &errno, .floating_point = first_floating_point};
}

void bench_open_started(BenchAccount* bench, int* error_place)
{
  *bench = (BenchAccount){.depth = 1, .floating_point = thread_state->bench.floating_point, .is_counted = true};
  bench->error_place = error_place;
}

void bench_prepare(void)
{
  charges_code = measured.flag;
  measured.flag &= !is_replay;
  speed_prepare();
  if (measured.flag)
    stretches_prepare();
}

void bench_prepare_replay(double speed)
{
  is_replay = true;
  speed_assume(speed);
}

bool bench_charges_replay(void)
{
  return is_replay && charges_code;
}

static BenchAccount* account(void)
{
  return &thread_state->bench;
}

static NOINLINE void end_stretch(BenchAccount* bench, int64_t now, double most)
{
  bool was_cold = bench->stretches.is_first;
  Stretch stretch = stretch_end(&bench->stretches, now, most);
  double scale = speed_scale(rank_current->host);
  bench->owed += scale * stretch.seconds;
  if (UNLIKELY(bench->owed < bench->shown) && bench->shown > 0) /* an empty stretch may measure less than nothing */
    bench->owed = bench->shown;
  bench->owed_bytes += stretch.bytes;
  if (LIKELY(bench->is_counted)) {
    totals.measured += scale * stretch.seconds;
    totals.noise += scale * stretch.noise;
    totals.removed += scale * stretch.removed;
    bench_tell(WORK_MEASURED, stretch.seconds, stretch.bytes);
  }
  polling_note_stretch(&bench->polling, stretch.seconds, was_cold);
}

static inline void leave_user_code(BenchAccount* bench)
{
  bench_in_user_code = false;
  bench->error_number = *bench->error_place;
  floating_point_set_aside(&bench->floating_point);
}

/* A query that has to block, or to call user code, stops being one. */
static inline void end_query(void)
{
  if (LIKELY(!is_in_query))
    return;
  is_in_query = false;
  leave_user_code(account());
  if (stretch_is_open)
    end_stretch(account(), stopwatch_now(), INFINITY);
}

void bench_end_within(double seconds)
{
  int64_t now = stretch_is_open ? stopwatch_now() : 0;
  BenchAccount* bench = account();
  if (bench->depth++ == 0)
    leave_user_code(bench);
  else
    end_query();
  bench_stretch_number++;
  if (stretch_is_open)
    end_stretch(bench, now, seconds);
  if (UNLIKELY(kernel_waiter_count > 0))
    kernel_waits_note_stretch(bench->owed);
  if (UNLIKELY(watch_wants_turn) && bench->depth == 1)
    watch_take_turn();
}

void bench_end(void)
{
  bench_end_within(INFINITY);
}

void bench_end_ignoring(double seconds)
{
  BenchAccount* bench = account();
  double owed = bench->owed;
  BenchTotals before = totals;
  bench_end();
  if (bench->owed - owed < seconds) {
    if (bench->owed != owed)
      bench_tell(WORK_MEASURED, (owed - bench->owed) / speed_scale(rank_current->host), 0);
    bench->owed = owed;
    totals = before;
  }
}

void bench_enter_query(void)
{
  if (account()->depth++ == 0) {
    bench_in_user_code = false;
    is_in_query = true;
  }
}

void bench_begin_at(const void* site)
{
  BenchAccount* bench = account();
  assert(bench->depth > 0);
  if (--bench->depth)
    return;
  if (is_in_query) {
    is_in_query = false;
    bench_in_user_code = true;
    return;
  }
  if (measured.flag)
    stretch_begin(&bench->stretches, site);
  *bench->error_place = bench->error_number;
  floating_point_restore(&bench->floating_point);
  if (measured.flag)
    stopwatch_start();
  atomic_signal_fence(memory_order_seq_cst);
  bench_in_user_code = true;
}

void bench_begin(void)
{
  bench_begin_at(NULL);
}

void bench_switch(BenchAccount* to)
{
  end_query();
  if (measured.flag)
    stretches_note_switch(&to->stretches);
}

static void compute(Rank* rank, double seconds, double bytes)
{
  SimShare* own_cores = UNLIKELY(rank->has_threads) ? rank_state(rank)->threads->own_cores : NULL;
  int domain = UNLIKELY(hosts_have_domains) ? thread_numa_domain(thread_running) : 0;
  sim_compute(rank->host, own_cores, domain, seconds * sim_host_speed(rank->host), bytes);
}

static NOINLINE void settle_work(BenchAccount* bench)
{
  Rank* rank = rank_current;
  double owed = bench->owed, bytes = bench->owed_bytes;
  if (owed <= 0)
    return;
  double shown = bench->shown, shown_bytes = bench->shown_bytes;
  bench->owed = bench->owed_bytes = bench->shown = bench->shown_bytes = 0;
  bench->polling.reads_ahead = 0;
  bench->settled += owed;
  RUN_NOTIFY(activity_began, rank, RANK_COMPUTING);
  /* Work that waits for memory must not spread its traffic over the work before it. */
  if (shown > 0 &&
      !sim_computes_unhindered(rank->host, thread_count_on(rank->host), owed - shown, bytes - shown_bytes)) {
    compute(rank, shown, shown_bytes);
    compute(rank, fmax(owed - shown, 0), bytes - shown_bytes);
  } else {
    compute(rank, owed, bytes);
  }
  RUN_NOTIFY(activity_ended, rank, RANK_COMPUTING);
}

/* A recording needs steps and work in their order, and a rank's threads see each other's stores. */
bool bench_may_owe_steps(void)
{
  return !bench_listener && !other_threads_can_run();
}

void bench_owe_step(OwedStep* step)
{
  BenchAccount* bench = account();
  if (bench->shown > 0 || bench->polling.unpaid > 0)
    bench_settle();
  OwedStep* last = bench->last_step;
  *step = (OwedStep){step->take, last ? last->next : step, last ? last->number + 1 : 1, bench->owed, bench->owed_bytes};
  if (last)
    last->next = step;
  bench->last_step = step;
  bench->settled += bench->owed;
  bench->owed = bench->owed_bytes = 0;
  if (step->number == MOST_OWED_STEPS)
    bench_settle();
}

/* A user's callback may run in a step, and add to the account. */
static COLD void take_steps(BenchAccount* bench)
{
  OwedStep* next = bench->last_step->next;
  bench->last_step->next = NULL;
  bench->last_step = NULL;
  double owed = bench->owed, bytes = bench->owed_bytes;
  bench->owed = bench->owed_bytes = 0;
  thread_set_needs_memory(false);
  for (OwedStep* step; (step = next);) {
    next = step->next;
    bench->settled -= step->seconds;
    bench->owed += step->seconds;
    bench->owed_bytes += step->bytes;
    settle_work(bench);
    step->take(step);
  }
  bench->owed += owed;
  bench->owed_bytes += bytes;
  settle_work(bench);
  thread_set_needs_memory(true);
}

void bench_settle_work(void)
{
  end_query();
  BenchAccount* bench = account();
  if (UNLIKELY(bench->last_step))
    take_steps(bench);
  else if (bench->owed > 0)
    settle_work(bench);
}

void bench_settle(void)
{
  BenchAccount* bench = account();
  bench->owed += bench->polling.unpaid;
  bench->polling.unpaid = 0;
  bench_settle_work();
}

void bench_settle_for_call(void)
{
  const BenchAccount* bench = account();
  if (!charges_code || bench->last_step || bench->owed + bench->polling.unpaid >= NEGLIGIBLE_SECONDS)
    bench_settle();
}

void bench_owe(double seconds)
{
  account()->owed += seconds;
}

double bench_charged(void)
{
  return account()->settled + account()->owed;
}

void bench_start_counting(void)
{
  BenchAccount* bench = account();
  bench->owed = bench->owed_bytes = bench->shown = bench->shown_bytes = 0;
  bench->is_counted = true;
}

void bench_replay(double seconds, double bytes)
{
  BenchAccount* bench = account();
  bench->owed += speed_scale(rank_current->host) * seconds;
  bench->owed_bytes += traffic_of_replay(seconds, bytes);
  bench_tell(WORK_MEASURED, seconds, bytes);
}

static void compute_stated(double flops)
{
  if (flops > 0)
    bench_owe(flops / sim_host_speed(rank_current->host));
  bench_settle();
  bench_poll_reset();
}

void bench_compute(double flops)
{
  bench_tell(WORK_FLOPS, flops, 0);
  compute_stated(flops);
}

void bench_execute(double seconds)
{
  bench_tell(WORK_SECONDS, seconds, 0);
  compute_stated(seconds * speed_scale(rank_current->host) * sim_host_speed(rank_current->host));
}

void bench_sleep(double seconds)
{
  Rank* rank = rank_current;
  bench_settle();
  double began = sim_now;
  RUN_NOTIFY(activity_began, rank, RANK_SLEEPING);
  if (UNLIKELY(rank->has_threads))
    thread_sleep(seconds);
  else
    wait_sleep(seconds);
  RUN_NOTIFY(activity_ended, rank, RANK_SLEEPING);
  bench_tell(WORK_SLEEP, thread_must_cancel() ? sim_now - began : seconds, 0);
  bench_poll_reset();
}

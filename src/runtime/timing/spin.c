#include "runtime/timing/spin.h"
#include "runtime/threads/real_threads.h"

#include "base/log.h"
#include "base/units.h"
#include "runtime/diagnosis/source.h"
#include "runtime/memory/page_watch.h"
#include "runtime/state.h"
#include "runtime/timing/polling.h"
#include "runtime/timing/stopwatch.h"
#include "runtime/timing/tick.h"

#include <signal.h>
#include <string.h>

static bool (*is_in_window)(const void* address);

void spin_set_window_test(bool (*test)(const void* address))
{
  is_in_window = test;
}

#ifdef __x86_64__
enum {
  TRAP_FLAG = 0x100,
  ARITHMETIC_FLAGS = 0x8d5,
  GENERAL_REGISTERS = REG_RIP, /* they come first */
  LOOP_BYTES = 512,
  LONGEST_TURN = 64, /* in instructions */
  /* A counter in memory shows only in the parity flag, which is never the same for this many numbers in a row. */
  TURNS = 4,
  MOST_STEPS = (TURNS + 2) * LONGEST_TURN,
  MOST_COUNTERS = 2,
  /* A loop with counters may end by itself, so it is left alone for this long, unless it has been seen to spin. */
  TICKS_FOR_COUNTERS = 64,
  KNOWN_LOOPS = 16
};

typedef struct Registers {
  greg_t general[GENERAL_REGISTERS];
  greg_t instruction;
  greg_t flags;
  uint64_t floating; /* a hash */
} Registers;

/* The loop in which the latest ticks have found the rank. */
static struct {
  uint64_t stretch;
  Registers registers;
  int ticks;
  int64_t work_before; /* nanoseconds into the stretch, at the last tick that found it elsewhere */
  int64_t latest_tick;
} suspect;

static struct {
  int limit; /* 0 unless the rank is being stepped */
  int count;
  bool allows_counters;
  bool has_polled;
  int64_t work_before;
  int64_t began; /* in CPU time */
  Registers steps[MOST_STEPS];
} stepping;

static greg_t known_loops[KNOWN_LOOPS];
static unsigned known_count;

static Registers registers_of(const ucontext_t* context)
{
  const greg_t* saved = context->uc_mcontext.gregs;
  Registers registers = {.instruction = saved[REG_RIP], .flags = saved[REG_EFL] & ARITHMETIC_FLAGS};
  memcpy(registers.general, saved, sizeof registers.general);
  const struct _libc_fpstate* unit = context->uc_mcontext.fpregs;
  uint64_t words[(sizeof unit->_st + sizeof unit->_xmm) / sizeof(uint64_t)];
  memcpy(mempcpy(words, unit->_st, sizeof unit->_st), unit->_xmm, sizeof unit->_xmm);
  for (size_t i = 0; i < COUNT_OF(words); i++)
    registers.floating = (registers.floating ^ registers.floating >> 29 ^ words[i]) * 0x9e3779b97f4a7c15;
  return registers;
}

static bool is_near(greg_t instruction, greg_t other)
{
  return llabs(instruction - other) < LOOP_BYTES;
}

static bool is_known(greg_t instruction)
{
  for (int i = 0; i < KNOWN_LOOPS; i++)
    if (is_near(instruction, known_loops[i]))
      return true;
  return false;
}

/* How many counters have moved from one turn to the next; more than MOST_COUNTERS if anything else has changed. A flag
 * that changes alone stands for a counter in memory. */
static int counters_between(const Registers* before, const Registers* after)
{
  if (before->instruction != after->instruction || before->floating != after->floating)
    return MOST_COUNTERS + 1;
  int counters = 0;
  for (int i = 0; i < GENERAL_REGISTERS; i++) {
    uint32_t change = (uint32_t)after->general[i] - (uint32_t)before->general[i];
    if (after->general[i] != before->general[i])
      counters += change == 1 || change == UINT32_MAX ? 1 : MOST_COUNTERS + 1;
  }
  return MAX(counters, before->flags != after->flags);
}

static bool holds_window_address(const Registers* turn, const Registers* turn_before, int length)
{
  for (int step = 0; is_in_window && step < length; step++)
    for (int i = 0; i < GENERAL_REGISTERS; i++)
      if (turn[step].general[i] == turn_before[step].general[i] && is_in_window((void*)turn[step].general[i]))
        return true;
  return false;
}

static bool has_pause(const Registers* turn, int length)
{
  for (int step = 0; step < length; step++) {
    const unsigned char* code = (const unsigned char*)turn[step].instruction;
    if (code[0] == 0xf3 && code[1] == 0x90)
      return true;
  }
  return false;
}

/* Whether the last steps are turns of a spin, each of `length` instructions. */
static bool spins_with_turn(int length)
{
  const Registers* end = stepping.steps + stepping.count;
  int counters = 0;
  for (const Registers* step = end - 1; step >= end - (TURNS - 1) * length && counters <= MOST_COUNTERS; step--) {
    int moved = counters_between(step - length, step);
    counters = MAX(counters, moved);
  }
  if (counters == 0 || counters > MOST_COUNTERS)
    return counters == 0;
  return (thread_has_company() && has_pause(end - length, length)) ||
         (stepping.allows_counters && holds_window_address(end - length, end - 2 * length, length));
}

static COLD void warn_of_lost_work(greg_t instruction)
{
  const char* line = source_line((char*)instruction + 1);
  const char* place = line ? line : source_function((char*)instruction + 1);
  log_warning(
      "rank %d waits %s %s in a loop without calls, so up to %s of its work before such a loop goes unmeasured; "
      "%s in the loop would avoid that",
      rank_current->id, line ? "at" : "within", place ? place : source_object((char*)instruction + 1),
      units_format(1e-9 * TICK_NANOSECONDS, UNIT_SECONDS).text,
      rank_current->has_threads ? "sched_yield" : "MPI_Win_sync");
}

/* Stepping is slow, so the loop gets its next turn only when memory may have changed: when another rank has run code
 * other than a spin, or something has come for this one. Other stores are noticed a tenth of the wait late at worst. */
static void poll_until_news(bool has_polled)
{
  static uint64_t repeated_polls;
  PollingState* polling = &thread_state->bench.polling;
  repeated_polls += has_polled;
  uint64_t stretches = bench_stretch_number - repeated_polls;
  double until = 1.1 * polling->polled;
  while (!bench_poll() && bench_stretch_number - repeated_polls == stretches && polling->polled < until)
    polling_note_stretch(polling, 0, false);
}

/* Other ranks run meanwhile, and may be stepped themselves. */
static void poll_once(greg_t instruction, int length)
{
  bool has_polled = stepping.has_polled;
  stepping.limit = 0;
  bench_end_within(1e-9 * (double)stepping.work_before);
  if (known_count == 0 && bench_measures())
    warn_of_lost_work(instruction);
  if (!is_known(instruction))
    known_loops[known_count++ % KNOWN_LOOPS] = instruction;
  bench_settle();
  poll_until_news(has_polled);
  bench_begin();
  page_watch_end();
  stepping.limit = (TURNS + 2) * length;
  stepping.count = 0;
  stepping.work_before = 0;
  stepping.began = stopwatch_cpu_time();
  stepping.allows_counters = stepping.has_polled = true;
}

static void stop_stepping(ucontext_t* context)
{
  context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
  stepping.limit = 0;
  stopwatch_discount(stopwatch_cpu_time() - stepping.began);
  if (stepping.has_polled)
    bench_poll_reset();
}

/* A step costs microseconds, so a short loop is let go after a few turns, until it has lasted long. */
static bool has_seen_enough(void)
{
  int turns = 0;
  for (int i = 1; i < stepping.count && !stepping.allows_counters; i++)
    turns += stepping.steps[i].instruction == stepping.steps[0].instruction;
  return stepping.count == stepping.limit || turns >= TURNS + 2;
}

/* On the rank's own stack and with no signal blocked, so that it can switch to other ranks. */
static void handle_step(int number, UNUSED siginfo_t* details, void* data)
{
  ucontext_t* context = data;
  if (stepping.limit == 0) { /* the program's own trap */
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(number);
    return;
  }
  if (!bench_in_user_code || has_seen_enough()) {
    stop_stepping(context);
    return;
  }
  stepping.steps[stepping.count++] = registers_of(context);
  for (int length = 1; length <= MIN(stepping.count / TURNS, LONGEST_TURN); length++)
    if (spins_with_turn(length)) {
      poll_once(context->uc_mcontext.gregs[REG_RIP], length);
      return;
    }
}

static void start_stepping(ucontext_t* context, bool allows_counters)
{
  sigset_t* blocked = &context->uc_sigmask;
  if (sigismember(blocked, SIGTRAP))
    return;
  page_watch_end();
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = handle_step, .sa_flags = SA_SIGINFO | SA_NODEFER}, NULL);
  stepping.limit = MOST_STEPS;
  stepping.count = 0;
  stepping.allows_counters = allows_counters;
  stepping.has_polled = false;
  stepping.work_before = suspect.work_before;
  stepping.began = stopwatch_cpu_time();
  context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
}

static bool may_be_same_spin(const Registers* before, const Registers* now)
{
  enum { MOST_CHANGED = MOST_COUNTERS + 2 }; /* ticks land at different places in a turn */
  int changed = 0;
  for (int i = 0; i < GENERAL_REGISTERS; i++)
    changed += before->general[i] != now->general[i];
  return is_near(before->instruction, now->instruction) && before->floating == now->floating && changed <= MOST_CHANGED;
}

bool spin_examine(ucontext_t* context)
{
  if (stepping.limit > 0 || real_threads_exist()) /* it may wait for one of them */
    return stepping.limit > 0;
  Registers registers = registers_of(context);
  bool is_same_stretch = suspect.stretch == bench_stretch_number;
  if (!is_same_stretch || !may_be_same_spin(&suspect.registers, &registers)) {
    suspect.ticks = 0;
    suspect.work_before = is_same_stretch ? suspect.latest_tick : 0;
  }
  suspect.stretch = bench_stretch_number;
  suspect.registers = registers;
  suspect.latest_tick = stopwatch_elapsed();
  int ticks = ++suspect.ticks;
  bool was_seen = is_known(registers.instruction);
  /* Ever more rarely, so that a loop that only computes is hardly slowed. */
  if ((ticks & (ticks - 1)) == 0 && (ticks > 1 || was_seen))
    start_stepping(context, was_seen || ticks >= TICKS_FOR_COUNTERS);
  return stepping.limit > 0;
}
#else
bool spin_examine(UNUSED ucontext_t* context)
{
  return false;
}
#endif

/* The bench clock: it measures the running rank's user code, and charges it to the host's CPU.
 *
 * The user code between two calls into Orrery is a stretch. Its time is owed until another rank could notice, and is
 * then settled: the rank blocks while its host computes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* User code stops here. Its time is added to what the rank owes. Pairs with bench_begin; the pairs nest, since user
 * callbacks run between a bench_begin and a bench_end inside a call. */
void bench_end(void);
/* Like bench_end, for a call that is about as quick as a real library's: the stretch goes on through it. */
void bench_enter_query(void);
void bench_begin(void);
/* The same, after a call that returns to `site`. */
void bench_begin_at(const void* site);
/* Blocks while the host does the work that the rank owes. Calls that no other rank can notice leave it for later. */
void bench_settle(void);
/* The same, but a few nanoseconds may stay owed. */
void bench_settle_for_call(void);

/* Something other than work that a thread owes: it takes time, but the program needs nothing from it. Owing it saves
 * the switches of ranks that it would take, each of which swaps globals and empties caches. */
typedef struct OwedStep {
  /* Blocks for as long as the step takes, and frees it. Cannot use the program's memory. */
  void (*take)(struct OwedStep* step);
  struct OwedStep* next; /* in a ring */
  int number;
  double seconds, bytes; /* of the work before it */
} OwedStep;

/* False if the running thread cannot owe steps now. */
bool bench_may_owe_steps(void);
/* It will be taken when the thread settles, between the work before and after it. That may be at once. */
void bench_owe_step(OwedStep* step);

/* Blocks the running rank while its host does `flops` of work, or while it sleeps. Both settle first. */
void bench_compute(double flops);
void bench_sleep(double seconds);

/* Like bench_compute, for code that would take that long on the real machine. */
void bench_execute(double seconds);

/* What a rank does outside MPI: measured code, in seconds of the real machine with its bytes to and from memory, or
 * what the program states; or the seconds for which it waited in a loop or in the kernel. */
typedef enum WorkKind { WORK_MEASURED, WORK_SECONDS, WORK_FLOPS, WORK_SLEEP, WORK_WAIT } WorkKind;

/* NULL, or told of all that the running rank does outside MPI. Set it before the first rank exists. */
extern void (*bench_listener)(WorkKind kind, double amount, double bytes);

/* Nothing is measured in this run, whose computation was timed on cores of that speed, or of one that is not known if
 * it is 0. Call it before the platform is loaded. */
void bench_prepare_replay(double speed);
/* Whether such computation is to be charged. */
bool bench_charges_replay(void);
/* Adds it to what the running rank owes, as if it had just been measured. */
void bench_replay(double seconds, double bytes);
/* Likewise, the time of so many tests that find nothing. */
void bench_owe_polls(double count);

/* Of all ranks together, in seconds of their hosts' cores. */
typedef struct BenchTotals {
  double measured; /* the computation that was measured, as opposed to stated */
  double noise;    /* the sum of the estimated errors of its stretches */
  double removed;  /* what was taken out of it as this machine's doing */
} BenchTotals;

BenchTotals bench_totals(void);

/* Waiting in a loop; see polling.c. */

/* The rank looked for something and did not find it: lets a little time pass, and less if the rank is woken. The
 * pause grows while it does nothing but look, so that a long spin is cheap to simulate. May run deferred calls. True if
 * it was woken. */
bool bench_poll(void);
/* The rank did something other than look: the next pause is the shortest again. */
void bench_poll_reset(void);
/* Like bench_settle, for a test or probe, which a rank that polls between small pieces of work may make a little early.
 */
void bench_settle_for_test(void);
/* Lets time pass for a rank that makes calls without end at one instant. */
void bench_count_call(void);
/* The time that the rank sees. It settles first where that could matter, and lets time pass for a rank that spins on
 * the clock. */
double bench_read_clock(void);
/* The running rank's time if its host were its alone. Never blocks, so any thread in user code may call it. */
double bench_estimate_clock(void);

/* The rest is for src/runtime. */

struct BenchAccount;

/* True while a rank's own code runs, as opposed to Orrery, SimGrid, or a child that the rank forked. */
extern bool bench_in_user_code;
/* Changes whenever user code calls Orrery for more than a query. */
extern uint64_t bench_stretch_number;

/* The first records the floating-point state that the loader left, and the second opens a main thread's account with
 * it.
 */
void bench_note_start(void);
void bench_open(struct BenchAccount* bench);
/* For a thread that the running one starts, which inherits its floating-point modes. */
void bench_open_started(struct BenchAccount* bench, int* error_place);
/* Call once, on the thread that the ranks will run on, when the options are known. */
void bench_prepare(void);
/* Call before another thread runs, and before its rank's memory is put in place. */
void bench_switch(struct BenchAccount* to);
bool bench_measures(void);

static inline void bench_tell(WorkKind kind, double amount, double bytes)
{
  if (__builtin_expect(bench_listener != 0, 0))
    bench_listener(kind, amount, bytes);
}

/* Adds to what the running rank owes, and tells all that it has owed so far. */
void bench_owe(double seconds);
double bench_charged(void);
/* The running rank's own code begins here; what came before, such as constructors, is not charged. */
void bench_start_counting(void);
/* Like bench_end, but at most that many seconds of the stretch count. */
void bench_end_within(double seconds);
/* Like bench_end, but the stretch is free if it took less than that. */
void bench_end_ignoring(double seconds);
/* Seconds on the real machine's monotonic clock. */
double bench_real_clock(void);

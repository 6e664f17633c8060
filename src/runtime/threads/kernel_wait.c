#include "runtime/threads/kernel_wait.h"

#include "base/log.h"
#include "runtime/libc/process_ids.h"
#include "runtime/libc/real.h"
#include "runtime/state.h"
#include "runtime/threads/blocking_call.h"
#include "runtime/threads/real_threads.h"
#include "runtime/threads/sync_listener.h"
#include "runtime/timing/tick.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <float.h>
#include <gnu/libc-version.h>
#include <locale.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

#define LOOK_SHARE 0.01
/* In real seconds: how long a run in which nothing else can happen waits for the outside, if it has no children. */
#define PATIENCE 1.0

/* In real nanoseconds. The watching thread looks often only while it finds something. */
enum { SHORTEST_WATCH = 200000, LONGEST_WATCH = 16000000, RETRY_PAUSE = 5000000 };

typedef struct Waiter {
  Link in_rank;
  Link in_run;
  ThreadState* thread;
  double news; /* the date of the latest thing that another thread of its rank has done */
  bool awaits_outside;
} Waiter;

int kernel_waiter_count;

static List waiters;
static int call_file;
static locale_t plain_locale; /* the program's may lie on the heap */
static atomic_bool is_outside_due;
/* What the watching thread saw last. */
static volatile struct {
  long number;
  long stack;
  long next_instruction;
} seen;
static volatile bool was_useful;
/* The value of bench_stretch_number, and the real time, when nothing was first left to happen. */
static uint64_t idle_stretch = UINT64_MAX;
static double idle_since;

/* The watching thread must not be instrumented: that reads a variable of the executable, whose pages are away for a
 * moment when ranks switch. */
UNSANITIZED static void pause_really(long nanoseconds)
{
  real_system_call(SYS_nanosleep, (long[6]){(long)&(struct timespec){.tv_nsec = nanoseconds}});
}

/* The file has the number, arguments, stack pointer and next instruction of a call that blocks, or says "running". */
UNSANITIZED static void look_at_run_thread(void)
{
  char line[256];
  long length = real_system_call(SYS_pread64, (long[6]){call_file, (long)line, sizeof line - 1});
  line[MAX(length, 0)] = '\0';
  long numbers[9];
  char* rest = line;
  for (size_t i = 0; i < COUNT_OF(numbers); i++) {
    const char* start = rest;
    numbers[i] = (long)strtoul_l(start, &rest, 0, plain_locale);
    if (rest == start)
      return;
  }
  SystemCall call = {numbers[0], {numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], numbers[6]}};
  if (!blocking_call_is_known(&call) || !*(volatile bool*)&bench_in_user_code)
    return;
  seen.number = call.number;
  seen.stack = numbers[7];
  seen.next_instruction = numbers[8];
  real_system_call(SYS_tgkill, (long[6]){process_id_of_run(), process_id_of_run(), TICK_SIGNAL});
}

UNSANITIZED static void watch(void)
{
  for (long interval = SHORTEST_WATCH;;) {
    pause_really(interval);
    interval = was_useful ? SHORTEST_WATCH : MIN(interval + interval / 8, LONGEST_WATCH);
    was_useful = false;
    if (interval == LONGEST_WATCH)
      is_outside_due = true;
    look_at_run_thread();
  }
}

void kernel_waits_prepare(void)
{
  call_file =
      (int)real_system_call(SYS_openat, (long[6]){AT_FDCWD, (long)"/proc/thread-self/syscall", O_RDONLY | O_CLOEXEC});
  if (call_file < 0)
    log_warning("cannot read /proc/thread-self/syscall: %m; a thread that blocks in the kernel will hold up all ranks");
  plain_locale = newlocale(LC_ALL_MASK, "C", NULL);
  real_thread_start_own(watch);
}

bool other_threads_can_run(void)
{
  return rank_current->has_threads && (rank_threads()->awake > 1 || !list_is_empty(&rank_threads()->kernel_waiters));
}

static void forget(Waiter* waiter)
{
  list_remove(&waiter->thread->rank->threads->kernel_waiters, &waiter->in_rank);
  list_remove(&waiters, &waiter->in_run);
  kernel_waiter_count--;
  free(waiter);
}

static BlockOutcome await_news(const Blockage* blockage, bool awaits_outside, double began, double deadline)
{
  Waiter* waiter = NEW(Waiter);
  *waiter = (Waiter){.thread = thread_state, .awaits_outside = awaits_outside};
  double earliest = sim_now + LOOK_SHARE * (sim_now - began);
  list_append(&rank_threads()->kernel_waiters, &waiter->in_rank);
  list_append(&waiters, &waiter->in_run);
  kernel_waiter_count++;
  double blocked = sim_now;
  BlockOutcome outcome = thread_block(NULL, blockage, deadline);
  while (outcome != BLOCK_CANCELLED && waiter->news > 0 && sim_now < fmin(fmax(earliest, waiter->news), deadline)) {
    double date = fmin(fmax(earliest, waiter->news), deadline);
    outcome = thread_block(NULL, blockage, date);
    if (outcome == BLOCK_TIMED_OUT)
      break;
  }
  forget(waiter);
  sync_tell_pause(blocked, sim_now >= deadline);
  return outcome;
}

static const Blockage in_system_call = {THREAD_FOR_EVENT, "blocked in a system call", NULL, true};

void kernel_wait_for_news(double began, double deadline)
{
  await_news(&in_system_call, false, began, deadline);
}

static bool await_call(const SystemCall* call, bool awaits_outside)
{
  static const Blockage in_lock = {THREAD_AT_LOCK, "waiting for a lock of libc or of another library", NULL, false};
  double began = sim_now;
  while (!blocking_call_is_ready(call))
    if (await_news(blocking_call_is_lock(call) ? &in_lock : &in_system_call, awaits_outside, began, INFINITY) ==
        BLOCK_CANCELLED)
      return false;
  return true;
}

#ifdef __x86_64__
/* libc's own locks are held briefly, and need nothing more. */
static void warn_of_unseen_lock(const void* instruction)
{
  static bool has_warned;
  Dl_info place, libc;
  if (has_warned || !dladdr(instruction, &place) || !dladdr((const void*)gnu_get_libc_version, &libc) ||
      place.dli_fbase == libc.dli_fbase)
    return;
  has_warned = true;
  log_warning("threads of %s wait for each other by system calls of their own, as those of a statically linked OpenMP "
              "runtime do, so their times are rough; link the runtime as a shared library",
              basename(place.dli_fname));
}

bool kernel_wait_take_over(ucontext_t* context)
{
  enum { SYSCALL_BYTES = 2 };
  greg_t* registers = context->uc_mcontext.gregs;
  if (registers[REG_RSP] != seen.stack)
    return true;
  if (registers[REG_RIP] == seen.next_instruction && registers[REG_RAX] == -EINTR) { /* the kernel does the others */
    registers[REG_RIP] -= SYSCALL_BYTES;
    registers[REG_RAX] = seen.number;
  }
  SystemCall call = {registers[REG_RAX],
                     {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX], registers[REG_R10], registers[REG_R8],
                      registers[REG_R9]}};
  if (registers[REG_RIP] != seen.next_instruction - SYSCALL_BYTES || !bench_in_user_code ||
      !blocking_call_is_known(&call))
    return true;
  /* The time that a rank waits for the outside is not simulated, so nothing else may move on if the rank cannot. */
  bool awaits_outside = blocking_call_awaits_outside(&call);
  if (awaits_outside && !other_threads_can_run())
    return true;
  was_useful = true;
  bench_end();
  if (blocking_call_is_lock(&call))
    warn_of_unseen_lock((const void*)registers[REG_RIP]);
  bench_settle();
  bool goes_on = await_call(&call, awaits_outside || blocking_call_is_lock(&call));
  bench_begin();
  return goes_on;
}
#else
bool kernel_wait_take_over(UNUSED ucontext_t* context)
{
  return true;
}
#endif

static void wake_if_waiting(Waiter* waiter)
{
  if (waiter->thread->blockage && waiter->news == 0)
    thread_wake(waiter->thread);
}

NOINLINE void kernel_waits_note_stretch(double owed)
{
  if (thread_state->rank->threads)
    LIST_EACH (Waiter, waiter, &thread_state->rank->threads->kernel_waiters, in_rank) {
      wake_if_waiting(waiter);
      if (waiter->news <= sim_now)
        waiter->news = fmax(sim_now + owed, DBL_MIN);
    }
  if (UNLIKELY(is_outside_due)) {
    is_outside_due = false;
    LIST_EACH (Waiter, waiter, &waiters, in_run)
      if (waiter->awaits_outside)
        wake_if_waiting(waiter);
  }
}

bool kernel_waits_retry(void)
{
  bool awaits_outside = false;
  LIST_EACH (Waiter, waiter, &waiters, in_run)
    awaits_outside |= waiter->awaits_outside;
  if (idle_stretch != bench_stretch_number) {
    idle_stretch = bench_stretch_number;
    idle_since = bench_real_clock();
  } else if (awaits_outside && (bench_real_clock() - idle_since < PATIENCE || run_has_children())) {
    pause_really(RETRY_PAUSE);
  } else {
    return false;
  }
  LIST_EACH (Waiter, waiter, &waiters, in_run)
    wake_if_waiting(waiter);
  return kernel_waiter_count > 0;
}

void kernel_waits_end_rank(void)
{
  LIST_EACH_SAFE (Waiter, waiter, &rank_threads()->kernel_waiters, in_rank)
    forget(waiter);
}

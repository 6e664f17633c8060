#include "runtime/memory/page_watch.h"

#include "runtime/diagnosis/debugger.h"
#include "runtime/libc/real.h"
#include "runtime/memory/footprint.h"
#include "runtime/threads/real_threads.h"
#include "runtime/timing/stopwatch.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const PageWatcher* volatile watcher;
static volatile char system_calls = SYSCALL_DISPATCH_FILTER_ALLOW; /* the kernel reads this at each of them */
static struct sigaction before[2];
static int64_t delivery_cost; /* of a fault, outside its handler */
static int64_t total_cost;
static int64_t watch_count;
static const char* lasting_obstacle;
static bool is_in_handler;

void page_watch_protect(void* start, size_t size)
{
  REAL(mprotect)(start, size, PROT_NONE); /* if the process is short of mappings, the pages are not watched */
}

void page_watch_release(void* start, size_t size)
{
  REAL(mprotect)(start, size, PROT_READ | PROT_WRITE);
}

bool page_watch_is_on(void)
{
  return watcher != NULL;
}

bool page_watch_pass_system_calls(bool pass)
{
  bool passed = system_calls == SYSCALL_DISPATCH_FILTER_ALLOW;
  system_calls = watcher && !pass ? SYSCALL_DISPATCH_FILTER_BLOCK : SYSCALL_DISPATCH_FILTER_ALLOW;
  return passed;
}

int64_t page_watch_cost(void)
{
  return total_cost;
}

double page_watch_mean_cost(void)
{
  return 1e-9 * (double)total_cost / (double)MAX(watch_count, 1);
}

static void charge(int64_t nanoseconds)
{
  stopwatch_discount(nanoseconds);
  total_cost += nanoseconds;
}

/* A signal's handler must not find pages protected and no watcher. One may have ended the watch just before. */
static void stop_watching(void)
{
  uint64_t all = UINT64_MAX, blocked;
  system_calls = SYSCALL_DISPATCH_FILTER_ALLOW;
  real_system_call(SYS_rt_sigprocmask, (long[6]){SIG_BLOCK, (long)&all, (long)&blocked, sizeof all});
  const PageWatcher* ending = watcher;
  watcher = NULL;
  if (ending) {
    ending->ended();
    sigaction(SIGSEGV, &before[0], NULL);
    sigaction(SIGSYS, &before[1], NULL);
  }
  real_system_call(SYS_rt_sigprocmask, (long[6]){SIG_SETMASK, (long)&blocked, 0, sizeof all});
}

void page_watch_end(void)
{
  if (LIKELY(!watcher))
    return;
  int64_t start = stopwatch_cpu_time();
  int error_number = errno;
  stop_watching();
  errno = error_number;
  if (!is_in_handler)
    charge(stopwatch_cpu_time() - start);
}

#ifdef __x86_64__
enum { SYSCALL_BYTES = 2, RESTORER_BYTES = 16 };

/* An allocator makes these two all the time. They read none of the program's memory, and unmap none that is watched. */
static bool make_if_harmless(long number, greg_t* registers)
{
  if (number != SYS_brk && (number != SYS_mmap || registers[REG_R10] & MAP_FIXED))
    return false;
  long result = syscall(number, registers[REG_RDI], registers[REG_RSI], registers[REG_RDX], registers[REG_R10],
                        registers[REG_R8], registers[REG_R9]);
  registers[REG_RAX] = result == -1 ? -errno : result;
  return true;
}

static void handle(int number, siginfo_t* details, void* context)
{
  system_calls = SYSCALL_DISPATCH_FILTER_ALLOW;
  int64_t start = stopwatch_cpu_time();
  int error_number = errno;
  is_in_handler = true;
  greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  if (number == SIGSEGV) {
    if (details->si_code != SEGV_ACCERR || !watcher->touched(details->si_addr, (void*)registers[REG_RIP]))
      page_watch_end();
  } else if (make_if_harmless(details->si_syscall, registers)) {
    start = stopwatch_cpu_time();
  } else {
    page_watch_end();
    registers[REG_RIP] -= SYSCALL_BYTES;
    registers[REG_RAX] = details->si_syscall;
  }
  is_in_handler = false;
  errno = error_number;
  charge(stopwatch_cpu_time() - start + delivery_cost);
  page_watch_pass_system_calls(false);
}

static void start_watching(const PageWatcher* new_watcher, void (*choose)(void))
{
  struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigfillset(&action.sa_mask);
  sigaction(SIGSEGV, &action, &before[0]);
  sigaction(SIGSYS, &action, &before[1]);
  watcher = new_watcher;
  choose();
  page_watch_pass_system_calls(false);
}

static _Alignas(FOOTPRINT_PAGE) volatile char trial_page[FOOTPRINT_PAGE];

static void protect_trial(void)
{
  page_watch_protect((void*)trial_page, sizeof trial_page);
}

static void release_trial(void)
{
  page_watch_release((void*)trial_page, sizeof trial_page);
}

static bool touch_trial(UNUSED char* address, UNUSED const void* instruction)
{
  release_trial();
  return true;
}

static int64_t measure_delivery(void)
{
  static const PageWatcher trial = {touch_trial, release_trial};
  int64_t least = INT64_MAX;
  for (int i = 0; i < 16; i++) {
    start_watching(&trial, protect_trial);
    int64_t in_handlers = total_cost, start = stopwatch_now();
    trial_page[0] = 1;
    int64_t cost = stopwatch_now() - start - (total_cost - in_handlers);
    least = MIN(least, cost);
    page_watch_end();
  }
  return least;
}

void __asan_init(void) __attribute__((weak));

/* A signal handler returns through a system call in libc, which has to pass. */
static const char* prepare(void)
{
  if (debugger_is_present())
    return "it runs under a debugger";
  if (__asan_init) /* instrumented code reads variables that may lie among the program's */
    return "it runs under a sanitizer";
  struct sigaction action;
  sigaction(SIGSYS, NULL, &action);
  sigaction(SIGSYS, &action, NULL);
  sigaction(SIGSYS, NULL, &action);
  if (prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, action.sa_restorer, RESTORER_BYTES, &system_calls) != 0)
    return "that needs Linux 5.11 or later";
  delivery_cost = measure_delivery();
  return NULL;
}
#else
static void start_watching(UNUSED const PageWatcher* new_watcher, UNUSED void (*choose)(void)) {}

static const char* prepare(void)
{
  return "that needs x86-64";
}
#endif

const char* page_watch_obstacle(void)
{
  static bool is_prepared;
  if (real_threads_exist())
    return "a library has started real threads";
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  if (sigismember(&blocked, SIGSEGV) || sigismember(&blocked, SIGSYS))
    return "it blocks SIGSEGV or SIGSYS";
  if (!is_prepared && !lasting_obstacle)
    lasting_obstacle = prepare();
  is_prepared = true;
  return lasting_obstacle;
}

void page_watch_rule_out(const char* obstacle)
{
  page_watch_end();
  lasting_obstacle = obstacle;
}

bool page_watch_begin(const PageWatcher* new_watcher, void (*choose)(void))
{
  int64_t start = stopwatch_cpu_time();
  if (watcher || page_watch_obstacle())
    return false;
  start_watching(new_watcher, choose);
  watch_count++;
  total_cost += stopwatch_cpu_time() - start;
  return true;
}

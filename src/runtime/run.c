#include "runtime/run.h"

#include "base/closed_streams.h"
#include "base/log.h"
#include "base/option.h"
#include "runtime/diagnosis/crash.h"
#include "runtime/diagnosis/watch.h"
#include "runtime/launch/command_line.h"
#include "runtime/launch/orders.h"
#include "runtime/launch/placement.h"
#include "runtime/launch/rank_variables.h"
#include "runtime/launch/settings.h"
#include "runtime/libc/open_files.h"
#include "runtime/libc/process_ids.h"
#include "runtime/libc/real.h"
#include "runtime/loader/layers.h"
#include "runtime/loader/objects.h"
#include "runtime/state.h"
#include "runtime/threads/kernel_wait.h"
#include "runtime/timing/tick.h"
#include "sim/kernel/thread_pointer.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FLUSH_SECONDS = 2 };

static CommandLine orders;
static int final_status;
static __thread bool is_run_thread __attribute__((tls_model("initial-exec")));
static bool has_begun;
static bool is_adopted;
static bool is_ending;
static double real_start;
static long earlier_faults_of_children; /* smpirun had some before it became the program */

bool run_owns_this_thread(void)
{
  return is_run_thread;
}

void run_own_this_thread(void)
{
  is_run_thread = true;
}

bool run_owns_this_process(void)
{
  return real_system_call(SYS_getpid, (long[6]){0}) == process_id_of_run();
}

bool run_is_quiet(void)
{
  return orders.quiet;
}

bool run_is_adopted(void)
{
  return is_adopted;
}

bool run_is_ordered(void)
{
  return getenv(WORD_VARIABLE "0") != NULL;
}

bool run_expects_late_mpi(void)
{
  return getenv(LATE_VARIABLE) && job_is_running_file(getenv(LATE_VARIABLE));
}

const char* run_platform_path(void)
{
  return orders.platform;
}

const char* run_hostfile_path(void)
{
  return orders.hostfile;
}

const char* run_replay_path(void)
{
  return orders.replay;
}

void run_begin_phase(int level)
{
  bench_settle();
  RUN_NOTIFY(phase_began, level);
}

double run_wall_seconds(void)
{
  return bench_real_clock() - real_start;
}

void run_fail_unless_failed(int status)
{
  final_status = final_status ? final_status : status;
}

static void finish(RunEnding ending)
{
  is_ending = true;
  bench_in_user_code = false;
  watch_end();
  for (int id = 0; id < rank_count(); id++)
    open_files_hand_back(rank_with_id(id));
  if (threads_have_started)
    streams_ignore_locks();
  if (rank_current && !is_adopted) {
    thread_set_needs_memory(true);
    streams_finish(rank_state(rank_current), false);
    for (int id = 0; ending != RUN_COMPLETED && id < rank_count(); id++)
      streams_finish(rank_state(rank_with_id(id)), false);
  }
  REAL(fflush)(NULL);
  libc_state_return_home();
  if (has_begun) {
    RUN_NOTIFY(run_ending, ending);
    RUN_NOTIFY(run_ended, ending);
  }
  REAL(fflush)(NULL);
}

static void leave_process(UNUSED int signal_number)
{
  REAL(_exit)(final_status);
}

/* Each rank's libgfortran buffers its own files. A rank that stopped inside an I/O statement never unlocks its unit, so
 * an alarm ends the process if a flush hangs. */
static void flush_fortran_units(void)
{
  void (*flush_all)(int* unit) = (void (*)(int*))dlsym(RTLD_DEFAULT, "_gfortran_flush_i4");
  if (!objects_is_private((void*)flush_all))
    return;
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = leave_process}, NULL);
  for (int id = 0; id < rank_count(); id++) {
    alarm(FLUSH_SECONDS);
    thread_switch_to(&rank_state(rank_with_id(id))->main);
    flush_all(NULL);
  }
}

static long faults_of_children(void)
{
  struct rusage usage;
  REAL(getrusage)(RUSAGE_CHILDREN, &usage);
  return usage.ru_minflt;
}

/* For a program that was expected to open MPI, and has not. */
static void report_absence_of_mpi(void)
{
  if (faults_of_children() == earlier_faults_of_children) {
    log_warning("no rank loaded MPI");
    return;
  }
  log_error("no rank loaded MPI, and the programs that they started were not simulated; give smpirun the MPI program, "
            "or a script with a #! line that starts it");
  final_status = final_status ? final_status : EXIT_FAILURE;
}

/* Does not use libc's exit, which would run the destructors of whichever rank is in place once more. */
void run_end(RunEnding ending, int status)
{
  final_status = status;
  if (is_run_thread)
    thread_pointer_set(NULL);
  if (!is_ending) {
    finish(ending);
    final_status = status || !watch_signal_status() ? final_status : watch_signal_status();
    if (ending == RUN_COMPLETED && !layers_have_chosen())
      report_absence_of_mpi();
    if (ending != RUN_COMPLETED && rank_current)
      flush_fortran_units();
  }
  leave_process(0);
  __builtin_unreachable();
}

static void fail(int status)
{
  run_end(RUN_FAILED, status);
}

static void end_if_deadlocked(void)
{
  if (kernel_waits_retry())
    return;
  RUN_NOTIFY(run_stalled);
  run_end(RUN_DEADLOCKED, ranks_exit_status() ? ranks_exit_status() : EXIT_FAILURE);
}

static const SimHooks hooks = {.switch_to = thread_resume, .prefetch = thread_prefetch, .idle = end_if_deadlocked};

/* A child that a rank forks is an ordinary process. */
static void leave_run(void)
{
  bench_in_user_code = false;
  if (rank_current)
    open_files_hand_back(rank_current);
  is_run_thread = false;
  is_ending = true;
  crash_stop_catching();
}

/* Leaves the environment as the user had it, so that the program's children are not simulated. */
static void take_orders(void)
{
  static VECTOR(char*) words;
  for (bool more = true; more;) {
    char* name = text_format(WORD_VARIABLE "%zu", words.count);
    more = getenv(name) != NULL;
    VECTOR_PUSH(&words, more ? text_copy(getenv(name)) : NULL);
    unsetenv(name);
    free(name);
  }
  const char* supervisor = getenv(SUPERVISOR_VARIABLE);
  pid_t waiting = supervisor ? (pid_t)strtol(supervisor, NULL, 10) : 0;
  if (waiting > 0)
    kill(waiting, SIGURG);
  orders_restore_variable(SAVED_PREFIX "LD_PRELOAD");
  orders_restore_variable(SAVED_PREFIX "LD_AUDIT");
  unsetenv(SUPERVISOR_VARIABLE);
  unsetenv(PREFIX_VARIABLE);
  unsetenv(LATE_VARIABLE);
  rank_variables_unset();
  char* problem = command_line_parse(words.items, &orders);
  if (problem)
    log_fatal("%s", problem);
}

/* All ranks draw on the descriptors of one process. */
static void raise_file_limit(void)
{
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

/* Returns the number of ranks to start. */
static int begin(void)
{
  bench_note_start();
  real_start = bench_real_clock();
  is_run_thread = true;
  closed_streams_reserve();
  process_ids_prepare();
  log_set_ending(fail);
  options_reset();
  VECTOR_EACH (Assignment, setting, &orders.settings)
    settings_take_from_user(setting->name, setting->value);
  VECTOR_EACH (const char*, setting, &orders.logging)
    sim_configure_log(*setting);
  RUN_NOTIFY(run_ordered, &orders.ranks);
  int slots = placement_read(orders.hostfile);
  sim_platform_load(orders.platform, MAX(orders.ranks ? orders.ranks : slots, 1), settings_take_from_platform);
  if (orders.platform)
    sim_platform_check_properties(orders.platform);
  placement_resolve(orders.mapping);
  int ranks = orders.ranks ? orders.ranks : job_universe_size();
  placement_order(orders.rank_order, ranks);
  placement_report(ranks, orders.map);
  bench_prepare();
  libc_state_prepare();
  pthread_atfork(NULL, NULL, leave_run);
  RUN_NOTIFY(run_began);
  has_begun = true;
  return ranks;
}

/* Catches the calls of exit that libc makes itself, as in err and error, which bypass the interposed exit. */
static void catch_exit(int status, UNUSED void* argument)
{
  if (is_ending)
    return;
  if (!bench_in_user_code || !is_run_thread)
    run_end(RUN_FAILED, status);
  REAL(on_exit)(catch_exit, NULL);
  rank_exit(status);
}

void run_main(MainFunction entry, int argc, char** argv)
{
  take_orders();
  earlier_faults_of_children = faults_of_children();
  raise_file_limit();
  int ranks = begin();
  if (orders.directory && chdir(orders.directory) != 0)
    log_fatal("cannot enter %s, the folder of -wdir: %m", orders.directory);
  job_start_first(entry, ranks, argc, argv);
  REAL(on_exit)(catch_exit, NULL);
  crash_start_catching();
  watch_start();
  tick_start();
  sim_run(&hooks);
}

void run_adopt_caller(void)
{
  if (run_is_ordered())
    log_fatal("this program would be one rank: it was started without the LD_PRELOAD or LD_AUDIT that smpirun set, or "
              "it links libc ahead of MPI; name it to smpirun directly");
  is_adopted = true;
  orders = (CommandLine){.ranks = 1, .quiet = true};
  begin();
  job_adopt_caller(&hooks);
}

/* The loader calls this after the program's own exit handlers and destructors, which may still use MPI. */
__attribute__((destructor)) static void end_adopted_run(void)
{
  if (!is_adopted || is_ending)
    return;
  bench_in_user_code = false;
  rank_current->ended = true;
  RUN_NOTIFY(rank_ended, rank_current, 0);
  finish(RUN_COMPLETED);
}

#include "runtime/diagnosis/watch.h"

#include "base/log.h"
#include "base/option.h"
#include "runtime/libc/real.h"
#include "runtime/state.h"

#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

OPTION(time_limit, .name = "orrery/time-limit", .type = OPTION_REAL, .unit = UNIT_SECONDS, .preset = "0",
       .help = "Stop the run at this simulated time, as -time-limit does; 0 sets no limit.");

enum {
  TIMED_OUT_STATUS = 124, /* as timeout(1) has it */
  SIGNAL_STATUS = 128,    /* plus the signal, as shells have it */
  GRACE_MICROSECONDS = 300000,
  FIRST_REPORT_SECONDS = 5,
  LONGEST_SILENCE_SECONDS = 60
};

volatile sig_atomic_t watch_wants_turn;

static volatile sig_atomic_t stop_signal, has_ended;
static time_t next_report;
static time_t silence = FIRST_REPORT_SECONDS;

static void reach_limit(void)
{
  log_error("the run reached its time limit of %s", units_format(time_limit.real, UNIT_SECONDS).text);
  run_end(RUN_STOPPED, TIMED_OUT_STATUS);
}

static void stop(UNUSED int number)
{
  bench_in_user_code = false;
  alarm(0);
  log_error("stopped by SIG%s after %s of simulated time", sigabbrev_np(stop_signal),
            units_format(sim_now, UNIT_SECONDS).text);
  run_end(RUN_STOPPED, watch_signal_status());
}

/* The run ends at the next MPI call, where nothing is half done; or from the alarm, if no call comes soon. */
static void ask_to_stop(int number)
{
  if (stop_signal)
    return;
  stop_signal = number;
  if (has_ended && (number == SIGPIPE || number == SIGXFSZ))
    return;
  watch_wants_turn = true;
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = stop, .sa_flags = SA_ONSTACK}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = GRACE_MICROSECONDS}, NULL);
}

static time_t coarse_seconds(void)
{
  struct timespec now;
  REAL(clock_gettime)(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec;
}

/* Prints whole lines at growing intervals. A line that is rewritten in place would garble the program's output on the
 * same terminal. */
static void report_progress(void)
{
  if (coarse_seconds() < next_report)
    return;
  log_note("%s simulated after %.0f s", units_format(sim_now, UNIT_SECONDS).text, run_wall_seconds());
  silence = MIN(2 * silence, LONGEST_SILENCE_SECONDS);
  next_report = coarse_seconds() + silence;
}

COLD void watch_take_turn(void)
{
  if (stop_signal)
    stop(stop_signal);
  report_progress();
}

void watch_end(void)
{
  has_ended = true;
  if (stop_signal)
    alarm(0);
}

int watch_signal_status(void)
{
  return stop_signal ? SIGNAL_STATUS + stop_signal : 0;
}

void watch_start(void)
{
  static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, SIGPIPE};
  for (size_t i = 0; i < COUNT_OF(signals); i++) {
    struct sigaction before;
    sigaction(signals[i], NULL, &before);
    if (before.sa_handler == SIG_DFL)
      sigaction(signals[i], &(struct sigaction){.sa_handler = ask_to_stop, .sa_flags = SA_ONSTACK | SA_RESTART}, NULL);
  }
  if (time_limit.real > 0)
    sim_set_horizon(time_limit.real, reach_limit);
  next_report = coarse_seconds() + silence;
  watch_wants_turn = !run_is_quiet() && isatty(STDERR_FILENO);
}

#include "recording/pmpi/tight_loop.h"

#include "base/macros.h"

enum { STREAK = 12, UNTIMED_POLLS = 127, SAMPLES_IN_MEAN = 8 };

/* With the recorder's own 100 ns or so. */
static const double longest_period = 400;
/* A poll that succeeds may have copied a message. Beyond this, the program is likelier to have computed before it. */
static const double longest_copy = 200e3;
static const double doubtful_share = 0.02;

bool tight_loop_is_on(const TightLoop* loop)
{
  return loop->streak == STREAK;
}

static void stop(TightLoop* loop)
{
  loop->streak = loop->allowed = 0;
}

void tight_loop_note_call(TightLoop* loop, bool has_missed, const void* site, double period, double run_time)
{
  if (!has_missed || period > longest_period || loop->doubt > doubtful_share * run_time) {
    stop(loop);
    return;
  }
  if (!tight_loop_includes(loop, site)) {
    loop->sites[1] = loop->sites[0];
    loop->sites[0] = site;
    loop->period = loop->inside = 0;
    stop(loop);
  }
  loop->streak = MIN(loop->streak + 1, STREAK);
}

static void add_sample(double* mean, double sample)
{
  *mean = *mean > 0 ? *mean + (MIN(sample, 2 * *mean) - *mean) / SAMPLES_IN_MEAN : MIN(sample, longest_period);
}

double tight_loop_take_work(TightLoop* loop, double elapsed, LoopEnding ending)
{
  int polls = loop->untimed + (ending == LOOP_SUCCEEDED);
  double work = polls ? MAX(elapsed - polls * loop->inside, 0) : elapsed;
  if (polls && ending == LOOP_GOES_ON)
    add_sample(&loop->period, elapsed / polls);
  double usual = polls * loop->period, excess = polls && ending != LOOP_IS_LEFT ? elapsed - usual : 0;
  bool is_doubtful = excess > usual + 2 * longest_period;
  loop->doubt += is_doubtful ? excess : 0;
  loop->untimed = 0;
  if (is_doubtful || ending != LOOP_GOES_ON)
    stop(loop);
  return ending == LOOP_SUCCEEDED && excess > 0 && excess < longest_copy ? MAX(work - excess, 0) : work;
}

void tight_loop_note_miss(TightLoop* loop, double inside)
{
  add_sample(&loop->inside, MAX(inside, 1));
  loop->allowed = tight_loop_is_on(loop) ? UNTIMED_POLLS : 0;
}

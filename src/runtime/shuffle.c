#include "runtime/shuffle.h"

#include "base/log.h"
#include "base/option.h"
#include "runtime/run.h"

#include <math.h>

OPTION(seed, .name = "orrery/shuffle", .type = OPTION_INTEGER, .keyword = "no", .preset = "no",
       .help = "The seed of smpirun -shuffle, which takes other legal orders of matches, lock grants and completions.");
OPTION(longest_delay, .name = "orrery/shuffle/delay", .type = OPTION_REAL, .unit = UNIT_SECONDS, .preset = "10ms",
       .help = "The longest of the random delays of -shuffle. Calls that are further apart keep their order.");

bool shuffle_is_on;
static uint64_t state;

/* SplitMix64. */
static uint64_t draw(void)
{
  uint64_t mixed = state += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
  return mixed ^ mixed >> 31;
}

int shuffle_choose(int count)
{
  return (int)(draw() % (uint64_t)count);
}

/* Spread evenly over orders of magnitude, since it is not known how close the calls are that race. */
double shuffle_delay(void)
{
  enum { HALVINGS = 12 };
  double share = (double)(draw() >> 11) * 0x1p-53;
  return shuffle_choose(4) == 0 ? 0 : longest_delay.real * exp2(-HALVINGS * share);
}

NOINLINE void shuffle_sleep(void)
{
  double delay = shuffle_delay();
  if (delay > 0)
    wait_sleep(delay);
}

static void run_began(void)
{
  shuffle_is_on = !seed.is_keyword;
  state = (uint64_t)seed.integer;
  if (shuffle_is_on && !run_is_quiet())
    log_note("shuffling with seed %lld: the times of this run include random delays", (long long)seed.integer);
}

RUN_OBSERVER(shuffling, .run_began = run_began);

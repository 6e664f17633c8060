/* The speed of the core that runs this, in flops. The recorder under a real MPI uses it too. */
#pragma once

#include "base/macros.h"

#include <stdint.h>

typedef double Pair __attribute__((vector_size(16)));

/* Independent multiplications and additions of pairs of doubles, which is what compilers make of a loop unless they are
 * told the processor. The quickest of many short runs is the one that nothing disturbed. */
static NOINLINE double core_speed_measure(int64_t (*nanoseconds)(void))
{
  enum { CHAINS = 12, TURNS = 2000, RUNS = 400, FLOPS = 4 * CHAINS * TURNS };
  static volatile double factor = 0.5, result;
  Pair values[CHAINS], half = {factor, factor};
  for (int i = 0; i < CHAINS; i++)
    values[i] = half * (double)i;
  int64_t least = INT64_MAX;
  for (int run = 0; run < RUNS; run++) {
    int64_t start = nanoseconds();
    for (int turn = 0; turn < TURNS; turn++) {
#pragma GCC unroll 12
      for (int i = 0; i < CHAINS; i++)
        values[i] = values[i] * half + half;
    }
    int64_t elapsed = nanoseconds() - start;
    least = MIN(least, elapsed);
  }
  for (int i = 0; i < CHAINS; i++)
    result += values[i][0] + values[i][1];
  return FLOPS / (1e-9 * (double)least);
}

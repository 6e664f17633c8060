#include "sim/network/expectation.h"

#include "base/memory.h"

#include <limits.h>

static Expectation* expectations; /* by receiver */
static int count;

static COLD void make_room_for(int receiver)
{
  free(expectations);
  for (count = MAX(count, 1); count <= receiver;)
    count *= 2;
  expectations = memory_huge(count * sizeof *expectations);
}

Expectation* expectation_of(int receiver)
{
  if (UNLIKELY(receiver >= count))
    make_room_for(receiver);
  return &expectations[receiver];
}

void expectation_prefetch(int receiver)
{
  if (receiver < count)
    __builtin_prefetch(&expectations[receiver]);
}

static void prefetch_place(ExpectedPlace place, int most_lines)
{
  prefetch_lines((const void*)place, MIN((int)(place % 64), most_lines));
}

void expectation_prefetch_places(int receiver)
{
  if (receiver >= count || !expectations[receiver].places[0])
    return;
  if (expectations[receiver].partner)
    expectation_prefetch(expectations[receiver].partner - 1);
  for (int i = 0; i < EXPECTED_PLACES; i++)
    prefetch_place(expectations[receiver].places[i], INT_MAX);
}

void expectation_prefetch_partner(int receiver)
{
  int partner = receiver < count ? expectations[receiver].partner - 1 : -1;
  if (partner < 0 || partner >= count)
    return;
  expectations[receiver].partner = 0;
  for (int i = 0; i < PLACES_FOR_SENDERS; i++)
    prefetch_place(expectations[partner].places[i], 2);
}

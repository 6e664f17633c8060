#include "sim/network/expectation.h"

#include "base/memory.h"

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
    prefetch_lines(&expectations[receiver], 2);
}

void expectation_prefetch_places(int receiver)
{
  if (receiver >= count || !expectations[receiver].places[0])
    return;
  for (int i = 0; i < EXPECTED_PLACES; i++)
    prefetch_lines(expectations[receiver].places[i], 2);
}

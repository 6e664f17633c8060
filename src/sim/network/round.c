#include "sim/network/round.h"

#include "base/map.h"
#include "base/pool.h"

#include <assert.h>
#include <string.h>

enum {
  FETCHED_AHEAD = 8,
  /* All rates are forgotten when they are more than the routes that are cached, and than so many of the largest round.
   */
  LARGEST_ROUNDS_KEPT = 4,
  OVERHEAD_OF_A_ROUND = 8 /* in rates */
};

typedef struct Solution {
  double* rates; /* behind the routes */
  const Route* routes[];
} Solution;

static Pool rounds = POOL_OF(Round);
static Map solutions; /* by the hash of the routes, and their number */
static size_t rates_kept, largest_round;

Round* round_new(void)
{
  Round* round = pool_take(&rounds);
  round->transfers = &round->only;
  round->count = 0;
  round->room = 1;
  round->rates = NULL;
  return round;
}

static void free_transfers(Round* round)
{
  if (round->transfers != &round->only)
    block_give(round->transfers, round->room * sizeof(RoutedTransfer));
}

static void round_free(Round* round)
{
  free_transfers(round);
  pool_give(&rounds, round);
}

NOINLINE void round_grow(Round* round)
{
  uint32_t room = 4 * round->room;
  RoutedTransfer* transfers = block_take(room * sizeof *transfers);
  memcpy(transfers, round->transfers, round->count * sizeof *transfers);
  free_transfers(round);
  round->transfers = transfers;
  round->room = room;
}

NOINLINE Round* round_merge(Round* round, Round* later)
{
  assert(!round->rates && !later->rates);
  for (uint32_t i = 0; i < later->count; i++)
    round_add(round, later->transfers[i]);
  round_free(later);
  return round;
}

/* A counting sort, with at most four buckets for each transfer. */
static void sort_within(Round* round, int lowest, int highest)
{
  const RoutedTransfer *first = round->transfers, *end = first + round->count;
  int shift = 0;
  while ((size_t)(highest - lowest) >> shift >= 4 * (size_t)round->count)
    shift++;
  size_t buckets = ((size_t)(highest - lowest) >> shift) + 1, bytes = (buckets + 1) * sizeof(uint32_t);
  uint32_t* starts = memset(block_take(bytes), 0, bytes);
  for (const RoutedTransfer* transfer = first; transfer < end; transfer++)
    starts[((transfer->receiver - lowest) >> shift) + 1]++;
  for (size_t i = 1; i < buckets; i++)
    starts[i] += starts[i - 1];
  RoutedTransfer* sorted = block_take(round->room * sizeof *sorted);
  for (const RoutedTransfer* transfer = first; transfer < end; transfer++)
    sorted[starts[(transfer->receiver - lowest) >> shift]++] = *transfer;
  free_transfers(round);
  round->transfers = sorted;
  block_give(starts, bytes);
}

NOINLINE void round_sort(Round* round)
{
  int lowest = round->transfers->receiver, highest = lowest;
  bool is_sorted = true;
  for (uint32_t i = 1; i < round->count; i++) {
    int receiver = round->transfers[i].receiver;
    is_sorted &= receiver >= highest;
    lowest = MIN(lowest, receiver);
    highest = MAX(highest, receiver);
  }
  if (!is_sorted)
    sort_within(round, lowest, highest);
}

static uint64_t hash_of_routes(const Round* round)
{
  uint64_t hash = 0;
  for (uint32_t i = 0; i < round->count; i++)
    hash = (hash << 7 | hash >> 57) * 5 + (uintptr_t)round->transfers[i].route;
  return hash;
}

static const double* known_rates(const Round* round)
{
  if (round->count == 1)
    return &round->transfers->route->lone_rate;
  const Solution* solution = map_get(&solutions, hash_of_routes(round), round->count);
  for (uint32_t i = 0; solution && i < round->count; i++)
    if (solution->routes[i] != round->transfers[i].route)
      return NULL;
  return solution ? solution->rates : NULL;
}

bool round_drain_alone(Round* round)
{
  assert(round->count > 0 && !round->rates && !flows_exist());
  const double* rates = round->rates = known_rates(round);
  if (!rates)
    return false;
  double shortest = round->transfers->volume / *rates, longest = shortest;
  for (uint32_t i = 1; i < round->count; i++) {
    double seconds = round->transfers[i].volume / rates[i];
    shortest = MIN(shortest, seconds);
    longest = MAX(longest, seconds);
  }
  round->began = sim_now;
  round->first_end = sim_now + shortest;
  round->last_end = sim_now + longest;
  return true;
}

static RoutedTransfer rest_of(const Round* round, uint32_t place)
{
  RoutedTransfer rest = round->transfers[place];
  if (round->rates && sim_now > round->began)
    rest.volume = MAX(0, rest.volume - round->rates[place] * (sim_now - round->began));
  return rest;
}

void round_arrive(Round* round, double date)
{
  assert(round->rates && round->first_end <= date);
  RoutedTransfer* transfers = round->transfers;
  uint32_t count = round->count, kept = 0;
  bool all_end = round->last_end <= date;
  for (uint32_t i = 0; i < count; i++) {
    if (i + FETCHED_AHEAD < count)
      transfer_prefetch(transfers[i + FETCHED_AHEAD].transfer);
    if (all_end || round->began + transfers[i].volume / round->rates[i] <= date)
      transfers[i].transfer.arrived(transfers[i].transfer.data);
    else
      transfers[kept++] = rest_of(round, i);
  }
  round->count = kept;
  round->rates = NULL;
}

/* Routes are fetched ahead of their channels. */
static FLATTENED void add_flows(const Round* round)
{
  for (uint32_t i = 0; i < round->count; i++) {
    if (i + FETCHED_AHEAD < round->count) {
      prefetch_lines(round->transfers[i + FETCHED_AHEAD].route, 2);
      route_prefetch_channels(round->transfers[i + FETCHED_AHEAD / 2].route);
    }
    flow_add(rest_of(round, i));
  }
}

NOINLINE void round_to_flows(Round* round)
{
  add_flows(round);
  round_free(round);
}

COLD void rounds_forget(void)
{
  map_clear(&solutions, free);
  rates_kept = 0;
}

static void keep_rates(const Round* round)
{
  largest_round = MAX(largest_round, round->count);
  if (rates_kept > MAX(routes_cached_at_least(), LARGEST_ROUNDS_KEPT * largest_round))
    rounds_forget();
  Solution* solution = memory_allocate(sizeof *solution + round->count * (sizeof(Route*) + sizeof(double)));
  solution->rates = (double*)(solution->routes + round->count);
  for (uint32_t i = 0; i < round->count; i++) {
    solution->routes[i] = round->transfers[i].route;
    solution->rates[i] = flow_rate(round->transfers[i].route->draining);
  }
  uint64_t hash = hash_of_routes(round);
  free(map_remove(&solutions, hash, round->count));
  map_put(&solutions, hash, round->count, solution);
  rates_kept += round->count + OVERHEAD_OF_A_ROUND;
}

NOINLINE void round_solve(Round* round)
{
  assert(!flows_exist());
  add_flows(round);
  flows_next_date();
  keep_rates(round);
  round_free(round);
}

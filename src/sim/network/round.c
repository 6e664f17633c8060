#include "sim/network/round.h"

#include "base/map.h"
#include "sim/network/flow.h"

#include <assert.h>

enum {
  FETCHED_AHEAD = 8,
  LARGEST_ROUNDS_KEPT = 4, /* the rates of so many fit, or else as many rates as routes do */
  OVERHEAD_OF_A_ROUND = 8  /* in rates */
};

typedef struct Solution {
  double* rates; /* behind the routes */
  const Route* routes[];
} Solution;

static Map solutions; /* by the hash of the routes, and their number */
static size_t rates_kept, largest_round;

static struct {
  TransferBatch* round; /* or NULL */
  const double* rates;
  double began; /* the date that the volumes are of */
  double first_end;
  double last_end;
} alone = {.first_end = INFINITY};

static uint64_t hash_of_routes(const TransferBatch* round)
{
  uint64_t hash = 0;
  for (uint32_t i = 0; i < round->count; i++)
    hash = (hash << 7 | hash >> 57) * 5 + (uintptr_t)round->transfers[i].route;
  return hash;
}

static NOINLINE const double* kept_rates(const TransferBatch* round)
{
  const Solution* solution = map_get(&solutions, hash_of_routes(round), round->count);
  for (uint32_t i = 0; solution && i < round->count; i++)
    if (solution->routes[i] != round->transfers[i].route)
      return NULL;
  return solution ? solution->rates : NULL;
}

static void forget_rates(void)
{
  map_clear(&solutions, free);
  rates_kept = 0;
}

/* Its flows are the only ones. */
static NOINLINE void keep_rates(const TransferBatch* round)
{
  flows_next_date();
  largest_round = MAX(largest_round, round->count);
  if (rates_kept > MAX(routes_cached_at_least(), LARGEST_ROUNDS_KEPT * largest_round))
    forget_rates();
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

/* Routes are fetched ahead of their channels. */
static FLATTENED void add_flows(const TransferBatch* round)
{
  for (uint32_t i = 0; i < round->count; i++) {
    if (i + FETCHED_AHEAD < round->count && round->transfers[i + 1].route != round->transfers[i].route) {
      prefetch_lines(round->transfers[i + FETCHED_AHEAD].route, 2);
      route_prefetch_channels(round->transfers[i + FETCHED_AHEAD / 2].route);
    }
    flow_add(&round->transfers[i]);
  }
}

static void drain_alone(TransferBatch* round, const double* rates)
{
  double shortest = round->transfers->volume / *rates, longest = shortest;
  for (uint32_t i = 1; i < round->count; i++) {
    double seconds = round->transfers[i].volume / rates[i];
    shortest = MIN(shortest, seconds);
    longest = MAX(longest, seconds);
  }
  alone.round = round;
  alone.rates = rates;
  alone.began = sim_now;
  alone.first_end = sim_now + shortest;
  alone.last_end = sim_now + longest;
}

static TransferBatch* take_alone(void)
{
  TransferBatch* round = alone.round;
  alone.round = NULL;
  alone.first_end = INFINITY;
  return round;
}

static NOINLINE void make_flows_of_alone(void)
{
  TransferBatch* round = take_alone();
  for (uint32_t i = 0; i < round->count; i++)
    transfer_drain(&round->transfers[i], alone.rates[i], sim_now - alone.began);
  add_flows(round);
  batch_free(round);
}

void round_start(TransferBatch* round)
{
  assert(round->count > 0);
  batch_sort(round);
  if (alone.round)
    make_flows_of_alone();
  bool is_alone = !flows_exist();
  const double* rates = !is_alone ? NULL : round->count == 1 ? &round->transfers->route->lone_rate : kept_rates(round);
  if (rates) {
    drain_alone(round, rates);
    return;
  }
  add_flows(round);
  if (is_alone)
    keep_rates(round);
  batch_free(round);
}

double round_next_date(void)
{
  return alone.first_end;
}

/* A round that loses only a few transfers at a time would cost its square, so those that are left then become flows. */
static NOINLINE TransferBatch* fire_part(TransferBatch* round, double date)
{
  TransferBatch* rest = batch_new();
  uint32_t ended = 0;
  for (uint32_t i = 0; i < round->count; i++) {
    Transfer* transfer = &round->transfers[i];
    if (alone.began + transfer->volume / alone.rates[i] <= date) {
      round->transfers[ended++] = *transfer;
    } else {
      transfer_drain(transfer, alone.rates[i], sim_now - alone.began);
      *batch_add(rest) = *transfer;
    }
  }
  assert(ended > 0 && rest->count > 0);
  round->count = ended;
  batch_arrive(round);
  if (rest->count <= 3 * (size_t)ended)
    return rest;
  add_flows(rest);
  batch_free(rest);
  return NULL;
}

TransferBatch* round_fire(double date)
{
  assert(alone.first_end <= date);
  TransferBatch* round = take_alone();
  if (alone.last_end > date)
    return fire_part(round, date);
  batch_arrive(round);
  return NULL;
}

COLD void rounds_forget(void)
{
  if (alone.round)
    make_flows_of_alone();
  forget_rates();
}

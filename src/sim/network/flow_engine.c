/* Transfers wait out their latency in rounds. A round that finds the network idle, and whose rates are known, drains
 * without the solver until another one starts. All others become flows. */
#include "sim/network/flow_engine.h"

#include "sim/network/model.h"
#include "sim/network/round.h"

/* A transfer that has been asked for. A few wait, within their instant, while their routes come from memory. */
typedef struct Departure {
  SimHost* from;
  SimHost* to;
  double bytes;
  double head_start;
  Transfer transfer;
  int receiver;
} Departure;

static Departure departures[16];
static size_t departure_count;
static Agenda waiting;  /* rounds, by the end of their latency */
static Round* starting; /* at this instant; or NULL */
static Round* alone;    /* drains while there is no flow; or NULL */

static Round* round_at(double date)
{
  AgendaBatch* batch = agenda_batch(&waiting, date);
  if (list_is_empty(&batch->entries))
    agenda_add(&waiting, &round_new()->start, date);
  return LIST_ITEM(batch->entries.first, Round, start.link);
}

static FLATTENED void depart(void)
{
  for (const Departure* departure = departures; departure < departures + departure_count; departure++) {
    RouteSlot* slot = route_find(departure->from, departure->to);
    Factors factors = model_factors(departure->bytes);
    double date = sim_now + MAX(slot->latency * factors.latency - departure->head_start, 0);
    slot->needed_until = MAX(slot->needed_until, date);
    if (date == sim_now && !starting)
      starting = round_new();
    round_add(
        date == sim_now ? starting : round_at(date),
        (RoutedTransfer){slot->route, departure->bytes / factors.bandwidth, departure->transfer, departure->receiver});
  }
  departure_count = 0;
}

void flow_engine_start(const SimTransfer* transfer, SimCallback arrived, void* data)
{
  route_prefetch(transfer->from, transfer->to);
  departures[departure_count] = (Departure){transfer->from,       transfer->to,    transfer->bytes,
                                            transfer->head_start, {arrived, data}, transfer->receiver};
  if (++departure_count == COUNT_OF(departures))
    depart();
}

static void make_flows_of_alone(void)
{
  if (alone)
    round_to_flows(alone);
  alone = NULL;
}

static void start_draining(Round* round)
{
  if (round->count >= ROUND_LEAST_SORTED)
    round_sort(round);
  make_flows_of_alone();
  if (flows_exist())
    round_to_flows(round);
  else if (round_drain_alone(round))
    alone = round;
  else
    round_solve(round);
}

double flow_engine_next_date(void)
{
  if (departure_count > 0)
    depart();
  if (starting)
    start_draining(starting);
  starting = NULL;
  if (UNLIKELY(routes_are_too_many)) {
    make_flows_of_alone();
    rounds_forget();
    routes_drop_unused();
  }
  double arrival = alone ? alone->first_end : flows_next_date();
  return MIN(agenda_first_key(&waiting), arrival);
}

static void start_now(Round* round)
{
  starting = starting ? round_merge(starting, round) : round;
}

/* A round that loses few transfers at a time would cost its square. */
static void arrive_alone(double date)
{
  Round* round = alone;
  uint32_t count = round->count;
  alone = NULL;
  round_arrive(round, date);
  if (round->count > 0 && round->count <= count - count / 4)
    start_now(round);
  else
    round_to_flows(round);
}

bool flow_engine_fire(void)
{
  double date = sim_now + network_model.precision;
  bool arrives = alone && alone->first_end <= date;
  if (arrives)
    arrive_alone(date);
  else if (!alone)
    arrives = flows_fire(date);
  for (AgendaEntry* start; (start = agenda_pop(&waiting, date));)
    start_now(CONTAINER_OF(start, Round, start));
  return arrives;
}

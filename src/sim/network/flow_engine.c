/* Transfers wait out their latency in batches, each of which then starts as a round. */
#include "sim/network/flow_engine.h"

#include "sim/network/flow.h"
#include "sim/network/model.h"
#include "sim/network/round.h"

/* A transfer that has been asked for. A few wait, within their instant, while their routes come from memory. */
typedef struct Departure {
  SimHost* from;
  SimHost* to;
  double bytes;
  double head_start;
  SimCallback arrived;
  void* data;
  int receiver;
} Departure;

static Departure departures[16];
static size_t departure_count;
static Agenda waiting;          /* batches, by the end of their latency */
static TransferBatch* starting; /* at this instant; or NULL */

static FLATTENED void depart(void)
{
  for (const Departure* departure = departures; departure < departures + departure_count; departure++) {
    RouteSlot* slot = route_find(departure->from, departure->to);
    Factors factors = model_factors(departure->bytes);
    double date = sim_now + MAX(slot->latency * factors.latency - departure->head_start, 0);
    slot->needed_until = MAX(slot->needed_until, date);
    if (UNLIKELY(date == sim_now) && !starting)
      starting = batch_new();
    *batch_add(date == sim_now ? starting : batch_at(&waiting, date)) = (Transfer){
        departure->arrived, departure->data, slot->route, departure->bytes / factors.bandwidth, departure->receiver};
  }
  departure_count = 0;
}

void flow_engine_start(const SimTransfer* transfer, SimCallback arrived, void* data)
{
  route_prefetch(transfer->from, transfer->to);
  departures[departure_count] = (Departure){transfer->from, transfer->to, transfer->bytes,   transfer->head_start,
                                            arrived,        data,         transfer->receiver};
  if (++departure_count == COUNT_OF(departures))
    depart();
}

double flow_engine_next_date(void)
{
  if (departure_count > 0)
    depart();
  if (starting)
    round_start(starting);
  starting = NULL;
  if (UNLIKELY(routes_are_too_many)) {
    rounds_forget();
    routes_drop_unused();
  }
  double arrival = flows_exist() ? flows_next_date() : round_next_date();
  return MIN(agenda_first_key(&waiting), arrival);
}

bool flow_engine_fire(void)
{
  double date = sim_now + network_model.precision;
  bool arrives = round_next_date() <= date;
  TransferBatch* rest = arrives ? round_fire(date) : NULL;
  if (rest)
    starting = batch_merge(starting, rest);
  if (!arrives && flows_exist())
    arrives = flows_fire(date);
  for (TransferBatch* batch; (batch = batch_pop(&waiting, date));)
    starting = batch_merge(starting, batch);
  return arrives;
}

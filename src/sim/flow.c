#include "sim/flow.h"

#include "base/pool.h"
#include "sim/model.h"

typedef struct Flow {
  AgendaEntry event; /* the end of its latency, then its arrival */
  Demand demand;
  double volume; /* what is left at `updated`, in bytes divided by the bandwidth factor */
  double rate;   /* 0 until it starts to drain */
  double updated;
  SimCallback arrived;
  void* data;
  Hop hops[];
} Flow;

static Agenda events;
static VECTOR(Pool) pools; /* by the number of hops */
static bool unsolved;

static Pool* pool_for(uint32_t hop_count)
{
  while (UNLIKELY(pools.count <= hop_count))
    VECTOR_PUSH(&pools, (Pool){.item_size = sizeof(Flow) + pools.count * sizeof(Hop)});
  return &pools.items[hop_count];
}

static void start_draining(Flow* flow)
{
  fairness_add(&flow->demand);
  unsolved = true;
}

void flow_start(const Route* route, double bytes, SimCallback arrived, void* data)
{
  Factors factors = model_factors(bytes);
  double latency = route->latency * factors.latency;
  Flow* flow = pool_take(pool_for(route->hop_count));
  flow->demand.weight = route->weight;
  flow->demand.ceiling = route->ceiling;
  flow->demand.hops = flow->hops;
  flow->demand.hop_count = route->hop_count;
  for (uint32_t i = 0; i < route->hop_count; i++)
    flow->hops[i] = route->hops[i];
  flow->volume = bytes / factors.bandwidth;
  flow->rate = flow->updated = 0;
  flow->arrived = arrived;
  flow->data = data;
  flow->event.batch = NULL;
  if (latency > 0)
    agenda_add(&events, &flow->event, sim_now + latency);
  else
    start_draining(flow);
}

static void reschedule(Demand* demand)
{
  Flow* flow = CONTAINER_OF(demand, Flow, demand);
  double rate = demand->weight * demand->level;
  if (rate == flow->rate)
    return;
  flow->volume = MAX(0, flow->volume - flow->rate * (sim_now - flow->updated));
  flow->updated = sim_now;
  flow->rate = rate;
  agenda_remove(&flow->event);
  agenda_add(&events, &flow->event, sim_now + flow->volume / rate);
}

double flow_next_date(void)
{
  if (unsolved)
    fairness_solve(reschedule);
  unsolved = false;
  return agenda_first_key(&events);
}

static void finish(Flow* flow)
{
  SimCallback arrived = flow->arrived;
  void* data = flow->data;
  fairness_remove(&flow->demand);
  unsolved = true;
  pool_give(&pools.items[flow->demand.hop_count], flow);
  arrived(data);
}

void flow_fire(void)
{
  for (AgendaEntry* event; (event = agenda_pop(&events, sim_now + network_model.precision));) {
    Flow* flow = CONTAINER_OF(event, Flow, event);
    if (flow->rate == 0)
      start_draining(flow);
    else
      finish(flow);
  }
}

#include "sim/network/flow.h"

#include "base/pool.h"
#include "sim/network/bundle.h"

#include <assert.h>

static Agenda events;
static Pool flows = POOL_OF(Flow), queues = POOL_OF(TransferQueue);
static TransferBatch* arrivals; /* during flows_fire */
static size_t flow_count;
static bool unsolved;
static bool bundles_are_noted;

static inline void catch_up(Flow* flow)
{
  double now = flow_bundle(flow) ? bundle_progress(flow_bundle(flow)) : sim_now;
  transfer_drain(&flow->first, flow->rate, now - flow->updated);
  flow->updated = now;
}

/* It has caught up. */
static inline void schedule_arrival(Flow* flow)
{
  assert(flow->rate > 0 && flow->first.volume >= 0);
  agenda_remove(&flow->event);
  double date = flow->updated + flow->first.volume / flow->rate;
  if (flow_bundle(flow))
    bundle_schedule(flow_bundle(flow), flow, date);
  else
    agenda_add(&events, &flow->event, date);
}

static void need_queue(Flow* flow)
{
  if (flow->queue)
    return;
  *(flow->queue = pool_take(&queues)) = (TransferQueue){.count = 1, .first_end = flow->first.volume};
  *batch_add(batch_at(&flow->queue->batches, flow->first.volume)) = flow->first;
}

void flow_move(Flow* flow, Bundle* bundle)
{
  catch_up(flow);
  need_queue(flow);
  agenda_remove(&flow->event);
  flow->queue->bundle = bundle;
  flow->rate = bundle ? flow->first.route->weight : 0;
  flow->updated = bundle ? bundle_progress(bundle) : sim_now;
  if (bundle)
    schedule_arrival(flow);
}

static void count_queued(Flow* flow, int change)
{
  flow->queue->count += change;
  fairness_reweigh(&flow->demand, flow->queue->count * flow->first.route->weight);
  if (flow->queue->bundle)
    bundle_reweigh(flow->queue->bundle, change * flow->first.route->weight);
}

static NOINLINE void join(Flow* flow, const Transfer* transfer)
{
  catch_up(flow);
  need_queue(flow);
  double end = flow->queue->first_end + (transfer->volume - flow->first.volume);
  *batch_add(batch_at(&flow->queue->batches, end)) = *transfer;
  if (transfer->volume < flow->first.volume) {
    flow->queue->first_end = end;
    flow->first.volume = transfer->volume;
    if (flow->rate > 0)
      schedule_arrival(flow);
  }
  count_queued(flow, +1);
}

void flow_add(const Transfer* transfer)
{
  Route* route = transfer->route;
  unsolved = true;
  if (route->draining) {
    join(route->draining, transfer);
    return;
  }
  Flow* flow = route->draining = pool_take(&flows);
  *flow = (Flow){.first = *transfer, .demand = {route->weight, route->ceiling, route->hops, route->hop_count}};
  flow_count++;
  fairness_add(&flow->demand);
}

bool flows_exist(void)
{
  return flow_count > 0;
}

double flow_rate(const Flow* flow)
{
  return flow_bundle(flow) ? flow->rate * bundle_level(flow_bundle(flow)) : flow->rate;
}

static void reschedule(Demand* demand)
{
  if (UNLIKELY(bundles_care_for(demand))) {
    bundles_are_noted = true;
    bundles_note(demand);
    if (demand->is_bundle)
      return;
  }
  Flow* flow = CONTAINER_OF(demand, Flow, demand);
  double rate = flow->first.route->weight * demand->level;
  if (rate == flow->rate || flow_bundle(flow))
    return;
  catch_up(flow);
  flow->rate = rate;
  schedule_arrival(flow);
}

FLATTENED double flows_next_date(void)
{
  while (unsolved) {
    fairness_solve(reschedule);
    unsolved = UNLIKELY(bundles_are_noted) && bundles_revise();
    bundles_are_noted = false;
  }
  return MIN(agenda_first_key(&events), agenda_first_key(&bundle_events));
}

/* False if none is left. What is left of the first, which may arrive up to the precision early, still delays the next.
 */
static NOINLINE bool take_first_queued(Flow* flow)
{
  TransferQueue* queue = flow->queue;
  int taken = 0;
  for (TransferBatch* batch; (batch = batch_pop(&queue->batches, queue->first_end));) {
    taken += (int)batch->count;
    batch_merge(arrivals, batch);
  }
  assert(taken > 0 && taken <= queue->count);
  if (taken == queue->count)
    return false;
  double end = agenda_first_key(&queue->batches);
  catch_up(flow);
  flow->first.volume += end - queue->first_end;
  queue->first_end = end;
  schedule_arrival(flow);
  count_queued(flow, -taken);
  return true;
}

static void end_flow(Flow* flow)
{
  fairness_remove(&flow->demand);
  if (flow->queue) {
    if (flow->queue->bundle)
      bundle_leave(flow->queue->bundle, flow);
    free(flow->queue->batches.heap.items);
    pool_give(&queues, flow->queue);
  }
  flow->first.route->draining = NULL;
  flow_count--;
  pool_give(&flows, flow);
}

void flow_arrive(Flow* flow)
{
  unsolved = true;
  if (!flow->queue)
    *batch_add(arrivals) = flow->first;
  if (!flow->queue || !take_first_queued(flow))
    end_flow(flow);
}

/* The flows of one instant are scattered over more memory than the caches hold, and each leads to a route and its
 * channels. Those of the next few are fetched while this one is handled, one step of that chain at a time. */
static void fetch_ahead(const Link* link)
{
  const Flow* next = LIST_ITEM(link, Flow, event.link);
  const Flow* second = next ? LIST_ITEM(link->next, Flow, event.link) : NULL;
  if (!second)
    return;
  prefetch_lines(second->event.link.next, 3);
  prefetch_lines(second->first.route, 2);
  __builtin_prefetch(second->queue);
  route_prefetch_channels(next->first.route);
}

FLATTENED bool flows_fire(double date)
{
  if (MIN(agenda_first_key(&events), agenda_first_key(&bundle_events)) > date)
    return false;
  arrivals = batch_new();
  for (AgendaEntry* event; (event = agenda_pop(&events, date));) {
    fetch_ahead(event->link.next);
    flow_arrive(CONTAINER_OF(event, Flow, event));
  }
  if (UNLIKELY(bundle_events.heap.count > 0))
    bundles_fire(date);
  batch_sort(arrivals);
  batch_arrive(arrivals);
  return true;
}

#include "sim/network/flow.h"

#include "base/pool.h"
#include "sim/network/bundle.h"

#include <assert.h>

typedef struct QueuedTransfer {
  AgendaEntry entry; /* under the volume that each transfer of the flow will have drained when this one ends */
  Transfer transfer;
} QueuedTransfer;

static Agenda events;
static Pool flows = POOL_OF(Flow), queued_transfers = POOL_OF(QueuedTransfer), queues = POOL_OF(TransferQueue);
static size_t flow_count;
static bool unsolved;
static bool bundles_are_noted;

static inline void catch_up(Flow* flow)
{
  double now = flow_bundle(flow) ? bundle_progress(flow_bundle(flow)) : sim_now;
  if (now > flow->updated)
    flow->volume = MAX(0, flow->volume - flow->rate * (now - flow->updated));
  flow->updated = now;
}

/* It has caught up. */
static inline void schedule_arrival(Flow* flow)
{
  assert(flow->rate > 0 && flow->volume >= 0);
  agenda_remove(&flow->event);
  double date = flow->updated + flow->volume / flow->rate;
  if (flow_bundle(flow))
    bundle_schedule(flow_bundle(flow), flow, date);
  else
    agenda_add(&events, &flow->event, date);
}

static void need_queue(Flow* flow)
{
  if (!flow->queue)
    *(flow->queue = pool_take(&queues)) = (TransferQueue){.first_end = flow->volume};
}

void flow_move(Flow* flow, Bundle* bundle)
{
  catch_up(flow);
  need_queue(flow);
  agenda_remove(&flow->event);
  flow->queue->bundle = bundle;
  flow->rate = bundle ? flow->route->weight : 0;
  flow->updated = bundle ? bundle_progress(bundle) : sim_now;
  if (bundle)
    schedule_arrival(flow);
}

static void count_queued(Flow* flow, int change)
{
  flow->queue->count += change;
  fairness_reweigh(&flow->demand, (flow->queue->count + 1) * flow->route->weight);
  if (flow->queue->bundle)
    bundle_reweigh(flow->queue->bundle, change * flow->route->weight);
}

static NOINLINE void join(Flow* flow, Transfer transfer, double volume)
{
  catch_up(flow);
  need_queue(flow);
  QueuedTransfer* queued = pool_take(&queued_transfers);
  double end = flow->queue->first_end + (volume - flow->volume);
  if (volume >= flow->volume) {
    queued->transfer = transfer;
    agenda_add(&flow->queue->transfers, &queued->entry, end);
  } else {
    queued->transfer = flow->first;
    agenda_add(&flow->queue->transfers, &queued->entry, flow->queue->first_end);
    flow->queue->first_end = end;
    flow->first = transfer;
    flow->volume = volume;
    if (flow->rate > 0)
      schedule_arrival(flow);
  }
  count_queued(flow, +1);
}

void flow_add(RoutedTransfer transfer)
{
  Route* route = transfer.route;
  unsolved = true;
  if (route->draining) {
    join(route->draining, transfer.transfer, transfer.volume);
    return;
  }
  Flow* flow = route->draining = pool_take(&flows);
  *flow = (Flow){.volume = transfer.volume,
                 .first = transfer.transfer,
                 .route = route,
                 .demand = {route->weight, route->ceiling, route->hops, route->hop_count}};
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
  double rate = flow->route->weight * demand->level;
  if (rate == flow->rate || flow_bundle(flow))
    return;
  catch_up(flow);
  flow->rate = rate;
  schedule_arrival(flow);
}

FLATTENED double flows_next_date(void)
{
  if (flow_count == 0)
    return INFINITY;
  while (unsolved) {
    fairness_solve(reschedule);
    unsolved = UNLIKELY(bundles_are_noted) && bundles_revise();
    bundles_are_noted = false;
  }
  return MIN(agenda_first_key(&events), agenda_first_key(&bundle_events));
}

/* What is left of the first, which may arrive up to the precision early, still delays the next. */
static NOINLINE void promote_next(Flow* flow)
{
  TransferQueue* queue = flow->queue;
  double end = agenda_first_key(&queue->transfers);
  QueuedTransfer* queued = CONTAINER_OF(agenda_pop(&queue->transfers, end), QueuedTransfer, entry);
  catch_up(flow);
  flow->volume += end - queue->first_end;
  flow->first = queued->transfer;
  queue->first_end = end;
  pool_give(&queued_transfers, queued);
  schedule_arrival(flow);
  count_queued(flow, -1);
}

static void end_flow(Flow* flow)
{
  fairness_remove(&flow->demand);
  if (flow->queue) {
    if (flow->queue->bundle)
      bundle_leave(flow->queue->bundle, flow);
    free(flow->queue->transfers.heap.items);
    pool_give(&queues, flow->queue);
  }
  flow->route->draining = NULL;
  flow_count--;
  pool_give(&flows, flow);
}

void flow_arrive(Flow* flow)
{
  Transfer transfer = flow->first;
  unsolved = true;
  if (flow->queue && flow->queue->count > 0)
    promote_next(flow);
  else
    end_flow(flow);
  transfer.arrived(transfer.data);
}

/* The flows of one instant are scattered over more memory than the caches hold, and each leads to a route, its channels
 * and a message. Those of the next few are fetched while this one is handled, one step of that chain at a time. */
static void fetch_ahead(const Link* link)
{
  const Flow* next = LIST_ITEM(link, Flow, event.link);
  const Flow* second = next ? LIST_ITEM(link->next, Flow, event.link) : NULL;
  if (!second)
    return;
  prefetch_lines(second->event.link.next, 2);
  prefetch_lines(second->route, 2);
  transfer_prefetch(second->first);
  route_prefetch_channels(next->route);
}

FLATTENED bool flows_fire(double date)
{
  if (flow_count == 0 || MIN(agenda_first_key(&events), agenda_first_key(&bundle_events)) > date)
    return false;
  for (AgendaEntry* event; (event = agenda_pop(&events, date));) {
    fetch_ahead(event->link.next);
    flow_arrive(CONTAINER_OF(event, Flow, event));
  }
  if (UNLIKELY(bundle_events.heap.count > 0))
    bundles_fire(date);
  return true;
}

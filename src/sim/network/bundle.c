#include "sim/network/bundle.h"

#include "base/map.h"
#include "base/memory.h"

#include <assert.h>

/* Of the level that a bundle begins with: what its members reserve. It is dissolved when its level gets there. */
static const double headroom = 1.25;

/* Forming a bundle and dissolving it costs about as much as this many changes of all its rates. */
enum { LEAST_PATIENCE = 4, MOST_PATIENCE = 1 << 16 };

/* What is known of a channel that has held many flows. */
typedef struct Crowd {
  Channel* channel;
  Bundle* bundle; /* or NULL */
  int changes;    /* of its level, since it last had a bundle */
  int patience;   /* so many come before the next */
  bool is_noted;
} Crowd;

struct Bundle {
  AgendaEntry event;
  Demand demand;
  Agenda arrivals; /* of its members, by progress */
  double level;    /* since `updated` */
  double progress; /* at that date */
  double updated;
  int member_count;
  int changes;
  bool is_broken;
  Crowd* crowd;
  Hop hops[];
};

Agenda bundle_events;

static Map crowds; /* by channel */
static VECTOR(Crowd*) noted;
static VECTOR(Bundle*) broken;
static VECTOR(Flow*) joining;

double bundle_level(const Bundle* bundle)
{
  return bundle->level;
}

static double progress_at(const Bundle* bundle, double date)
{
  return bundle->progress + bundle->level * (date - bundle->updated);
}

double bundle_progress(const Bundle* bundle)
{
  return progress_at(bundle, sim_now);
}

static void schedule(Bundle* bundle)
{
  agenda_remove(&bundle->event);
  double left = agenda_first_key(&bundle->arrivals) - bundle_progress(bundle);
  agenda_add(&bundle_events, &bundle->event, sim_now + MAX(left, 0) / bundle->level);
}

NOINLINE void bundle_schedule(Bundle* bundle, Flow* flow, double progress)
{
  bool is_first = progress < agenda_first_key(&bundle->arrivals);
  agenda_add(&bundle->arrivals, &flow->event, progress);
  if (is_first)
    schedule(bundle);
}

void bundle_reweigh(Bundle* bundle, double change)
{
  fairness_reweigh(&bundle->demand, bundle->demand.weight + change);
}

static void count_reservations(const Demand* demand, int change)
{
  for (uint32_t i = 0; i < demand->hop_count; i++)
    demand->hops[i].channel->reservations += change;
}

void bundle_leave(Bundle* bundle, Flow* flow)
{
  count_reservations(&flow->demand, -1);
  if (--bundle->member_count > 0)
    bundle_reweigh(bundle, -flow->demand.weight);
}

static void bundle_free(Bundle* bundle)
{
  Crowd* crowd = bundle->crowd;
  crowd->patience = bundle->changes > LEAST_PATIENCE ? LEAST_PATIENCE : MIN(2 * crowd->patience, MOST_PATIENCE);
  crowd->changes = 0;
  crowd->bundle = NULL;
  crowd->channel->is_bundled = false;
  fairness_remove(&bundle->demand);
  agenda_remove(&bundle->event);
  free(bundle->arrivals.heap.items);
  free(bundle);
}

static Flow* flow_of(AgendaEntry* event)
{
  return CONTAINER_OF(event, Flow, event);
}

NOINLINE void bundles_fire(double date)
{
  for (AgendaEntry* event; (event = agenda_pop(&bundle_events, date));) {
    Bundle* bundle = CONTAINER_OF(event, Bundle, event);
    /* Its date may have been rounded down. */
    double reached = MAX(progress_at(bundle, date), agenda_first_key(&bundle->arrivals));
    while ((event = agenda_pop(&bundle->arrivals, reached)))
      flow_arrive(flow_of(event));
    if (bundle->member_count > 0)
      schedule(bundle);
    else
      bundle_free(bundle);
  }
}

static void dissolve(Bundle* bundle)
{
  for (AgendaEntry* event; (event = agenda_pop(&bundle->arrivals, INFINITY));) {
    Flow* flow = flow_of(event);
    count_reservations(&flow->demand, -1);
    fairness_remove(&flow->demand);
    flow_move(flow, NULL);
    flow->demand.ceiling = flow->first.route->ceiling;
    flow->demand.hop_count = flow->first.route->hop_count;
    fairness_add(&flow->demand);
  }
  bundle_free(bundle);
}

static bool has_hop(const Hop* hops, uint32_t count, const Hop* wanted)
{
  for (const Hop* hop = hops; hop < hops + count; hop++)
    if (hop->channel == wanted->channel)
      return hop->share == wanted->share;
  return false;
}

static bool may_join(const Bundle* bundle, const Flow* flow)
{
  bool fits = flow->first.route->ceiling >= bundle->demand.ceiling;
  for (uint32_t i = 0; fits && i < bundle->demand.hop_count; i++)
    fits = has_hop(flow->first.route->hops, flow->first.route->hop_count, &bundle->hops[i]);
  return fits;
}

/* The hops that stay with the flow are put first in its route. Its weight is not yet the bundle's. */
static void add_member(Bundle* bundle, Flow* flow)
{
  Demand* demand = &flow->demand;
  fairness_remove(demand);
  for (uint32_t i = demand->hop_count; i-- > 0;)
    if (has_hop(bundle->hops, bundle->demand.hop_count, &demand->hops[i])) {
      Hop common = demand->hops[i];
      demand->hops[i] = demand->hops[--demand->hop_count];
      demand->hops[demand->hop_count] = common;
    }
  demand->ceiling = bundle->demand.ceiling;
  count_reservations(demand, 1);
  fairness_add(demand);
  bundle->member_count++;
  flow_move(flow, bundle);
}

static Flow* flow_among(const Channel* channel, uint32_t place)
{
  Demand* demand = fairness_member(channel, place);
  return demand->is_bundle ? NULL : CONTAINER_OF(demand, Flow, demand);
}

/* With the hops that all of them have. */
static Bundle* bundle_new(Flow* const* flows, size_t count)
{
  const Route* first = flows[0]->first.route;
  Bundle* bundle = memory_zeroed(1, sizeof *bundle + first->hop_count * sizeof(Hop));
  bundle->demand = (Demand){.hops = bundle->hops, .is_bundle = true};
  for (const Hop* hop = first->hops; hop < first->hops + first->hop_count; hop++) {
    size_t sharers = 1;
    while (sharers < count && has_hop(flows[sharers]->first.route->hops, flows[sharers]->first.route->hop_count, hop))
      sharers++;
    if (sharers == count)
      bundle->hops[bundle->demand.hop_count++] = *hop;
  }
  return bundle;
}

static bool form(Crowd* crowd)
{
  Channel* channel = crowd->channel;
  double ceiling = headroom * channel->level;
  const Hop own = {.channel = channel, .share = 1};
  VECTOR(Flow*) flows = {0};
  for (uint32_t place = 0; place < channel->member_count; place++) {
    Flow* flow = flow_among(channel, place);
    if (flow && flow->demand.bottleneck == channel && flow->first.route->ceiling >= ceiling &&
        has_hop(flow->first.route->hops, flow->first.route->hop_count, &own))
      VECTOR_PUSH(&flows, flow);
  }
  bool is_worth = flows.count >= BUNDLE_LEAST_FLOWS;
  if (is_worth) {
    Bundle* bundle = crowd->bundle = bundle_new(flows.items, flows.count);
    bundle->crowd = crowd;
    bundle->level = channel->level;
    bundle->updated = sim_now;
    bundle->demand.ceiling = ceiling;
    VECTOR_EACH (Flow*, flow, &flows) {
      add_member(bundle, *flow);
      bundle->demand.weight += (*flow)->demand.weight;
    }
    fairness_add(&bundle->demand);
    channel->is_bundled = true;
  }
  crowd->changes = 0;
  free(flows.items);
  return is_worth;
}

static void note_broken(Bundle* bundle)
{
  if (!bundle->is_broken)
    VECTOR_PUSH(&broken, bundle);
  bundle->is_broken = true;
}

static void note_level(Bundle* bundle)
{
  bundle->progress = bundle_progress(bundle);
  bundle->updated = sim_now;
  bundle->level = bundle->demand.level;
  bundle->changes++;
  schedule(bundle);
  if (!bundle->demand.bottleneck)
    note_broken(bundle);
}

static void note_crowd(Channel* channel)
{
  if (noted.count > 0 && noted.items[noted.count - 1]->channel == channel)
    return;
  Crowd* crowd = map_get(&crowds, (uintptr_t)channel, 0);
  if (!crowd) {
    *(crowd = NEW_LASTING(Crowd, 1)) = (Crowd){channel, .patience = LEAST_PATIENCE};
    map_put(&crowds, (uintptr_t)channel, 0, crowd);
  }
  if (!crowd->is_noted)
    VECTOR_PUSH(&noted, crowd);
  crowd->is_noted = true;
}

NOINLINE void bundles_note(Demand* demand)
{
  Channel* channel = demand->bottleneck;
  if (demand->is_bundle)
    note_level(CONTAINER_OF(demand, Bundle, demand));
  if (channel && channel->is_bundled && !channel->reservations && !demand->is_bundle)
    VECTOR_PUSH(&joining, CONTAINER_OF(demand, Flow, demand));
  else if (channel && (channel->reservations > 0 || !demand->is_bundle))
    note_crowd(channel);
}

static void break_reservers(const Channel* channel)
{
  for (uint32_t place = 0; place < channel->member_count; place++) {
    const Flow* flow = flow_among(channel, place);
    if (flow && flow_bundle(flow))
      note_broken(flow_bundle(flow));
  }
}

static bool join(Flow* flow)
{
  Bundle* bundle = ((Crowd*)map_get(&crowds, (uintptr_t)flow->demand.bottleneck, 0))->bundle;
  if (!may_join(bundle, flow))
    return false;
  add_member(bundle, flow);
  bundle_reweigh(bundle, flow->demand.weight);
  return true;
}

/* A demand cannot be removed between its addition and the next solution, so no flow is moved twice: members have no
 * bottleneck, and nothing else is done when bundles are dissolved. */
NOINLINE bool bundles_revise(void)
{
  VECTOR_EACH (Crowd*, crowd, &noted) {
    (*crowd)->is_noted = false;
    if ((*crowd)->channel->reservations > 0)
      break_reservers((*crowd)->channel);
  }
  bool has_changed = broken.count > 0;
  VECTOR_EACH (Bundle*, bundle, &broken)
    dissolve(*bundle);
  for (size_t i = 0; broken.count == 0 && i < joining.count; i++)
    has_changed |= join(joining.items[i]);
  for (size_t i = 0; broken.count == 0 && i < noted.count; i++) {
    Crowd* crowd = noted.items[i];
    assert(!crowd->bundle);
    if (++crowd->changes >= crowd->patience)
      has_changed |= form(crowd);
  }
  noted.count = broken.count = joining.count = 0;
  return has_changed;
}

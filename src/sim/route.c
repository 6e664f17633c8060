#include "sim/route.h"

#include "base/log.h"
#include "base/map.h"
#include "base/pool.h"
#include "sim/host.h"
#include "sim/model.h"

/* Unused routes are dropped when the cache has gained this many, so it grows with the hosts and not with their square.
 */
enum { ROUTES_FOR_EACH_HOST = 64, ROUTES_AT_LEAST = 1 << 17 };

/* The share of a flow's rate that its acknowledgements take. SimGrid fixes it, so it cannot be an option. */
static const float cross_traffic_share = 0.05F;

/* Each host has an open-addressed table of the routes that leave it. */
typedef struct RouteSlot {
  const SimHost* to;
  Route* route;
} RouteSlot;

/* One way between two hosts. */
typedef struct Path {
  VECTOR(SimgridLink*) links;
  double latency;
} Path;

static size_t cached_count, kept_count;
static Map shared_links;
static Pool link_pool = POOL_OF(SharedLink);

static Channel* channel_of(const SimgridLink* link, const SimgridLinkFacts* facts)
{
  SharedLink* shared = map_get(&shared_links, (uintptr_t)link, 0);
  if (!shared) {
    shared = pool_take(&link_pool);
    *shared = (SharedLink){.channel.capacity = facts->bandwidth, .name = facts->name};
    map_put(&shared_links, (uintptr_t)link, 0, shared);
  }
  return &shared->channel;
}

/* Adds a link to a route that is being made, whose `ceiling` is still a rate. */
static void add_link(Route* route, const SimgridLink* link, const SimgridLinkFacts* facts, float share)
{
  if (facts->bandwidth <= 0)
    log_fatal("a transfer needs the link '%s', whose bandwidth is zero", facts->name);
  route->ceiling = MIN(route->ceiling, facts->bandwidth / share);
  if (!facts->shared)
    return;
  Channel* channel = channel_of(link, facts);
  Hop* hop = route->hops;
  while (hop < route->hops + route->hop_count && hop->channel != channel)
    hop++;
  if (hop == route->hops + route->hop_count)
    route->hops[route->hop_count++] = (Hop){.channel = channel};
  hop->share += share;
}

static Route* route_new(const Path* out, const Path* back)
{
  Route* route = memory_allocate(sizeof(Route) + (out->links.count + back->links.count) * sizeof(Hop));
  *route = (Route){.latency = out->latency, .ceiling = INFINITY};
  double penalty = out->latency;
  VECTOR_EACH (SimgridLink*, link, &out->links) {
    SimgridLinkFacts facts = simgrid_link_facts(*link);
    penalty += network_model.weight_s / facts.bandwidth;
    add_link(route, *link, &facts, 1);
  }
  VECTOR_EACH (SimgridLink*, link, &back->links) {
    SimgridLinkFacts facts = simgrid_link_facts(*link);
    add_link(route, *link, &facts, cross_traffic_share);
  }
  if (out->latency == 0)
    penalty = 1; /* as in SimGrid, whatever weight-S is */
  else if (out->links.count > 0)
    route->ceiling = MIN(route->ceiling, network_model.tcp_window / (2 * out->latency));
  route->weight = 1 / penalty;
  route->ceiling *= penalty;
  return route;
}

static void path_read(Path* path, const SimHost* from, const SimHost* to)
{
  SimgridRoute route = simgrid_route(from->simgrid, to->simgrid);
  path->latency = route.latency;
  path->links.count = 0;
  for (int i = 0; i < route.count; i++)
    VECTOR_PUSH(&path->links, route.links[i]);
}

/* The slot that has the route, or the empty one where it belongs. */
static RouteSlot* slot_for(const SimHost* from, const SimHost* to)
{
  unsigned place = (uint64_t)(uintptr_t)to * 0x9e3779b97f4a7c15 >> 40;
  while (from->routes[place & from->route_mask].to != to && from->routes[place & from->route_mask].to)
    place++;
  return &from->routes[place & from->route_mask];
}

static void rebuild_table(SimHost* host, unsigned size, bool drop_unused)
{
  RouteSlot* old = host->routes;
  unsigned old_size = old ? host->route_mask + 1 : 0;
  host->route_mask = size - 1;
  host->routes = NEW_ARRAY(RouteSlot, size);
  for (unsigned i = 0; i < old_size; i++) {
    if (old[i].to && drop_unused && old[i].route->users == 0) {
      free(old[i].route);
      host->route_count--;
      cached_count--;
    } else if (old[i].to) {
      *slot_for(host, old[i].to) = old[i];
    }
  }
  free(old);
}

static Route* remember(SimHost* from, const SimHost* to, const Path* out, const Path* back)
{
  if (2 * from->route_count >= from->route_mask)
    rebuild_table(from, from->routes ? 2 * (from->route_mask + 1) : 8, false);
  RouteSlot* slot = slot_for(from, to);
  if (!slot->to) {
    *slot = (RouteSlot){to, route_new(out, back)};
    from->route_count++;
    cached_count++;
  }
  return slot->route;
}

static void forget_unused(void)
{
  for (int i = 0; i < sim_host_count(); i++)
    if (sim_host_at(i)->routes)
      rebuild_table(sim_host_at(i), sim_host_at(i)->route_mask + 1, true);
  kept_count = cached_count;
}

static __attribute__((noinline)) Route* learn(SimHost* from, SimHost* to)
{
  static Path out, back;
  if (cached_count >= 2 * kept_count + MAX((size_t)ROUTES_AT_LEAST, (size_t)sim_host_count() * ROUTES_FOR_EACH_HOST))
    forget_unused();
  path_read(&out, from, to);
  if (network_model.cross_traffic) {
    path_read(&back, to, from);
    remember(to, from, &back, &out);
  }
  return remember(from, to, &out, &back);
}

Route* route_find(SimHost* from, SimHost* to)
{
  Route* route = from->routes ? slot_for(from, to)->route : NULL;
  return LIKELY(route) ? route : learn(from, to);
}

#include "sim/network/route.h"

#include "base/log.h"
#include "base/pool.h"
#include "sim/network/model.h"
#include "sim/platform/host.h"

/* The cache grows with the hosts, and not with their square. */
enum { ROUTES_FOR_EACH_HOST = 64, ROUTES_AT_LEAST = 1 << 17 };

/* The share of a flow's rate that its acknowledgements take. SimGrid fixes it, so it cannot be an option. */
static const float cross_traffic_share = 0.05F;

bool routes_are_too_many;

static size_t cached_count, kept_count;

/* Adds a link to a route that is being made, whose `ceiling` is still a rate. */
static void add_link(Route* route, NetworkLink* link, float share)
{
  Channel* channel = &link->channel;
  if (channel->capacity <= 0)
    log_fatal("a transfer needs the link '%s', whose bandwidth is zero", link_name(link));
  route->ceiling = MIN(route->ceiling, channel->capacity / share);
  if (!link->is_shared)
    return;
  Hop* hop = route->hops;
  while (hop < route->hops + route->hop_count && hop->channel != channel)
    hop++;
  if (hop == route->hops + route->hop_count)
    route->hops[route->hop_count++] = (Hop){.channel = channel};
  hop->share += share;
}

static size_t route_size(size_t hop_room)
{
  return sizeof(Route) + hop_room * sizeof(Hop);
}

static Route* route_new(const Path* out, const Path* back)
{
  uint32_t hop_room = (uint32_t)(out->links.count + back->links.count);
  Route* route = block_take(route_size(hop_room));
  *route = (Route){.ceiling = INFINITY, .hop_room = hop_room};
  double penalty = out->latency;
  VECTOR_EACH (NetworkLink*, link, &out->links) {
    penalty += network_model.weight_s / (*link)->channel.capacity;
    add_link(route, *link, 1);
  }
  VECTOR_EACH (NetworkLink*, link, &back->links)
    add_link(route, *link, cross_traffic_share);
  if (out->latency == 0)
    penalty = 1; /* as in SimGrid, whatever weight-S is */
  else if (out->links.count > 0)
    route->ceiling = MIN(route->ceiling, network_model.tcp_window / (2 * out->latency));
  route->lone_rate = route->ceiling;
  for (const Hop* hop = route->hops; hop < route->hops + route->hop_count; hop++)
    route->lone_rate = MIN(route->lone_rate, hop->channel->capacity / hop->share);
  route->weight = 1 / penalty;
  route->ceiling *= penalty;
  return route;
}

/* Open addressing, at most half full. It starts as one empty slot, so that a look-up need not ask whether it exists. */
static RouteSlot no_slot;
static RouteSlot* slots = &no_slot;
static size_t slot_mask;

/* Hosts lie in one array, so the low halves of their addresses tell them apart, and they need not be read. */
static uint64_t key_of(const SimHost* from, const SimHost* to)
{
  return (uint64_t)(uintptr_t)from << 32 | (uint32_t)(uintptr_t)to;
}

static size_t first_place(uint64_t key)
{
  return (key ^ key >> 29) * 0x9e3779b97f4a7c15 >> 32;
}

void route_prefetch(const SimHost* from, const SimHost* to)
{
  const RouteSlot* slot = &slots[first_place(key_of(from, to)) & slot_mask];
  __builtin_prefetch(slot);
  __builtin_prefetch(slot + 1);
}

/* The slot that has the route, or the empty one where it belongs. */
static RouteSlot* slot_for(uint64_t key)
{
  size_t place = first_place(key);
  while (slots[place & slot_mask].route && slots[place & slot_mask].key != key)
    place++;
  return &slots[place & slot_mask];
}

static void rebuild_table(size_t size, bool drop_unused)
{
  RouteSlot *old = slots, *old_end = slots + slot_mask + 1;
  slots = memory_huge(size * sizeof *slots);
  slot_mask = size - 1;
  for (const RouteSlot* slot = old; slot < old_end; slot++) {
    if (slot->route && drop_unused && slot->needed_until < sim_now && !slot->route->draining) {
      block_give(slot->route, route_size(slot->route->hop_room));
      cached_count--;
    } else if (slot->route) {
      *slot_for(slot->key) = *slot;
    }
  }
  if (old != &no_slot)
    free(old);
}

static RouteSlot* remember(const SimHost* from, const SimHost* to, const Path* out, const Path* back)
{
  if (2 * cached_count >= slot_mask)
    rebuild_table(MAX(2 * (slot_mask + 1), 256), false);
  RouteSlot* slot = slot_for(key_of(from, to));
  if (!slot->route) {
    *slot = (RouteSlot){key_of(from, to), route_new(out, back), out->latency, 0};
    cached_count++;
  }
  return slot;
}

size_t routes_cached_at_least(void)
{
  return MAX((size_t)ROUTES_AT_LEAST, (size_t)sim_host_count() * ROUTES_FOR_EACH_HOST);
}

COLD void routes_drop_unused(void)
{
  rebuild_table(slot_mask + 1, true);
  kept_count = cached_count;
  routes_are_too_many = false;
}

static NOINLINE RouteSlot* learn(SimHost* from, SimHost* to)
{
  static Path out, back;
  routes_are_too_many = cached_count >= 2 * kept_count + routes_cached_at_least();
  path_read(&out, from, to);
  if (network_model.cross_traffic) {
    path_read(&back, to, from);
    remember(to, from, &back, &out);
  }
  return remember(from, to, &out, &back);
}

RouteSlot* route_find(SimHost* from, SimHost* to)
{
  RouteSlot* slot = slot_for(key_of(from, to));
  return LIKELY(slot->route) ? slot : learn(from, to);
}

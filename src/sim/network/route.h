/* Inside src/sim: routes, in the form that the flow engine needs, in a cache of bounded size. */
#pragma once

#include "sim/network/path.h"

typedef struct Route {
  double weight;         /* of a transfer, in the sharing of links */
  double ceiling;        /* the highest level of a transfer: INFINITY if the route has no link */
  double lone_rate;      /* of a transfer that has the network to itself */
  struct Flow* draining; /* belongs to the flow engine, as do the places of the hops */
  uint32_t hop_count;
  uint32_t hop_room;
  Hop hops[]; /* the channels of its shared NetworkLinks, those of the way back included */
} Route;

/* Holds all that starting a transfer needs, so that this reads one line of memory. */
typedef struct RouteSlot {
  uint64_t key;
  Route* route; /* stays cached while it drains, and up to `needed_until` */
  double latency;
  double needed_until;
} RouteSlot;

/* Valid until the next call. Ends the run if the platform has no such route. */
RouteSlot* route_find(SimHost* from, SimHost* to);
/* Makes a route_find soon after it quicker. */
void route_prefetch(const SimHost* from, const SimHost* to);

static inline void route_prefetch_channels(const Route* route)
{
  for (uint32_t i = 0; i < route->hop_count; i++)
    __builtin_prefetch(route->hops[i].channel);
}

/* The cache asks for routes_drop_unused when it has gained more than routes_cached_at_least since the last time. */
extern bool routes_are_too_many;
size_t routes_cached_at_least(void);
void routes_drop_unused(void);

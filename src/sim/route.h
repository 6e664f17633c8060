/* Inside src/sim: SimGrid's routes, digested for the flow engine and cached within a bound. */
#pragma once

#include "sim/fairness.h"
#include "sim/platform.h"
#include "sim/usage.h"

/* The channel of each hop is in one of these. */
typedef struct SharedLink {
  Channel channel;
  const char* name;
  SimLinkUsage* usage; /* NULL until it is counted */
} SharedLink;

typedef struct Route {
  double latency;
  double weight;         /* of a flow, in the sharing of links */
  double ceiling;        /* the highest level of a flow: INFINITY if the route has no link */
  struct Flow* draining; /* belongs to the flow engine, as do the places of the hops */
  uint32_t users;        /* the route stays cached while there are any */
  uint32_t hop_count;
  Hop hops[]; /* the shared links, those of the way back included */
} Route;

/* Valid until the next call, or while it has users. Ends the run if the platform has no such route. */
Route* route_find(SimHost* from, SimHost* to);

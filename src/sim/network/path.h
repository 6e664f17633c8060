/* Inside src/sim: the links from one host to another, whether SimGrid has the platform or Orrery (platform/cluster.h).
 */
#pragma once

#include "sim/network/fairness.h"
#include "sim/network/usage.h"
#include "sim/platform/platform.h"

typedef struct NetworkLink {
  Channel channel;     /* its capacity is the link's bandwidth when the link was first used */
  bool is_shared;      /* else a fat pipe, which gives each flow its whole bandwidth */
  const char* name;    /* see link_name */
  SimLinkUsage* usage; /* NULL until it is counted */
} NetworkLink;

typedef struct Path {
  VECTOR(NetworkLink*) links;
  double latency;
} Path;

/* Replaces what `path` holds. Ends the run if the platform has no such route. */
void path_read(Path* path, const SimHost* from, const SimHost* to);
const char* link_name(NetworkLink* link);

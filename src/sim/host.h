/* Inside src/sim: what a host is. */
#pragma once

#include "sim/platform.h"
#include "sim/share.h"
#include "sim/simgrid.h"

struct SimHost {
  struct RouteSlot* routes; /* from this host; belongs to route.c */
  unsigned route_mask;
  unsigned route_count;
  int index;
  bool serves_storage;
  double speed;
  SimShare cores;
  const char* name;
  SimgridHost* simgrid;
};

/* Inside src/sim: what a host is. */
#pragma once

#include "sim/kernel/share.h"
#include "sim/platform/platform.h"
#include "sim/simgrid/adapter.h"

struct SimHost {
  int index;
  bool serves_storage;
  double speed;
  SimShare cores;
  const char* name;
  SimgridHost* simgrid; /* NULL in the platform_cluster */
  int position;         /* in that */
};

/* The platform, if SimGrid does not have it. Its hosts have one speed and no disks. */
extern const struct Cluster* platform_cluster;

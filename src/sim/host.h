/* Inside src/sim: what a host is. */
#pragma once

#include "sim/platform.h"
#include "sim/share.h"
#include "sim/simgrid.h"

struct SimHost {
  int index;
  bool serves_storage;
  double speed;
  SimShare cores;
  const char* name;
  SimgridHost* simgrid;
};

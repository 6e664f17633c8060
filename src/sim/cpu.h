/* Computation. The computations on a host share its cores. */
#pragma once

#include "sim/clock.h"
#include "sim/platform.h"

/* Blocks the running task while one core of `host` does `flops` of work. Runs no errands. */
void sim_compute(SimHost* host, double flops);

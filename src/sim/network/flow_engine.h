/* Inside src/sim: the flow engine. A transfer waits out its route's latency, then drains at its fair rate. */
#pragma once

#include "sim/kernel/clock.h"
#include "sim/network/transfer.h"

void flow_engine_start(const SimTransfer* transfer, SimCallback arrived, void* data);
/* Shares the links among the transfers as they now are, and returns the date of their next event, or INFINITY. */
double flow_engine_next_date(void);
/* Handles the events that are due, or will be within the precision. False if no transfer has arrived. */
bool flow_engine_fire(void);

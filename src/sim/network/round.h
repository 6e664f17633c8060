/* Inside the flow engine: a round is the transfers that start to drain at one instant.
 *
 * With nothing else in the network, their rates depend only on their routes. Programs repeat their rounds, so the rates
 * that the solver finds are kept. A round that finds the network idle, and whose rates are known, drains alone: without
 * the solver, until another one starts. A round of one transfer always has its rate. All other rounds become flows. */
#pragma once

#include "sim/network/batch.h"

/* Takes the batch over. */
void round_start(TransferBatch* round);
/* Of the round that drains alone: the date of its first arrival; or INFINITY if there is none. */
double round_next_date(void);
/* Makes its transfers that end by `date` arrive. Returns NULL, or the others as a round that is to start now. */
TransferBatch* round_fire(double date);
/* Makes flows of it, and forgets all rates. */
void rounds_forget(void);

/* Inside the flow engine: a round is the transfers that start to drain at one instant.
 *
 * With nothing else in the network, their rates depend only on their routes. Programs repeat their rounds, so the rates
 * that the solver finds are kept. A round of one transfer never needs the solver. */
#pragma once

#include "sim/network/flow.h"

typedef struct Round {
  AgendaEntry start;
  RoutedTransfer* transfers;
  uint32_t count;
  uint32_t room;
  const double* rates; /* of the transfers, while it drains alone; else NULL */
  double began;        /* these three hold meanwhile; the volumes are those of this date */
  double first_end;
  double last_end;
  RoutedTransfer only; /* its room until it has more */
} Round;

Round* round_new(void);
void round_grow(Round* round);

static inline void round_add(Round* round, RoutedTransfer transfer)
{
  if (UNLIKELY(round->count == round->room))
    round_grow(round);
  round->transfers[round->count++] = transfer;
}

/* Adds the second's transfers to the first, frees the second and returns the first. */
Round* round_merge(Round* round, Round* later);

enum { ROUND_LEAST_SORTED = 64 };

/* Orders the transfers by receiver, as finely as linear time allows, and keeps the order of each receiver's. Ranks then
 * take their turns in the order in which they lie in memory, which the processor fetches ahead; and a round looks the
 * same whatever order its transfers were started in. */
void round_sort(Round* round);

/* Starts it on an idle network, if its rates are known. */
bool round_drain_alone(Round* round);
/* Makes the transfers that end by `date` arrive. The others stay, as a round that has not started. */
void round_arrive(Round* round, double date);

/* These two make flows of what is left of a round, and free it. The second is for an idle network, and keeps the rates.
 */
void round_to_flows(Round* round);
void round_solve(Round* round);

/* Forgets all rates. No round may be draining alone. */
void rounds_forget(void);

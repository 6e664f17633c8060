/* Inside the flow engine: many flows that one channel holds back, as in a gather or at a file server.
 *
 * Each that starts or ends changes the rates of all the others, which would cost the square of their number. But they
 * have one level, so they become one demand on the channels that they all cross, and drain by one clock: the bundle's
 * progress, which is the integral of its level. On their other channels they reserve a little more than they use. That
 * changes no rate while none of those is full, and the bundle is dissolved as soon as one is. */
#pragma once

#include "sim/network/flow.h"

typedef struct Bundle Bundle;

double bundle_level(const Bundle* bundle);
double bundle_progress(const Bundle* bundle);
/* Enters a member's first arrival, at that progress. */
void bundle_schedule(Bundle* bundle, Flow* flow, double progress);
/* A member's weight changes by that much. */
void bundle_reweigh(Bundle* bundle, double change);
/* A member has ended, and its demand has left the solver. */
void bundle_leave(Bundle* bundle, Flow* flow);

enum { BUNDLE_LEAST_FLOWS = 32 };

/* Whether the solver's report of a demand is for bundles_note. */
static inline bool bundles_care_for(const Demand* demand)
{
  const Channel* channel = demand->bottleneck;
  return demand->is_bundle ||
         (channel && (channel->held_count >= BUNDLE_LEAST_FLOWS || channel->reservations > 0 || channel->is_bundled));
}

void bundles_note(Demand* demand);
/* After a solution with such reports: forms, extends or dissolves bundles. True if the solver has to run again. */
bool bundles_revise(void);

/* Their next arrivals. */
extern Agenda bundle_events;
/* Makes those that are due by then. */
void bundles_fire(double date);

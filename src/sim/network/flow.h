/* Inside the flow engine: transfers whose rates the solver keeps fair. */
#pragma once

#include "sim/network/batch.h"

/* It starts to drain now. */
void flow_add(const Transfer* transfer);
bool flows_exist(void);
/* Shares the links among the flows as they now are, and returns the date of their next arrival, or INFINITY. */
double flows_next_date(void);
/* Makes the transfers that end by `date` arrive. False if there is none. */
bool flows_fire(double date);

typedef struct TransferQueue {
  Agenda batches;        /* by the volume that each transfer of the flow will have drained when they end */
  int count;             /* of their transfers */
  double first_end;      /* the first key */
  struct Bundle* bundle; /* or NULL */
} TransferQueue;

/* The transfers that drain on one route all get the same rate, so they form one flow: one demand on the links and one
 * event, that of the transfer that will end first. However many there are, a change of rate then costs the same. */
typedef struct Flow {
  AgendaEntry event; /* its first arrival */
  double rate;       /* of each transfer; 0 until it is solved */
  double updated;
  Transfer first;       /* with its volume at `updated`. Once there is a queue, only that and the route hold. */
  TransferQueue* queue; /* NULL while it has had one transfer only, and has been in no bundle */
  Demand demand;
} Flow;

static inline struct Bundle* flow_bundle(const Flow* flow)
{
  return UNLIKELY(flow->queue) ? flow->queue->bundle : NULL;
}

/* Of each of its transfers, in a bundle too. */
double flow_rate(const Flow* flow);
/* Moves a draining flow into a bundle, or out of its own if that is NULL. Its demand must be out of the solver. In a
 * bundle its rate and dates count in the bundle's progress; outside, it has no rate until its demand is reported. */
void flow_move(Flow* flow, struct Bundle* bundle);
/* Its first transfers have drained. Only for flows_fire, which calls them back. */
void flow_arrive(Flow* flow);

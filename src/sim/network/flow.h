/* Inside the flow engine: transfers whose rates the solver keeps fair. */
#pragma once

#include "sim/kernel/clock.h"
#include "sim/network/route.h"

typedef struct Transfer {
  SimCallback arrived;
  void* data;
} Transfer;

/* What its callback will read first. */
static inline void transfer_prefetch(Transfer transfer)
{
  prefetch_lines(transfer.data, 3);
}

typedef struct RoutedTransfer {
  Route* route;
  double volume; /* in bytes divided by the bandwidth factor */
  Transfer transfer;
  int receiver; /* see SimTransfer */
} RoutedTransfer;

/* It starts to drain now. */
void flow_add(RoutedTransfer transfer);
bool flows_exist(void);
/* Shares the links among the flows as they now are, and returns the date of their next arrival, or INFINITY. */
double flows_next_date(void);
/* Makes the transfers that end by `date` arrive. False if there is none. */
bool flows_fire(double date);

typedef struct TransferQueue {
  Agenda transfers;
  int count;
  double first_end;      /* the volume that each transfer of the flow will have drained when the first ends */
  struct Bundle* bundle; /* or NULL */
} TransferQueue;

/* The transfers that drain on one route all get the same rate, so they form one flow: one demand on the links and one
 * event, that of the transfer that will end first. However many there are, a change of rate then costs the same. */
typedef struct Flow {
  AgendaEntry event; /* its first arrival */
  double rate;       /* of each transfer; 0 until it is solved */
  double volume;     /* what is left of the first at `updated` */
  double updated;
  Transfer first;
  TransferQueue* queue; /* NULL while it has had one transfer only, and has been in no bundle */
  Route* route;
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
/* Its first transfer has drained. */
void flow_arrive(Flow* flow);

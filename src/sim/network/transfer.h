/* Transfers between hosts, on the engine that orrery/network chooses. They move no bytes: they only take time. */
#pragma once

#include "sim/kernel/clock.h"
#include "sim/platform/domain.h"

typedef struct SimTransfer {
  SimHost* from;
  SimHost* to;
  double bytes;      /* with headers */
  bool cacheable;    /* the data may be in a cache if it is small enough: see node/cached-size */
  double head_start; /* this much of its latency has passed already */
  HostLevel shared;  /* within a host: the innermost domain that holds both ends */
  int receiver;      /* from 0: many transfers that end together arrive in this order */
  /* These matter only within a host. */
  float footprint;    /* see node/cache-bandwidth; `bytes` if that is more */
  bool is_buffered;   /* see node/buffer-bandwidth */
  bool shares_memory; /* see node/shared-time */
  bool to_itself;     /* both ends are one rank */
} SimTransfer;

/* Outside src/sim, these are for protocol/wire.c alone. */

/* Calls back when the last byte has arrived, never before returning. */
void sim_transfer(const SimTransfer* transfer, SimCallback arrived, void* data);

/* The part of a transfer of `bytes` that is latency, with its factor. */
double sim_latency(SimHost* from, SimHost* to, HostLevel shared, double bytes);
/* Whether the platform takes a host's transfers to itself through the network. A rank's own are then only copied. */
bool sim_lacks_loopback(SimHost* host);
/* Whether profiles may change that during the run. */
bool sim_latencies_vary(void);

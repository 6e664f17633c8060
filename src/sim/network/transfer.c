#include "sim/network/transfer.h"

#include "base/memory.h"
#include "sim/network/flow_engine.h"
#include "sim/network/metering.h"
#include "sim/network/model.h"
#include "sim/network/node.h"
#include "sim/network/route.h"
#include "sim/platform/host.h"
#include "sim/simgrid/delegate.h"

#include <assert.h>
#include <string.h>

static double route_latency(SimHost* from, SimHost* to)
{
  return delegate_follows_profiles() ? simgrid_route(from->simgrid, to->simgrid).latency
                                     : route_find(from, to)->latency;
}

/* SimGrid takes a head start as a smaller factor. Some latency must be left, or it would weigh the flow differently. */
static NOINLINE double latency_factor_for(const SimTransfer* transfer)
{
  double factor = model_factors(transfer->bytes).latency;
  double latency = transfer->head_start > 0 ? route_latency(transfer->from, transfer->to) : 0;
  return latency > 0 ? MAX(factor - transfer->head_start / latency, MIN(factor, network_model.precision / latency))
                     : factor;
}

static void cross_links(const SimTransfer* transfer, SimCallback arrived, void* data)
{
  if (UNLIKELY(metering_is_on)) {
    data = metering_begin(route_find(transfer->from, transfer->to)->route, transfer->bytes, arrived, data);
    arrived = metering_end;
  }
  if (UNLIKELY(network_model.in_simgrid)) {
    route_find(transfer->from, transfer->to); /* this is what reports a missing route */
    delegate_transfer(transfer->from, transfer->to, transfer->bytes, latency_factor_for(transfer), arrived, data);
  } else {
    flow_engine_start(transfer, arrived, data);
  }
}

/* SimGrid names its loopback links so, and a cluster without them gives the way to its switch and back. */
NOINLINE bool sim_lacks_loopback(SimHost* host)
{
  enum { UNKNOWN, HAS_ONE, LACKS_ONE };
  static char* answers;
  if (!answers)
    answers = NEW_ARRAY(char, sim_host_count());
  if (answers[host->index] == UNKNOWN) {
    static Path path;
    path_read(&path, host, host);
    bool has_one = path.links.count == 0 || (path.links.count == 1 && strstr(link_name(path.links.items[0]), "loop"));
    answers[host->index] = has_one || (nodes_are_modelled && node_has_local_time(host)) ? HAS_ONE : LACKS_ONE;
  }
  return answers[host->index] == LACKS_ONE;
}

void sim_transfer(const SimTransfer* transfer, SimCallback arrived, void* data)
{
  assert(transfer->bytes >= 0 && transfer->head_start >= 0);
  if (UNLIKELY(transfer->to_itself) && sim_lacks_loopback(transfer->from))
    sim_after(transfer->bytes / network_model.copy_bandwidth, arrived, data);
  else if (UNLIKELY(nodes_are_modelled))
    node_transfer(transfer, cross_links, arrived, data);
  else
    cross_links(transfer, arrived, data);
}

bool sim_latencies_vary(void)
{
  return delegate_follows_profiles();
}

double sim_latency(SimHost* from, SimHost* to, HostLevel shared, double bytes)
{
  double latency = route_latency(from, to) * model_factors(bytes).latency;
  return UNLIKELY(nodes_are_modelled) ? node_latency(from, to, shared, bytes, latency) : latency;
}

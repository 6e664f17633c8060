#include "sim/cpu/pstate.h"

#include "base/log.h"
#include "sim/cpu/energy.h"
#include "sim/platform/host.h"
#include "sim/simgrid/delegate.h"

int pstate_count(const SimHost* host)
{
  return platform_cluster ? 1 : simgrid_pstate_count(host->simgrid);
}

int pstate_of(const SimHost* host)
{
  return platform_cluster ? 0 : simgrid_pstate(host->simgrid);
}

double pstate_speed(const SimHost* host, int pstate)
{
  return platform_cluster ? host->speed : simgrid_pstate_speed(host->simgrid, pstate);
}

void pstate_set(SimHost* host, int pstate)
{
  if (pstate_speed(host, pstate) <= 0)
    log_fatal("pstate %d of host '%s' has no speed, and a host that sleeps is not modelled", pstate, host->name);
  energy_note_change(host, 0);
  if (!platform_cluster)
    delegate_set_pstate(host, pstate);
  sim_share_set_lag(&host->cores, host->speed / pstate_speed(host, pstate) - 1);
}

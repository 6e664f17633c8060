#include "sim/cpu/energy.h"

#include "base/log.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/units.h"
#include "sim/cpu/pstate.h"
#include "sim/network/usage.h"
#include "sim/platform/host.h"

#include <assert.h>
#include <string.h>

#define HOST_PROPERTY "wattage_per_state"
#define LINK_PROPERTY "wattage_range"

/* In watts. */
typedef struct Wattage {
  double idle;
  double least; /* with a load just above none */
  double full;
} Wattage;

typedef struct HostEnergy {
  const Wattage* wattages; /* by pstate; NULL if the host has none */
  int computations;
  double joules;
  double updated;
} HostEnergy;

bool energy_is_counted;

static bool is_requested;
static HostEnergy* hosts;
static double idle_link_watts;
static Map link_wattages; /* by the id of a link's name */

void energy_request(void)
{
  is_requested = true;
}

/* IDLE:FULL or IDLE:LEAST:FULL. */
static bool parse_wattage(char* text, Wattage* wattage)
{
  double watts[3];
  size_t count = 0;
  for (const char* field; (field = strsep(&text, ":")); count++)
    if (count == COUNT_OF(watts) || !units_parse(field, UNIT_NONE, &watts[count]) || watts[count] < 0)
      return false;
  if (count >= 2)
    *wattage = (Wattage){watts[0], watts[count - 2], watts[count - 1]};
  return count >= 2;
}

/* Hosts with the same text share the result. NULL unless the text has that many. */
static const Wattage* parse_wattages(const char* text, int count)
{
  static Map parsed;
  Wattage* wattages = map_get(&parsed, text_id(text), count);
  if (wattages)
    return wattages;
  wattages = NEW_LASTING(Wattage, count);
  char *copy = text_copy(text), *rest = copy;
  int taken = 0;
  while (taken < count && rest && parse_wattage(strsep(&rest, ","), &wattages[taken]))
    taken++;
  bool is_whole = taken == count && !rest;
  free(copy);
  if (is_whole)
    map_put(&parsed, text_id(text), count, wattages);
  return is_whole ? wattages : NULL;
}

static void prepare_host(const SimHost* host)
{
  const char* text = sim_host_property(host, HOST_PROPERTY);
  if (text && !(hosts[host->index].wattages = parse_wattages(text, pstate_count(host))))
    log_fatal("%s of host '%s' is \"%.200s\", but takes IDLE:LEAST:FULL in watts for each of its %d speed%s, with "
              "commas between",
              HOST_PROPERTY, host->name, text, pstate_count(host), pstate_count(host) == 1 ? "" : "s");
}

static void prepare_link(const char* name, const char* text)
{
  const Wattage* wattage = parse_wattages(text, 1);
  if (!wattage)
    log_fatal("%s of link '%s' is \"%.200s\", but takes IDLE:FULL in watts", LINK_PROPERTY, name, text);
  idle_link_watts += wattage->idle;
  map_put(&link_wattages, text_id(name), 0, (void*)wattage);
  sim_links_watch(NULL);
}

void energy_prepare(void)
{
  energy_is_counted = sim_platform_has_property(HOST_PROPERTY) || sim_platform_has_property(LINK_PROPERTY);
  if (is_requested && !energy_is_counted)
    log_warning("no energy is counted, since the platform gives neither %s nor %s", HOST_PROPERTY, LINK_PROPERTY);
  if (!energy_is_counted)
    return;
  hosts = NEW_ARRAY(HostEnergy, sim_host_count());
  for (int index = 0; index < sim_host_count(); index++)
    prepare_host(sim_host_at(index));
  if (sim_platform_has_property(LINK_PROPERTY) && !platform_cluster)
    simgrid_each_link_property(LINK_PROPERTY, prepare_link);
}

static double watts_of(const SimHost* host, const HostEnergy* energy)
{
  const Wattage* wattage = &energy->wattages[pstate_of(host)];
  double load = (double)MIN(energy->computations, sim_host_cores(host)) / sim_host_cores(host);
  return load > 0 ? wattage->least + load * (wattage->full - wattage->least) : wattage->idle;
}

void energy_note_change(const SimHost* host, int computations)
{
  HostEnergy* energy = energy_is_counted ? &hosts[host->index] : NULL;
  if (!energy || !energy->wattages)
    return;
  energy->joules += watts_of(host, energy) * (sim_now - energy->updated);
  energy->updated = sim_now;
  energy->computations += computations;
  assert(energy->computations >= 0);
}

double energy_of_host(const SimHost* host)
{
  energy_note_change(host, 0);
  return energy_is_counted ? hosts[host->index].joules : 0;
}

double energy_of_links(void)
{
  double joules = idle_link_watts * sim_now;
  for (size_t index = 0; index < sim_link_count(); index++) {
    const SimLinkUsage* link = sim_link_at(index);
    const Wattage* wattage = map_get(&link_wattages, text_id(link->name), 0);
    if (wattage)
      joules += (wattage->full - wattage->idle) * link->bytes / link->bandwidth;
  }
  return joules;
}

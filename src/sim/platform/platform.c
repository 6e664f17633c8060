#include "sim/platform/platform.h"

#include "base/log.h"
#include "base/option.h"
#include "sim/cpu/energy.h"
#include "sim/network/model.h"
#include "sim/network/node.h"
#include "sim/platform/builtin.h"
#include "sim/platform/cluster.h"
#include "sim/platform/description.h"
#include "sim/platform/domain.h"
#include "sim/platform/host.h"
#include "sim/simgrid/delegate.h"

#include <libgen.h>
#include <string.h>

const Cluster* platform_cluster;

static Map cluster_properties; /* values, by the text_id of their names */
static SimHost* hosts;
static int host_count;
static Map property_names; /* see Description */
static Properties first_uses;
static bool simgrid_network_configured;

bool sim_configure(const char* name, const char* value)
{
  if (!simgrid_configure(name, value))
    return false;
  simgrid_network_configured |= strcmp(name, "path") != 0; /* the flow engine knows nothing of the others */
  return true;
}

void sim_configure_log(const char* setting)
{
  char *copy = text_copy(setting), *rest;
  for (const char* part = strtok_r(copy, " ", &rest); part; part = strtok_r(NULL, " ", &rest))
    if (strstr(part, ".fmt:"))
      log_warning("--log=%s is ignored: Orrery's messages have one format", part);
    else
      simgrid_configure_log(part);
  free(copy);
}

static Description describe_builtin(int ranks, const char* name)
{
  char* text = builtin_platform(ranks);
  Description description = description_parse(text, strlen(text), name);
  free(text);
  return description;
}

/* Profiles are looked for beside the platform file. */
static void search_beside(const char* path)
{
  char* copy = text_copy(path);
  simgrid_configure("path", dirname(copy));
  free(copy);
}

static int compare_hosts(const void* a, const void* b)
{
  return strverscmp(((const SimHost*)a)->name, ((const SimHost*)b)->name);
}

static void number_hosts(void)
{
  int sorted = 1;
  while (sorted < host_count && compare_hosts(&hosts[sorted - 1], &hosts[sorted]) < 0)
    sorted++;
  if (sorted < host_count)
    qsort(hosts, host_count, sizeof *hosts, compare_hosts);
  for (int i = 0; i < host_count; i++)
    hosts[i].index = i;
}

static void load_cluster(Description* description)
{
  const Cluster* cluster = platform_cluster = description->cluster;
  description->cluster = NULL;
  host_count = (int)cluster->radicals.count;
  hosts = NEW_LASTING(SimHost, host_count);
  for (int i = 0; i < host_count; i++)
    hosts[i] = (SimHost){
        .speed = cluster->speed, .cores.servers = cluster->cores, .name = cluster_host_name(cluster, i), .position = i};
  VECTOR_EACH (Property, property, &description->cluster_properties) {
    free(map_remove(&cluster_properties, text_id(property->name), 0));
    map_put(&cluster_properties, text_id(property->name), 0, text_copy(property->value));
  }
}

static void load_in_simgrid(const Description* description, const char* path, const char* name)
{
  model_pass_to_simgrid();
  delegate_prepare(description->has_profiles);
  if (path)
    search_beside(path);
  simgrid_load(description->xml, description->xml_size, name);
  SimgridHostFacts* facts = simgrid_hosts(&host_count);
  hosts = NEW_LASTING(SimHost, host_count);
  for (int i = 0; i < host_count; i++)
    hosts[i] = (SimHost){
        .speed = facts[i].speed, .cores.servers = facts[i].cores, .name = facts[i].name, .simgrid = facts[i].host};
  free(facts);
  VECTOR_EACH (Property, property, &description->cluster_properties)
    simgrid_set_zone_property(property->zone, property->name, property->value);
}

void sim_platform_load(const char* path, int ranks, SimConfigReader read_config)
{
  const char* name = path ? path : "the built-in platform";
  Description description = path ? description_read(path) : describe_builtin(ranks, name);
  VECTOR_EACH (Property, entry, &description.config)
    if (!read_config(entry->name, entry->value))
      log_fatal("%s:%ld: there is no option '%s'; the nearest is '%s'", name, entry->line, entry->name,
                option_nearest(entry->name));

  model_settle(description.has_profiles || description.needs_simgrid_network || simgrid_network_configured);
  /* SimGrid warns of a latency below the precision. */
  if (description.cluster && !network_model.in_simgrid &&
      cluster_least_latency(description.cluster) >= network_model.precision)
    load_cluster(&description);
  else
    load_in_simgrid(&description, path, name);
  number_hosts();
  property_names = description.property_names;
  description.property_names = (Map){0};
  first_uses = description.first_uses;
  description.first_uses = (Properties){0};
  domains_prepare();
  nodes_prepare();

  VECTOR_EACH (char*, server, &description.storage_servers) {
    SimHost* host = sim_host_named(*server);
    if (!host)
      log_fatal("%s: storage/servers names the host '%s', which its cluster does not have", name, *server);
    host->serves_storage = true;
  }
  description_free(&description);
  energy_prepare();
}

static bool is_in_own_name_space(const char* name)
{
  static const char* const spaces[] = {"node/", "orrery/", "smpi/", "storage/"};
  for (size_t i = 0; i < COUNT_OF(spaces); i++)
    if (strncasecmp(name, spaces[i], strlen(spaces[i])) == 0)
      return true;
  return false;
}

static const char* nearest_property(const char* name)
{
  static const char* const without_options[] = {"storage/servers", "storage/mount", "storage/local-mount",
                                                "storage/metadata-server"};
  const char* nearest = NULL;
  size_t least = SIZE_MAX;
  for (size_t i = 0; i < COUNT_OF(without_options) + options_count(); i++) {
    const Option* option = i < COUNT_OF(without_options) ? NULL : option_at((int)(i - COUNT_OF(without_options)));
    const char* known = option ? option->name : without_options[i];
    size_t distance = !option || option->is_setting ? spelling_distance(name, known) : SIZE_MAX;
    if (distance < least) {
      least = distance;
      nearest = known;
    }
  }
  return nearest;
}

void sim_platform_check_properties(const char* path)
{
  VECTOR_EACH (Property, property, &first_uses) {
    const char* name = property->name;
    const char* nearest = is_in_own_name_space(name) ? nearest_property(name) : name;
    if (strcmp(name, nearest) == 0)
      continue;
    const Option* option = option_find(name);
    if (option && !option->is_setting)
      log_warning("%s:%ld: '%s' is ignored here; it is an option, for <config> or --cfg", path, property->line, name);
    else
      log_warning("%s:%ld: there is no property '%s', so it is ignored; the nearest is '%s'", path, property->line,
                  name, nearest);
  }
}

int sim_host_count(void)
{
  return host_count;
}

SimHost* sim_host_at(int index)
{
  return &hosts[index];
}

static int compare_name(const void* name, const void* host)
{
  return strverscmp(name, ((const SimHost*)host)->name);
}

SimHost* sim_host_named(const char* name)
{
  return bsearch(name, hosts, host_count, sizeof *hosts, compare_name);
}

int sim_host_index(const SimHost* host)
{
  return host->index;
}

const char* sim_host_name(const SimHost* host)
{
  return host->name;
}

int sim_host_cores(const SimHost* host)
{
  return host->cores.servers;
}

double sim_host_speed(const SimHost* host)
{
  return host->speed;
}

bool sim_platform_has_property(const char* name)
{
  return map_get(&property_names, text_id(name), 0);
}

const char* sim_host_property(const SimHost* host, const char* name)
{
  if (platform_cluster)
    return map_get(&cluster_properties, text_id(name), 0);
  return sim_platform_has_property(name) ? simgrid_host_property(host->simgrid, name) : NULL;
}

static bool property_is(const SimHost* host, const char* name, const char* expected)
{
  const char* value = sim_host_property(host, name);
  return value && strcmp(value, expected) == 0;
}

bool sim_host_computes(const SimHost* host)
{
  return !host->serves_storage && !property_is(host, "role", "storage") &&
         !property_is(host, "storage/metadata-server", host->name);
}

bool sim_host_serves_storage(const SimHost* host)
{
  return host->serves_storage;
}

bool sim_host_disk(const SimHost* host, int index, SimDisk* disk)
{
  SimgridDiskFacts facts;
  if (platform_cluster || !simgrid_host_disk(host->simgrid, index, &facts))
    return false;
  *disk = (SimDisk){facts.name, facts.read_bandwidth, facts.write_bandwidth, facts.disk};
  return true;
}

const char* sim_disk_property(const SimDisk* disk, const char* name)
{
  return simgrid_disk_property(disk->simgrid, name);
}

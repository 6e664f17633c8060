#include "sim/platform/domain.h"

#include "base/log.h"
#include "base/memory.h"
#include "sim/platform/host.h"
#include "sim/platform/setting.h"

#include <assert.h>

OPTION(sockets, .name = "node/sockets", .type = OPTION_INTEGER, .preset = "0",
       .help = "How many sockets a host has; 0 leaves them out." SETTING_HELP);
OPTION(numa_domains, .name = "node/numa-domains", .type = OPTION_INTEGER, .preset = "0",
       .help = "How many NUMA domains a host has, each with an equal part of node/stream-bandwidth; 0 means one for "
               "each socket." SETTING_HELP);
OPTION(cache_groups, .name = "node/cache-groups", .type = OPTION_INTEGER, .preset = "0",
       .help = "How many groups of cores with a common last cache a host has; 0 means one for each NUMA "
               "domain." SETTING_HELP);

static const Option* const counts[LEVEL_COUNT] = {NULL, &sockets, &numa_domains, &cache_groups};

bool hosts_have_domains;

static int (*domain_cores)[LEVEL_COUNT]; /* by host; 0 until they are read */

void domains_prepare(void)
{
  hosts_have_domains = setting_is_given(&sockets) || setting_is_given(&numa_domains) || setting_is_given(&cache_groups);
  if (hosts_have_domains)
    domain_cores = (int(*)[LEVEL_COUNT])NEW_ARRAY(int, (size_t)sim_host_count() * LEVEL_COUNT);
}

bool domain_level_is_given(const SimHost* host, HostLevel level)
{
  return level == LEVEL_HOST || (hosts_have_domains && setting_of(counts[level], host)->integer > 0);
}

const char* domain_setting(HostLevel level)
{
  return counts[level]->name;
}

static COLD void divide(const SimHost* host, int cores[LEVEL_COUNT])
{
  cores[LEVEL_HOST] = sim_host_cores(host);
  for (HostLevel level = LEVEL_SOCKET; level < LEVEL_COUNT; level++) {
    long outer = cores[LEVEL_HOST] / cores[level - 1];
    long count = domain_level_is_given(host, level) ? setting_of(counts[level], host)->integer : outer;
    if (count > DOMAIN_LIMIT)
      log_fatal("%s is %ld on %s, which is over the limit of %d", counts[level]->name, count, host->name, DOMAIN_LIMIT);
    if (cores[LEVEL_HOST] % count != 0)
      log_fatal("%s is %ld on %s, which does not divide its %d cores equally", counts[level]->name, count, host->name,
                cores[LEVEL_HOST]);
    if (count % outer != 0)
      log_fatal("%s is %ld on %s, but counts those of the whole host and must be a multiple of %ld",
                counts[level]->name, count, host->name, outer);
    cores[level] = cores[LEVEL_HOST] / (int)count;
  }
}

static int cores_of_domain(const SimHost* host, HostLevel level)
{
  if (!hosts_have_domains)
    return sim_host_cores(host);
  int* cores = domain_cores[host->index];
  if (cores[LEVEL_HOST] == 0)
    divide(host, cores);
  return cores[level];
}

int domain_count(const SimHost* host, HostLevel level)
{
  return sim_host_cores(host) / cores_of_domain(host, level);
}

int domain_of_core(const SimHost* host, HostLevel level, int core)
{
  assert(core >= 0 && core < sim_host_cores(host));
  return core / cores_of_domain(host, level);
}

NOINLINE HostLevel domain_shared_level(const SimHost* host, int core, int other_core)
{
  HostLevel level = LEVEL_CACHE;
  while (domain_of_core(host, level, core) != domain_of_core(host, level, other_core))
    level--;
  return level;
}

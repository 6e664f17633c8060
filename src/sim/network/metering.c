#include "sim/network/metering.h"

#include "base/pool.h"

typedef struct Metered {
  double bytes;
  double start;
  SimCallback arrived;
  void* data;
  int link_count;
  uint32_t size; /* of this block */
  SimLinkUsage* links[];
} Metered;

bool metering_is_on;

static SimLinkWatcher watcher;
static VECTOR(SimLinkUsage*) used;

void sim_links_watch(SimLinkWatcher new_watcher)
{
  metering_is_on = true;
  watcher = new_watcher ? new_watcher : watcher;
}

size_t sim_link_count(void)
{
  return used.count;
}

SimLinkUsage* sim_link_at(size_t index)
{
  return used.items[index];
}

static SimLinkUsage* usage_of(NetworkLink* link)
{
  if (!link->usage) {
    link->usage = NEW(SimLinkUsage);
    link->usage->name = link_name(link);
    link->usage->bandwidth = link->channel.capacity;
    VECTOR_PUSH(&used, link->usage);
  }
  return link->usage;
}

NOINLINE void* metering_begin(const Route* route, double bytes, SimCallback arrived, void* data)
{
  uint32_t size = sizeof(Metered) + route->hop_count * sizeof(SimLinkUsage*);
  Metered* metered = block_take(size);
  *metered = (Metered){bytes, sim_now, arrived, data, 0, size};
  for (const Hop* hop = route->hops; hop < route->hops + route->hop_count; hop++) {
    if (hop->share < 1) /* only acknowledgements pass here */
      continue;
    SimLinkUsage* link = usage_of(CONTAINER_OF(hop->channel, NetworkLink, channel));
    if (link->transfers++ == 0)
      link->busy_since = sim_now;
    metered->links[metered->link_count++] = link;
  }
  return metered;
}

void metering_end(void* data)
{
  Metered* metered = data;
  for (int i = 0; i < metered->link_count; i++) {
    SimLinkUsage* link = metered->links[i];
    link->bytes += metered->bytes;
    if (--link->transfers == 0)
      link->busy_seconds += sim_now - link->busy_since;
    if (watcher)
      watcher(link, metered->bytes, metered->start);
  }
  metered->arrived(metered->data);
  block_give(metered, metered->size);
}

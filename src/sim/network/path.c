#include "sim/network/path.h"

#include "base/map.h"
#include "sim/platform/cluster.h"
#include "sim/platform/host.h"

static NetworkLink* cluster_links; /* by number; zero until they are used */
static Map simgrid_links;

static void read_from_cluster(Path* path, const SimHost* from, const SimHost* to)
{
  if (!cluster_links)
    cluster_links = NEW_ARRAY(NetworkLink, cluster_link_count(platform_cluster));
  int numbers[CLUSTER_LONGEST_ROUTE];
  int count = cluster_route(platform_cluster, from->position, to->position, numbers);
  for (int i = 0; i < count; i++) {
    const LinkClass* class = cluster_link_class(platform_cluster, numbers[i]);
    NetworkLink* link = &cluster_links[numbers[i]];
    link->channel.capacity = class->bandwidth;
    link->is_shared = class->is_shared;
    path->latency += class->latency;
    VECTOR_PUSH(&path->links, link);
  }
}

static void read_from_simgrid(Path* path, const SimHost* from, const SimHost* to)
{
  SimgridRoute route = simgrid_route(from->simgrid, to->simgrid);
  path->latency = route.latency;
  for (int i = 0; i < route.count; i++) {
    NetworkLink* link = map_get(&simgrid_links, (uintptr_t)route.links[i], 0);
    if (!link) {
      SimgridLinkFacts facts = simgrid_link_facts(route.links[i]);
      link = NEW_LASTING(NetworkLink, 1);
      *link = (NetworkLink){.channel.capacity = facts.bandwidth, .is_shared = facts.shared, .name = facts.name};
      map_put(&simgrid_links, (uintptr_t)route.links[i], 0, link);
    }
    VECTOR_PUSH(&path->links, link);
  }
}

void path_read(Path* path, const SimHost* from, const SimHost* to)
{
  path->links.count = 0;
  path->latency = 0;
  (platform_cluster ? read_from_cluster : read_from_simgrid)(path, from, to);
}

const char* link_name(NetworkLink* link)
{
  if (!link->name)
    link->name = cluster_link_name(platform_cluster, (int)(link - cluster_links));
  return link->name;
}

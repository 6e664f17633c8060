/* Links are numbered: the loopbacks by host, the backbone, and then two for each cable, up and down.
 *
 * Hosts are level 0 of the tree. A node has a digit for each level: below its own level it says which of the parents
 * was taken on the way up, and from there on which of the children leads down to it. The digits, lowest first, make its
 * position in its level. Cables are numbered by level, by the position of their lower end, and by parent. */
#include "sim/platform/cluster.h"

#include <assert.h>

/* What the numbering needs to know of one level. */
typedef struct Level {
  int index;
  int hosts_below; /* one of its nodes */
  int above_host;  /* how many of its nodes are above any one host */
  int nodes;
  int first_node; /* counting through all levels */
  int first_cable;
} Level;

static int host_count(const Cluster* cluster)
{
  return (int)cluster->radicals.count;
}

static Level level_of_hosts(const Cluster* cluster)
{
  return (Level){.hosts_below = 1, .above_host = 1, .nodes = host_count(cluster)};
}

static Level level_above(const Cluster* cluster, Level level)
{
  assert(level.index < cluster->tree.levels);
  int children = cluster->tree.children[level.index], parents = cluster->tree.parents[level.index];
  return (Level){.index = level.index + 1,
                 .hosts_below = level.hosts_below * children,
                 .above_host = level.above_host * parents,
                 .nodes = level.nodes / children * parents,
                 .first_node = level.first_node + level.nodes,
                 .first_cable = level.first_cable + level.nodes * parents};
}

static int link_of(const Cluster* cluster, int cable, bool is_down)
{
  return host_count(cluster) + 1 + 2 * cable + (is_down && cluster->is_split);
}

char* cluster_host_name(const Cluster* cluster, int position)
{
  return text_format("%s%d%s", cluster->prefix, cluster->radicals.items[position], cluster->suffix);
}

int cluster_link_count(const Cluster* cluster)
{
  Level level = level_of_hosts(cluster);
  while (level.index < cluster->tree.levels)
    level = level_above(cluster, level);
  return link_of(cluster, level.first_cable, false);
}

const LinkClass* cluster_link_class(const Cluster* cluster, int link)
{
  return link > host_count(cluster)    ? &cluster->cable
         : link == host_count(cluster) ? &cluster->backbone
                                       : &cluster->loopback;
}

/* In names, switches count down from twice the number of hosts. */
static int name_of_node(const Cluster* cluster, Level level, int position)
{
  return level.index == 0 ? position : 3 * host_count(cluster) - 1 - (level.first_node + position);
}

static char* name_in_tree(const Cluster* cluster, int cable, const char* direction)
{
  Level level = level_of_hosts(cluster), above = level_above(cluster, level);
  for (; cable >= above.first_cable; above = level_above(cluster, level))
    level = above;
  int parents = cluster->tree.parents[level.index], children = cluster->tree.children[level.index];
  int child = (cable - level.first_cable) / parents, choice = (cable - level.first_cable) % parents;
  int parent =
      child % level.above_host + choice * level.above_host + child / level.above_host / children * above.above_host;
  return text_format("link_from_%d_%d_%d%s", name_of_node(cluster, level, child), name_of_node(cluster, above, parent),
                     cable, direction);
}

char* cluster_link_name(const Cluster* cluster, int link)
{
  if (link < host_count(cluster))
    return text_format("%s_link_%d_loopback", cluster->id, cluster->radicals.items[link]);
  if (link == host_count(cluster))
    return text_format("%s_backbone", cluster->id);
  int among_cables = link - link_of(cluster, 0, false), cable = among_cables / 2;
  const char* direction = !cluster->is_split ? "" : among_cables % 2 ? "_DOWN" : "_UP";
  return cluster->is_star ? text_format("%s_link_%d%s", cluster->id, cluster->radicals.items[cable], direction)
                          : name_in_tree(cluster, cable, direction);
}

/* A star's route has no link twice. */
static int route_in_star(const Cluster* cluster, int from, int to, int* links)
{
  int count = 0;
  links[count++] = link_of(cluster, from, false);
  if (cluster->backbone.bandwidth > 0)
    links[count++] = host_count(cluster);
  if (link_of(cluster, to, true) != links[0])
    links[count++] = link_of(cluster, to, true);
  return count;
}

/* D-mod-k: the destination's position chooses the parents, up to the first switch that is above both hosts. */
static int route_in_tree(const Cluster* cluster, int from, int to, int* links)
{
  int downs[FAT_TREE_MOST_LEVELS], height = 0;
  Level level = level_of_hosts(cluster);
  do {
    int parents = cluster->tree.parents[height];
    int first = level.first_cable + to % level.above_host * parents + to / level.above_host % parents;
    links[height] = link_of(cluster, first + from / level.hosts_below * level.above_host * parents, false);
    downs[height++] = link_of(cluster, first + to / level.hosts_below * level.above_host * parents, true);
    level = level_above(cluster, level);
  } while (from / level.hosts_below != to / level.hosts_below);
  for (int i = 0; i < height; i++)
    links[height + i] = downs[height - 1 - i];
  return 2 * height;
}

int cluster_route(const Cluster* cluster, int from, int to, int links[CLUSTER_LONGEST_ROUTE])
{
  if (from != to || cluster->loopback.bandwidth == 0)
    return (cluster->is_star ? route_in_star : route_in_tree)(cluster, from, to, links);
  links[0] = from;
  return 1;
}

/* Inside src/sim: a platform that is one star or fat tree, which Orrery lays out without SimGrid.
 *
 * SimGrid makes an object of each host and link, and joins a fat tree by comparing each node with all of the level
 * above. Here a link is a number and a route is arithmetic. Names and routes are the same as SimGrid's, which
 * teshsuite/sim/clusters.tesh checks. */
#pragma once

#include "base/vector.h"
#include "sim/platform/topology.h"

#include <libxml/tree.h>
#include <stdbool.h>

typedef struct LinkClass {
  double bandwidth; /* 0 if the cluster has no such link */
  double latency;
  bool is_shared;
} LinkClass;

typedef struct Cluster {
  char* id;
  char* prefix;
  char* suffix;
  VECTOR(int) radicals; /* by the position of the host */
  double speed;
  int cores;
  LinkClass cable; /* from a host or a switch to a switch above it */
  LinkClass backbone;
  LinkClass loopback;
  bool is_split; /* a cable is two links, one for each direction */
  bool is_star;
  FatTree tree; /* a star has one level and one switch */
} Cluster;

/* NULL if the <platform> holds anything else, or anything that SimGrid might refuse or warn of. */
Cluster* cluster_read(xmlNode* platform);
/* The least above 0, or INFINITY. */
double cluster_least_latency(const Cluster* cluster);
void cluster_free(Cluster* cluster);

/* cluster_routes.c. Names are allocated. */

enum { CLUSTER_LONGEST_ROUTE = 2 * FAT_TREE_MOST_LEVELS };

char* cluster_host_name(const Cluster* cluster, int position);
int cluster_link_count(const Cluster* cluster);
const LinkClass* cluster_link_class(const Cluster* cluster, int link);
char* cluster_link_name(const Cluster* cluster, int link);
/* Between the hosts at two positions. Returns the number of links. */
int cluster_route(const Cluster* cluster, int from, int to, int links[CLUSTER_LONGEST_ROUTE]);

/* Inside src/sim: the size of a <cluster> with a topology, found before SimGrid tries to build it. */
#pragma once

#include <stdbool.h>

typedef struct TopologySize {
  double hosts;
  double links;
  const char* fault; /* NULL, or what is wrong with the parameters */
} TopologySize;

/* Of a "TORUS", "FAT_TREE" or "DRAGONFLY" whose topo_parameters are `text`. */
TopologySize topology_measure(const char* topology, const char* text);

enum { FAT_TREE_MOST_LEVELS = 8 };

/* By level, from the hosts up. */
typedef struct FatTree {
  int levels;
  int children[FAT_TREE_MOST_LEVELS]; /* of a switch in the level above */
  int parents[FAT_TREE_MOST_LEVELS];  /* of a node */
} FatTree;

/* For parameters whose size is within the limits. False if it has more levels, or several links to one parent. */
bool topology_read_fat_tree(const char* text, FatTree* tree);

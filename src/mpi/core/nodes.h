/* How a group's ranks lie on hosts. A node is a host with at least one of them; nodes are numbered in the order of
 * their lowest ranks. */
#pragma once

#include "mpi/core/group.h"

typedef struct NodeLayout {
  int count;
  bool blocked;   /* each node holds consecutive ranks */
  int block_size; /* if all nodes hold equally many of those; else 0 */
  int* node_of;   /* for each rank */
  int* seat_of;   /* for each rank: its place among the ranks of its node */
  int* start;     /* for each node and one more: where its ranks begin in `ranks` */
  int* ranks;     /* node by node, rising within each */
} NodeLayout;

/* Worked out once for each group, by the first rank that asks. Lives as long as the group. */
const NodeLayout* group_nodes(Group* group);

/* In a large group, a division is quicker than a look into memory. */
static inline int node_of(const NodeLayout* layout, int rank)
{
  return layout->block_size ? rank / layout->block_size : layout->node_of[rank];
}

static inline int node_size(const NodeLayout* layout, int node)
{
  return layout->start[node + 1] - layout->start[node];
}

static inline int node_rank(const NodeLayout* layout, int node, int seat)
{
  return layout->ranks[layout->start[node] + seat];
}

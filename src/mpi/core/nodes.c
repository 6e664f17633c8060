#include "mpi/core/nodes.h"

#include "base/map.h"
#include "base/memory.h"
#include "runtime/rank.h"

/* The layout and its arrays are one block. */
static NodeLayout* allocate_layout(size_t size)
{
  NodeLayout* layout = memory_zeroed(1, sizeof *layout + (4 * size + 1) * sizeof(int));
  layout->node_of = (int*)(layout + 1);
  layout->seat_of = layout->node_of + size;
  layout->ranks = layout->seat_of + size;
  layout->start = layout->ranks + size;
  return layout;
}

const NodeLayout* group_nodes(Group* group)
{
  if (group->nodes)
    return group->nodes;
  NodeLayout* layout = group->nodes = allocate_layout(group->size);

  Map sizes = {0}; /* for each host, the entry of `start` in which its ranks are counted */
  for (int rank = 0; rank < group->size; rank++) {
    uintptr_t host = (uintptr_t)rank_with_id(group_member(group, rank))->host;
    int* size = map_get(&sizes, host, 0);
    if (!size)
      map_put(&sizes, host, 0, size = &layout->start[++layout->count]);
    layout->node_of[rank] = (int)(size - layout->start) - 1;
    layout->seat_of[rank] = (*size)++;
  }
  map_clear(&sizes, NULL);

  for (int node = 0; node < layout->count; node++)
    layout->start[node + 1] += layout->start[node];
  layout->blocked = true;
  for (int rank = 0; rank < group->size; rank++) {
    int place = layout->start[layout->node_of[rank]] + layout->seat_of[rank];
    layout->ranks[place] = rank;
    layout->blocked &= place == rank;
  }
  layout->block_size = layout->blocked && layout->count > 0 ? node_size(layout, 0) : 0;
  for (int node = 1; node < layout->count; node++)
    if (node_size(layout, node) != layout->block_size)
      layout->block_size = 0;
  return layout;
}

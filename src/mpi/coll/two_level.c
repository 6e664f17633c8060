/* Algorithms that send between nodes only from one leader on each. */
#include "mpi/coll/algorithms.h"

typedef struct Levels {
  Team node;
  Team leaders;
  bool leads;
  int root_node;
  int root_leader; /* a rank of the group */
} Levels;

static Levels levels_of(const Stage* stage)
{
  const NodeLayout* nodes = group_nodes(stage->collective->comm->group);
  int rank = stage->team.rank;
  int root_node = nodes->node_of[stage->root];
  return (Levels){team_of_node(nodes, rank), team_of_leaders(nodes, rank), nodes->seat_of[rank] == 0, root_node,
                  node_rank(nodes, root_node, 0)};
}

/* Posts this rank's part, if it has one, in moving the data between two members. */
static void hand_over(Stage* stage, int from, int to)
{
  if (from != to && stage->team.rank == from)
    stage_send(stage, to, stage->data);
  else if (from != to && stage->team.rank == to)
    stage_receive(stage, from, stage->data);
}

bool barrier_two_level(Stage* stage)
{
  Levels levels = levels_of(stage);
  STAGE_BEGIN;
  STAGE_CALL(barrier_dissemination, levels.node);
  if (levels.leads)
    STAGE_CALL(barrier_dissemination, levels.leaders);
  STAGE_CALL(bcast_binomial, levels.node);
  STAGE_END;
}

bool bcast_two_level(Stage* stage)
{
  Levels levels = levels_of(stage);
  bool beside_root = levels.leaders.rank == levels.root_node;
  STAGE_BEGIN;
  STAGE_AWAIT(hand_over(stage, stage->root, levels.root_leader));
  if (levels.leads)
    STAGE_CALL(bcast_flat, levels.leaders, stage->data, .root = levels.root_node);
  STAGE_CALL(bcast_flat, levels.node, stage->data,
             .root = beside_root ? group_nodes(stage->collective->comm->group)->seat_of[stage->root] : 0);
  STAGE_END;
}

bool reduce_two_level(Stage* stage)
{
  Levels levels = levels_of(stage);
  STAGE_BEGIN;
  STAGE_CALL(reduce_flat, levels.node, stage->data);
  if (levels.leads)
    STAGE_CALL(reduce_flat, levels.leaders, stage->data, .root = levels.root_node);
  STAGE_AWAIT(hand_over(stage, levels.root_leader, stage->root));
  STAGE_END;
}

bool allreduce_two_level(Stage* stage)
{
  Levels levels = levels_of(stage);
  STAGE_BEGIN;
  STAGE_CALL(reduce_flat, levels.node, stage->data);
  if (levels.leads)
    STAGE_CALL(allreduce_flat, levels.leaders, stage->data);
  STAGE_CALL(bcast_flat, levels.node, stage->data);
  STAGE_END;
}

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
  int root_node = node_of(nodes, stage->root);
  Team node = team_of_node(nodes, rank);
  return (Levels){node, team_of_leaders(nodes, rank), node.rank == 0, root_node, node_rank(nodes, root_node, 0)};
}

/* Posts this rank's part, if it has one, in moving the data between two members. */
static void hand_over(Stage* stage, int from, int to)
{
  if (from != to && stage->team.rank == from)
    stage_send(stage, to, stage->data);
  else if (from != to && stage->team.rank == to)
    stage_receive(stage, from, stage->data);
}

/* In shared memory the root writes once, and all read at the same time. */
static bool bcast_at_once(Stage* stage)
{
  STAGE_BEGIN;
  if (stage->team.rank != stage->root)
    stage_receive(stage, stage->root, stage->data);
  for (int member = 0; stage->team.rank == stage->root && member < stage->team.size; member++)
    if (member != stage->root)
      stage_send(stage, member, stage->data);
  STAGE_YIELD;
  STAGE_END;
}

static Algorithm bcast_in_node(const Stage* stage)
{
  return stage->shares_memory ? bcast_at_once : bcast_flat;
}

bool barrier_two_level(Stage* stage)
{
  Levels levels = levels_of(stage);
  STAGE_BEGIN;
  STAGE_CALL(stage->shares_memory ? reduce_binomial : barrier_dissemination, levels.node);
  if (levels.leads)
    STAGE_CALL(barrier_dissemination, levels.leaders);
  STAGE_CALL(stage->shares_memory ? bcast_at_once : bcast_binomial, levels.node);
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
  STAGE_CALL(bcast_in_node(stage), levels.node, stage->data,
             .root = beside_root ? group_nodes(stage->collective->comm->group)->seat_of[stage->root] : 0);
  STAGE_END;
}

bool reduce_two_level(Stage* stage)
{
  Levels levels = levels_of(stage);
  STAGE_BEGIN;
  STAGE_CALL(stage->shares_memory ? reduce_binomial : reduce_flat, levels.node, stage->data);
  if (levels.leads)
    STAGE_CALL(reduce_flat, levels.leaders, stage->data, .root = levels.root_node);
  STAGE_AWAIT(hand_over(stage, levels.root_leader, stage->root));
  STAGE_END;
}

bool allreduce_two_level(Stage* stage)
{
  Levels levels = levels_of(stage);
  STAGE_BEGIN;
  STAGE_CALL(stage->shares_memory ? reduce_binomial : reduce_flat, levels.node, stage->data);
  if (levels.leads)
    STAGE_CALL(allreduce_flat, levels.leaders, stage->data);
  STAGE_CALL(bcast_in_node(stage), levels.node, stage->data);
  STAGE_END;
}

static bool in_shared_memory(Stage* stage, Algorithm algorithm)
{
  stage->shares_memory = true;
  return stage_become(stage, algorithm);
}

bool barrier_shared(Stage* stage)
{
  return in_shared_memory(stage, barrier_two_level);
}

bool bcast_shared(Stage* stage)
{
  return in_shared_memory(stage, bcast_two_level);
}

bool reduce_shared(Stage* stage)
{
  return in_shared_memory(stage, reduce_two_level);
}

bool allreduce_shared(Stage* stage)
{
  return in_shared_memory(stage, allreduce_two_level);
}

bool allgather_shared(Stage* stage)
{
  Levels levels = levels_of(stage);
  Cuts by_node = stage->cuts;
  by_node.firsts = group_nodes(stage->collective->comm->group)->start;
  int leader = stage->team.rank - levels.node.rank;
  STAGE_BEGIN;
  stage->shares_memory = true;
  if (!levels.leads)
    stage_send(stage, leader, stage_block_of(stage, stage->team.rank));
  for (int seat = 1; levels.leads && seat < levels.node.size; seat++)
    stage_receive(stage, leader + seat, stage_block_of(stage, leader + seat));
  STAGE_YIELD;
  if (levels.leads)
    STAGE_CALL(allgather_flat, levels.leaders, stage->data, by_node);
  STAGE_CALL(bcast_at_once, levels.node, stage->data);
  STAGE_END;
}

/* Reductions whose result is one whole vector. */
#include "mpi/coll/algorithms.h"

bool reduce_binomial(Stage* stage)
{
  Team* team = &stage->team;
  STAGE_BEGIN;
  if (stage_commutes(stage)) { /* else the tree must keep the order of the ranks, and so ends at member 0 */
    *team = team_from(*team, stage->root);
    stage->root = 0;
  }
  if (binomial_subtree(team) > 1)
    stage_allocate(stage, stage->data.size);
  for (stage->round = 1; stage->round < binomial_subtree(team); stage->round *= 2) {
    STAGE_AWAIT(stage_receive(stage, team->rank + stage->round, stage->spare));
    STAGE_COMBINE(stage->data, stage->spare, team->rank + stage->round);
  }
  if (team->rank != 0 || stage->root != 0)
    STAGE_AWAIT(stage_send(stage, team->rank ? team->rank - binomial_reach(team) : stage->root, stage->data));
  if (team->rank == stage->root && stage->root != 0)
    STAGE_AWAIT(stage_receive(stage, 0, stage->data));
  STAGE_END;
}

bool reduce_fold(Stage* stage)
{
  Fold fold = fold_of(&stage->team, stage->root);
  STAGE_BEGIN;
  if (fold.is_active) {
    STAGE_AWAIT(stage_receive(stage, fold.partner, stage_allocate(stage, stage->data.size)));
    STAGE_COMBINE(stage->data, stage->spare, fold.partner);
  } else {
    STAGE_AWAIT(stage_send(stage, fold.partner, stage->data));
  }
  STAGE_END;
}

void stage_unfold(Stage* stage, const Fold* fold, PackedData data)
{
  (fold->is_active ? stage_send : stage_receive)(stage, fold->partner, data);
}

bool allreduce_doubling(Stage* stage)
{
  Fold fold = fold_of(&stage->team, -1);
  STAGE_BEGIN;
  if (fold.partner >= 0)
    STAGE_CALL(reduce_fold, stage->team, stage->data, .root = -1);
  if (fold.is_active)
    stage_allocate(stage, stage->data.size);
  for (stage->round = 1; fold.is_active && stage->round < fold.size; stage->round *= 2) {
    int other = fold_member(&fold, fold.new_rank ^ stage->round);
    if (2 * stage->round < fold.size)
      stage_expect_partner(stage, fold_member(&fold, fold.new_rank ^ 2 * stage->round));
    STAGE_EXCHANGE(other, stage->data, other, stage->spare);
    STAGE_COMBINE(stage->data, stage->spare, fold_member(&fold, fold.new_rank ^ stage->round));
  }
  if (fold.partner >= 0)
    STAGE_AWAIT(stage_unfold(stage, &fold, stage->data));
  STAGE_END;
}

/* In Rabenseifner's algorithms, the part of the vector that an active member keeps after the round with that distance.
 */
static PackedData kept_part(const Stage* stage, const Fold* fold, int new_rank, int distance)
{
  Cuts cuts = cuts_even(stage->data.size, stage_unit(stage), fold->size);
  int first = 0;
  int count = fold->size;
  for (int bit = 1; bit <= distance; bit *= 2) {
    count /= 2;
    first += new_rank & bit ? count : 0;
  }
  return packed_blocks(stage->data, &cuts, first, count);
}

/* A reduce-scatter by recursive halving. It begins with the nearest partner, which keeps the operands in rank order. */
static bool reduce_in_parts(Stage* stage)
{
  Fold fold = fold_of(&stage->team, stage->root);
  STAGE_BEGIN;
  if (fold.partner >= 0)
    STAGE_CALL(reduce_fold, stage->team, stage->data, .root = stage->root);
  if (fold.is_active && fold.size > 1)
    stage_allocate(stage, kept_part(stage, &fold, fold.new_rank, 1).size);
  for (stage->round = 1; fold.is_active && stage->round < fold.size; stage->round *= 2) {
    int other = fold.new_rank ^ stage->round;
    STAGE_EXCHANGE(fold_member(&fold, other), kept_part(stage, &fold, other, stage->round), fold_member(&fold, other),
                   packed_part(stage->spare, 0, kept_part(stage, &fold, fold.new_rank, stage->round).size));
    STAGE_COMBINE(kept_part(stage, &fold, fold.new_rank, stage->round), stage->spare,
                  fold_member(&fold, fold.new_rank ^ stage->round));
  }
  STAGE_END;
}

bool reduce_rabenseifner(Stage* stage)
{
  Fold fold = fold_of(&stage->team, stage->root);
  int from_root = fold.new_rank ^ fold_new_rank(&fold, stage->root);
  STAGE_BEGIN;
  STAGE_CALL(reduce_in_parts, stage->team, stage->data, .root = stage->root);
  for (stage->round = fold.size / 2; fold.is_active && stage->round > 0; stage->round /= 2) {
    int other = fold.new_rank ^ stage->round;
    if (from_root & stage->round) {
      STAGE_AWAIT(stage_send(stage, fold_member(&fold, other), kept_part(stage, &fold, fold.new_rank, stage->round)));
      break;
    }
    STAGE_AWAIT(stage_receive(stage, fold_member(&fold, other), kept_part(stage, &fold, other, stage->round)));
  }
  STAGE_END;
}

bool allreduce_rabenseifner(Stage* stage)
{
  Fold fold = fold_of(&stage->team, -1);
  STAGE_BEGIN;
  STAGE_CALL(reduce_in_parts, stage->team, stage->data, .root = -1);
  for (stage->round = fold.size / 2; fold.is_active && stage->round > 0; stage->round /= 2) {
    int other = fold.new_rank ^ stage->round;
    STAGE_EXCHANGE(fold_member(&fold, other), kept_part(stage, &fold, fold.new_rank, stage->round),
                   fold_member(&fold, other), kept_part(stage, &fold, other, stage->round));
  }
  if (fold.partner >= 0)
    STAGE_AWAIT(stage_unfold(stage, &fold, stage->data));
  STAGE_END;
}

bool allreduce_ring(Stage* stage)
{
  const Team* team = &stage->team;
  STAGE_BEGIN;
  stage->cuts = cuts_even(stage->data.size, stage_unit(stage), team->size);
  stage_allocate(stage, cuts_start(&stage->cuts, 1));
  for (stage->round = 1; stage->round < team->size; stage->round++) {
    STAGE_EXCHANGE(team_wrap(team, team->rank + 1), stage_block_of(stage, team->rank - stage->round),
                   team_wrap(team, team->rank - 1), stage->spare);
    STAGE_COMBINE(stage_block_of(stage, team->rank - stage->round - 1), stage->spare, 0);
  }
  STAGE_CALL(allgather_ring, *team, stage->data, stage->cuts);
  STAGE_END;
}

bool allreduce_reduce_bcast(Stage* stage)
{
  STAGE_BEGIN;
  STAGE_CALL(reduce_chosen, stage->team, stage->data);
  STAGE_CALL(bcast_chosen, stage->team, stage->data);
  STAGE_END;
}

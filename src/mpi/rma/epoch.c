#include "mpi/rma/epoch.h"

#include "base/pool.h"
#include "protocol/wire.h"

#include <assert.h>

enum { MOST_LISTED_TARGETS = 8 };

static Pool targets = POOL_OF(RmaTarget), notices = POOL_OF(Notice);

RmaTarget* target_find(const Win* origin, int rank)
{
  for (RmaTarget* target = origin->listed_targets; target; target = target->next_listed)
    if (target->rank == rank)
      return target;
  return map_count(&origin->other_targets) == 0 ? NULL : map_get(&origin->other_targets, rank, 0);
}

RmaTarget* target_get(Win* origin, int rank)
{
  RmaTarget* target = target_find(origin, rank);
  if (target)
    return target;
  *(target = pool_take(&targets)) = (RmaTarget){.origin = origin, .win = origin->body->members[rank], .rank = rank};
  int listed = 0;
  RmaTarget** end = &origin->listed_targets;
  for (; *end; end = &(*end)->next_listed)
    listed++;
  if (listed < MOST_LISTED_TARGETS)
    *end = target;
  else
    map_put(&origin->other_targets, rank, 0, target);
  return target;
}

static void target_free(void* target)
{
  assert(list_is_empty(&((RmaTarget*)target)->unserved) && ((RmaTarget*)target)->in_service == 0);
  pool_give(&targets, target);
}

static void target_remove(RmaTarget* target)
{
  RmaTarget** place = &target->origin->listed_targets;
  while (*place && *place != target)
    place = &(*place)->next_listed;
  if (*place)
    *place = target->next_listed;
  else
    map_remove(&target->origin->other_targets, target->rank, 0);
  target_free(target);
}

void target_tidy(RmaTarget* target)
{
  if (!target->pending.remote.count && !target->lock && !target->posts && !target->started && !target->flushes)
    target_remove(target);
}

void targets_clear(Win* origin)
{
  while (origin->listed_targets)
    target_remove(origin->listed_targets);
  map_clear(&origin->other_targets, target_free);
}

int epoch_require_none(const Win* win)
{
  static const char* const open_epochs[] = {
      [EPOCH_FENCE] = "MPI_Win_fence has not completed the operations since the last one",
      [EPOCH_START] = "MPI_Win_complete has not ended the epoch of MPI_Win_start",
      [EPOCH_LOCK] = "MPI_Win_unlock has not ended the epoch of MPI_Win_lock",
      [EPOCH_LOCK_ALL] = "MPI_Win_unlock_all has not ended the epoch of MPI_Win_lock_all"};
  if (win->epoch == EPOCH_NONE || (win->epoch == EPOCH_FENCE && !win->fence_used))
    return MPI_SUCCESS;
  return win_fail(win, NO_TARGET, MPI_ERR_RMA_SYNC, "%s", open_epochs[win->epoch]);
}

int epoch_check_assert(const Win* win, int assertion, int allowed)
{
  if ((assertion & ~allowed) == 0)
    return MPI_SUCCESS;
  return win_fail(win, NO_TARGET, MPI_ERR_ASSERT, "this call does not take the assertion %d", assertion & ~allowed);
}

static void notice_arrived(void* data)
{
  Notice* notice = data;
  instr_link_end(notice->link);
  notice->arrived(notice);
  object_release(notice->from);
  object_release(notice->to);
  pool_give(&notices, notice);
}

void notice_send(Win* from, Win* to, void (*arrived)(const Notice* notice), void* data)
{
  Notice* notice = pool_take(&notices);
  *notice = (Notice){
      .from = object_retain(from), .to = object_retain(to), .sent_at = sim_now, .arrived = arrived, .data = data};
  notice->link = instr_link_begin(LINK_INTERNAL, win_rank(from), win_rank(to), 0);
  wire_send(win_rank(from), win_rank(to), 0, notice_arrived, notice);
}

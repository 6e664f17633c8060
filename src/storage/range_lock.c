#include "storage/range_lock.h"

#include "instr/events.h"
#include "runtime/diagnosis/explanation.h"

typedef struct Holder {
  Link of_sharers; /* while `shared` is not empty */
  const void* owner;
  const Rank* rank;
  Extents shared;
  Extents exclusive;
} Holder;

typedef struct Waiter {
  Link link;
  const StorageFile* file;
  RangeLock wanted;
  Latch granted;
} Waiter;

typedef struct RangeLocks {
  Map holders;       /* by owner */
  Extents exclusive; /* of all holders, which own them */
  List sharers;
  List waiters; /* in the order they came */
} RangeLocks;

static Map waiters_by_rank; /* one for each rank that has any */

bool range_lock_conflicts(const StorageFile* file, const RangeLock* wanted, RangeLock* conflict)
{
  const RangeLocks* locks = file->locks;
  if (!locks || wanted->mode == RANGE_UNLOCKED)
    return false;
  const Extent* held;
  for (int64_t start = wanted->start; (held = extents_first(&locks->exclusive, start, wanted->end));
       start = held->end) {
    const Holder* holder = held->owner;
    *conflict = (RangeLock){holder->owner, holder->rank, RANGE_EXCLUSIVE, held->start, held->end};
    if (holder->owner != wanted->owner)
      return true;
  }
  if (wanted->mode == RANGE_EXCLUSIVE)
    LIST_EACH (Holder, holder, &locks->sharers, of_sharers)
      if (holder->owner != wanted->owner && (held = extents_first(&holder->shared, wanted->start, wanted->end))) {
        *conflict = (RangeLock){holder->owner, holder->rank, RANGE_SHARED, held->start, held->end};
        return true;
      }
  return false;
}

static void record(RangeLocks* locks, const RangeLock* lock)
{
  Holder* holder = map_get(&locks->holders, (uintptr_t)lock->owner, 0);
  if (!holder) {
    map_put(&locks->holders, (uintptr_t)lock->owner, 0, holder = NEW(Holder));
    *holder = (Holder){.owner = lock->owner, .rank = lock->rank};
  }
  if (holder->shared.bytes > 0)
    list_remove(&locks->sharers, &holder->of_sharers);
  extents_erase(&holder->shared, lock->start, lock->end);
  for (Extent own; (own = extents_part(&holder->exclusive, lock->start, lock->end)).start < lock->end;) {
    extents_erase(&holder->exclusive, own.start, own.end);
    extents_erase(&locks->exclusive, own.start, own.end);
  }
  Extent range = {lock->start, lock->end, .owner = holder};
  if (lock->mode != RANGE_UNLOCKED)
    extents_put(lock->mode == RANGE_SHARED ? &holder->shared : &holder->exclusive, range);
  if (lock->mode == RANGE_EXCLUSIVE)
    extents_put(&locks->exclusive, range);
  if (holder->shared.bytes > 0)
    list_append(&locks->sharers, &holder->of_sharers);
  else if (holder->exclusive.bytes == 0)
    free(map_remove(&locks->holders, (uintptr_t)lock->owner, 0));
}

/* Stops when what was given up has all been taken again, so that a queue for one lock moves in constant time. */
static void grant_waiters(StorageFile* file, const RangeLock* released)
{
  LIST_EACH_SAFE (Waiter, waiter, &file->locks->waiters, link) {
    const RangeLock* wanted = &waiter->wanted;
    if (range_lock_conflicts(file, wanted, &(RangeLock){0}))
      continue;
    record(file->locks, wanted);
    list_remove(&file->locks->waiters, &waiter->link);
    instr_partner_came_at(wanted->rank, released->rank, sim_now);
    latch_count_down(&waiter->granted);
    if (wanted->mode == RANGE_EXCLUSIVE && wanted->start <= released->start && wanted->end >= released->end)
      return;
  }
}

void range_lock_set(StorageFile* file, const RangeLock* lock)
{
  if (!file->locks)
    file->locks = NEW(RangeLocks);
  record(file->locks, lock);
  if (lock->mode != RANGE_EXCLUSIVE)
    grant_waiters(file, lock);
  if (map_count(&file->locks->holders) == 0) {
    free(file->locks);
    file->locks = NULL;
  }
}

static void explain_wait(const void* subject, Explanation* explanation)
{
  const Waiter* waiter = subject;
  RangeLock conflict;
  if (!range_lock_conflicts(waiter->file, &waiter->wanted, &conflict))
    return;
  explanation_add(explanation, "rank %d holds a lock on %s", conflict.rank->id, waiter->file->path);
  explanation->awaited_id = conflict.rank->id;
}

void range_lock_await(StorageFile* file, const RangeLock* wanted)
{
  Waiter* waiter = NEW(Waiter);
  *waiter = (Waiter){.file = file, .wanted = *wanted, .granted.count = 1};
  uint64_t id = wanted->rank->id;
  list_append(&file->locks->waiters, &waiter->link);
  map_remove(&waiters_by_rank, id, 0);
  map_put(&waiters_by_rank, id, 0, waiter);
  latch_await(&waiter->granted, (WaitReason){explain_wait, waiter});
  if (map_get(&waiters_by_rank, id, 0) == waiter)
    map_remove(&waiters_by_rank, id, 0);
  free(waiter);
}

/* Like Linux, it follows only a few steps. */
bool range_lock_would_deadlock(const StorageFile* file, const RangeLock* wanted)
{
  enum { MOST_STEPS = 10 };
  const void* asker = wanted->owner;
  RangeLock conflict;
  for (int step = 0; step < MOST_STEPS && range_lock_conflicts(file, wanted, &conflict); step++) {
    if (conflict.owner == asker)
      return true;
    const Waiter* next = map_get(&waiters_by_rank, conflict.rank->id, 0);
    if (!next || next->granted.count == 0 || next->wanted.owner != conflict.owner)
      return false;
    file = next->file;
    wanted = &next->wanted;
  }
  return false;
}

void range_lock_release_all(StorageFile* file, const void* owner)
{
  const Holder* holder = file->locks ? map_get(&file->locks->holders, (uintptr_t)owner, 0) : NULL;
  if (holder)
    range_lock_set(file, &(RangeLock){owner, holder->rank, RANGE_UNLOCKED, 0, INT64_MAX});
}

/* Windows: one body for all ranks, and each rank's own part, in which it is both an origin and a target. */
#pragma once

#include "base/map.h"
#include "mpi/core/comm.h"
#include "mpi/core/observer.h"
#include "sim/kernel/lock.h"

typedef struct Win Win;

/* MPI_Win_lock_all takes a shared lock on every target, so it conflicts with an exclusive lock on any. Both kinds pass
 * this gate first, in the order they come, and it admits only one kind at a time. */
typedef struct Gate {
  List holders; /* locks on all targets, or exclusive locks, never both */
  List waiting;
} Gate;

typedef struct WinBody {
  Object object;
  int flavor;
  bool short_of_memory; /* some rank could not allocate its part */
  Win** members;
  char* shared_segment;
  Gate gate;
  void* observed; /* see mpi/core/observer.h */
} WinBody;

/* Operations that have not completed. */
typedef struct Pending {
  Latch local;  /* the origin's buffers are in use */
  Latch remote; /* the origin does not know yet that they have taken effect */
} Pending;

typedef enum Epoch { EPOCH_NONE, EPOCH_FENCE, EPOCH_START, EPOCH_LOCK, EPOCH_LOCK_ALL } Epoch;

struct Win {
  Object object;
  WinBody* body;
  Comm* comm; /* a private one */
  Info* hints;
  char* base;
  MPI_Aint size;
  MPI_Aint unit;
  int unit_attribute;
  void* observed;

  /* As an origin. */
  Epoch epoch;
  bool fence_used; /* operations were issued since the last fence */
  unsigned fences;
  /* The RmaTargets that have any state. Most origins have few, which a list holds in less time and memory. */
  struct RmaTarget* listed_targets;
  Map other_targets; /* by rank */
  Pending pending;
  int locks; /* on single targets */
  int exclusive_locks;
  struct Lock* lock_on_all;
  Latch unposted;   /* the targets whose post MPI_Win_start still waits for */
  Group* started;   /* the group of MPI_Win_start */
  double idle_time; /* of the last flush or unlock that had nothing to wait for */
  int idle_target;
  int64_t idle_flushes; /* in a row, after the first */

  /* As a target. */
  SimLock lock;
  List early;       /* operations that came before the fence that opens their epoch */
  Group* posted;    /* the group of MPI_Win_post */
  Latch incomplete; /* how many of those origins have not completed */
  void* regions;    /* of a dynamic window: a tsearch tree */
  int empty_regions;
};

static inline Rank* win_rank(const Win* win)
{
  return win->object.owner->rank;
}

/* These are collective. `base_result` is a void**, as in the standard. */
int win_create(void* base, MPI_Aint size, MPI_Aint unit, const Info* info, Comm* comm, Win** win);
int win_allocate(MPI_Aint size, MPI_Aint unit, const Info* info, Comm* comm, void* base_result, Win** win);
int win_allocate_shared(MPI_Aint size, MPI_Aint unit, const Info* info, Comm* comm, void* base_result, Win** win);
int win_create_dynamic(const Info* info, Comm* comm, Win** win);
/* Comes before the user's handle is dropped. */
int win_free(Win* win);

int win_shared_query(Win* win, int rank, MPI_Aint* size, MPI_Count* unit, void* base_result);
int win_get_group(const Win* win, Group** group);
int win_set_info(Win* win, const Info* info);
int win_get_info(const Win* win, Info** info);

/* For win_fail: the fault concerns no one target. */
enum { NO_TARGET = MPI_PROC_NULL };
/* Raises an error whose reason names the window and the target. */
COLD int win_fail(const Win* win, int target, int error_class, const char* format, ...) PRINTF_LIKE(4);

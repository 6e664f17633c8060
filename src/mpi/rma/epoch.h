/* What fences, post-start-complete-wait and locks share: an origin's state for each target, and control messages. */
#pragma once

#include "instr/events.h"
#include "mpi/rma/win.h"
#include "runtime/diagnosis/explanation.h"

/* An origin's state for one target. It is made on demand, and freed when no operation, lock or post is left in it. */
typedef struct RmaTarget {
  Win* origin;
  Win* win; /* the target's own part */
  struct RmaTarget* next_listed;
  int rank;
  int in_service; /* ordered operations that have yet to take effect, the last at `served_until` */
  double served_until;
  Pending pending;
  List unserved;     /* ordered operations that have not arrived, or follow one that has not; oldest first */
  List reading;      /* large gets whose reply is on its way, and whose data has not been copied */
  struct Lock* lock; /* held or asked for */
  int posts;         /* the target's MPI_Win_post calls that no start has used; -1 while a start waits for one */
  int flushes;       /* under way */
  bool started;
  int completions; /* notices of MPI_Win_complete that wait for the operations issued before them */
} RmaTarget;

RmaTarget* target_find(const Win* origin, int rank);
RmaTarget* target_get(Win* origin, int rank);
/* Frees the state if nothing is left in it. */
void target_tidy(RmaTarget* target);
void targets_clear(Win* origin);

/* MPI_ERR_RMA_SYNC if an access epoch is open. A fence that no operation has followed has opened none. */
int epoch_require_none(const Win* win);
/* MPI_ERR_ASSERT if it has bits other than `allowed`. */
int epoch_check_assert(const Win* win, int assertion, int allowed);
static inline bool epoch_is_passive(const Win* win)
{
  return win->epoch == EPOCH_LOCK || win->epoch == EPOCH_LOCK_ALL;
}

/* A control message between two ranks of a window. It holds references to both their parts. */
typedef struct Notice {
  Win* from;
  Win* to;
  double sent_at;
  void (*arrived)(const struct Notice* notice);
  void* data;
  EventLink* link;
} Notice;

void notice_send(Win* from, Win* to, void (*arrived)(const Notice* notice), void* data);

/* The one way in which a thread of a rank waits, in simulated time.
 *
 * A thread waits in the queue of the thing that it needs, and whoever changes that thing wakes the queue. Waking says
 * only that something may have changed, so a waiter tests its condition in a loop:
 *
 *   while (!port->answered)
 *     wait_on(&port->callers, (WaitReason){explain_port, port});
 *
 * The frames of a blocked thread may be moved aside (sim/kernel/shared_stack.h). So a queue must not lie on a stack,
 * nor anything else that a callback or another rank reaches without rank_address.
 */
#pragma once

#include "sim/kernel/task.h"

struct Explanation;

/* What a thread waits for. `explain` is asked only if the wait turns out to be for ever (diagnosis/explanation.h). */
typedef struct WaitReason {
  void (*explain)(const void* subject, struct Explanation* explanation);
  const void* subject;
} WaitReason;

/* For what ends by itself, such as a transfer. */
#define WAIT_BOUNDED ((WaitReason){NULL, NULL})

/* A zeroed queue is empty. */
typedef struct WaitQueue {
  List threads;
} WaitQueue;

/* A thread of a rank. What a message needs of it is in one cache line. */
typedef struct Thread {
  SimTask* task;
  struct Frame* frame; /* the innermost MPI call under way; belongs to src/bindings */
  int number;          /* in its rank, from 0 for the main thread; that of one that has ended is used again */
  /* Only wait.c writes these four. */
  bool takes_deferred;
  WaitQueue* queue; /* the one that it is in, or NULL */
  Link in_queue;
  WaitReason reason; /* zero unless it is in wait_on or wait_apart */
  struct Rank* rank;
} Thread;

/* Blocks the running thread until the queue is woken or a call is deferred to its rank, and runs such calls. `queue` is
 * NULL for wait_wake_for. */
void wait_on(WaitQueue* queue, WaitReason reason);
/* The same, for `seconds` at most. True if the wait ended before then. */
bool wait_at_most(WaitQueue* queue, double seconds);
/* Blocks for exactly that long. Runs no deferred calls. */
void wait_sleep(double seconds);

/* For a wait outside MPI, which runs no deferred calls either. `seconds` may be INFINITY, and `queue` NULL. True if the
 * thread was woken in time. */
bool wait_apart(WaitQueue* queue, WaitReason reason, double seconds);

/* Wakes one thread, unless it is awake or in wait_sleep. */
void wait_wake(Thread* thread);
/* The same, if that is the subject of its reason. A thing that has only one waiter thus needs no queue. */
void wait_wake_for(Thread* thread, const void* subject);
/* Like wait_wake, for another thread of the running rank, which then runs before those of other ranks. */
void wait_wake_sibling(Thread* thread);
/* Another thread of the running rank will never run again. */
void wait_for_ever(Thread* thread);
/* Wakes the thread that has waited longest, in a queue that is not empty. */
void wait_wake_first(WaitQueue* queue);

static inline void wait_wake_all(WaitQueue* queue)
{
  while (!list_is_empty(&queue->threads))
    wait_wake_first(queue);
}

/* A count of things that have yet to happen, with the threads that wait for them all. It may be raised again. */
typedef struct Latch {
  int count;
  WaitQueue waiters;
} Latch;

/* Also a SimCallback, whose data is the latch. */
static inline void latch_count_down(void* data)
{
  Latch* latch = (Latch*)data;
  if (--latch->count == 0)
    wait_wake_all(&latch->waiters);
}

static inline void latch_await(Latch* latch, WaitReason reason)
{
  while (latch->count > 0)
    wait_on(&latch->waiters, reason);
}

/* For one wait, which frees it. */
Latch* latch_new(int count);
void latch_await_and_free(Latch* latch, WaitReason reason);

/* Work that has to run on a thread of a rank, because it calls that rank's user code. */
typedef struct DeferredCall {
  Link link;
  void (*run)(struct DeferredCall* call);
} DeferredCall;

/* The call runs as soon as a thread of the rank is in wait_on, wait_at_most or thread_run_deferred. */
void rank_defer(struct Rank* rank, DeferredCall* call);
void thread_run_deferred(void);

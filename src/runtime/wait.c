#include "runtime/wait.h"

#include "base/pool.h"
#include "runtime/state.h"

#include <assert.h>
#include <math.h>

static Pool latches = POOL_OF(Latch);

static void enter(Thread* thread, WaitQueue* queue)
{
  assert(!thread->queue && !sim_task_stack_holds(thread->task, queue));
  thread->queue = queue;
  if (queue)
    list_append(&queue->threads, &thread->in_queue);
}

static void leave(Thread* thread)
{
  if (thread->queue)
    list_remove(&thread->queue->threads, &thread->in_queue);
  thread->queue = NULL;
}

static COLD void run_deferred(Rank* rank)
{
  bool needed_memory = thread_set_needs_memory(true);
  for (DeferredCall* call; (call = LIST_ITEM(list_pop(&rank->deferred), DeferredCall, link));) {
    rank->has_deferred = !list_is_empty(&rank->deferred);
    call->run(call);
  }
  thread_set_needs_memory(needed_memory);
}

/* The thread has left its queue by now, so a call may wait in turn. */
void thread_run_deferred(void)
{
  if (UNLIKELY(rank_current->has_deferred))
    run_deferred(rank_current);
}

static inline bool block(WaitQueue* queue, WaitReason reason, double seconds, bool takes_deferred)
{
  Thread* thread = thread_current();
  bool woken = true;
  enter(thread, queue);
  thread->reason = reason;
  thread->takes_deferred = takes_deferred;
  if (seconds == INFINITY)
    sim_task_block();
  else
    woken = sim_task_nap(seconds);
  thread->takes_deferred = false;
  thread->reason = WAIT_BOUNDED;
  leave(thread);
  return woken;
}

FLATTENED void wait_on(WaitQueue* queue, WaitReason reason)
{
  if (LIKELY(!rank_current->has_deferred))
    block(queue, reason, INFINITY, true);
  thread_run_deferred();
}

bool wait_at_most(WaitQueue* queue, double seconds)
{
  bool woken = rank_current->has_deferred || block(queue, WAIT_BOUNDED, seconds, true);
  thread_run_deferred();
  return woken;
}

bool wait_apart(WaitQueue* queue, WaitReason reason, double seconds)
{
  return block(queue, reason, seconds, false);
}

void wait_sleep(double seconds)
{
  sim_task_sleep(seconds);
}

void wait_wake(Thread* thread)
{
  leave(thread);
  sim_task_wake(thread->task);
}

void wait_wake_for(Thread* thread, const void* subject)
{
  if (thread->reason.subject == subject)
    wait_wake(thread);
}

void wait_wake_sibling(Thread* thread)
{
  leave(thread);
  sim_task_wake_soon(thread->task);
}

void wait_for_ever(Thread* thread)
{
  leave(thread);
  sim_task_stop(thread->task);
}

void wait_wake_first(WaitQueue* queue)
{
  Thread* thread = LIST_ITEM(queue->threads.first, Thread, in_queue);
  assert(thread && thread->queue == queue);
  wait_wake(thread);
}

Latch* latch_new(int count)
{
  Latch* latch = pool_take(&latches);
  *latch = (Latch){.count = count};
  return latch;
}

void latch_await_and_free(Latch* latch, WaitReason reason)
{
  latch_await(latch, reason);
  pool_give(&latches, latch);
}

NOINLINE void rank_defer(Rank* rank, DeferredCall* call)
{
  list_append(&rank->deferred, &call->link);
  rank->has_deferred = true;
  for (Thread* thread = &rank->main_thread; thread; thread = thread_next(thread))
    if (thread->takes_deferred) {
      sim_task_wake(thread->task);
      return;
    }
}

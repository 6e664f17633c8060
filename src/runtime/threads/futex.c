#include "runtime/threads/futex.h"

#include "runtime/memory/address.h"
#include "runtime/state.h"
#include "runtime/threads/costs.h"
#include "runtime/threads/sync_listener.h"

enum { QUEUE_BITS = 15 };

typedef struct Futex {
  const void* address;
  const struct RankState* owner; /* NULL if ranks share the address */
  WaitQueue* queue;
} Futex;

/* Futexes share queues by a hash, as in the kernel, so that one needs no memory of its own. */
static Futex futex_at(const void* address)
{
  static WaitQueue queues[1 << QUEUE_BITS];
  const struct RankState* owner = address_is_private(address) ? thread_state->rank : NULL;
  uint64_t hash = ((uintptr_t)address + 31 * (uintptr_t)owner) * 0x9e3779b97f4a7c15;
  return (Futex){address, owner, &queues[hash >> (64 - QUEUE_BITS)]};
}

/* NULL if the thread waits for another futex. */
static ThreadState* waiter_of(const Futex* futex, const Thread* thread)
{
  ThreadState* state = (ThreadState*)thread->reason.subject;
  return state->futex == futex->address && (!futex->owner || state->rank == futex->owner) ? state : NULL;
}

BlockOutcome futex_wait(const void* address, const Blockage* blockage, double deadline, bool sleeps)
{
  thread_state->futex = address;
  double began = sim_now;
  BlockOutcome outcome = thread_block(futex_at(address).queue, blockage, deadline);
  if (outcome == BLOCK_WOKEN && sleeps)
    thread_block(NULL, blockage, sim_now + thread_wake_time());
  else if (outcome != BLOCK_WOKEN)
    sync_tell_pause(began, outcome == BLOCK_TIMED_OUT);
  return outcome;
}

int futex_wake(const void* address, int most)
{
  Futex futex = futex_at(address);
  int count = 0;
  LIST_EACH_SAFE (Thread, thread, &futex.queue->threads, in_queue) {
    if (count == most)
      break;
    ThreadState* waiter = waiter_of(&futex, thread);
    if (waiter) {
      thread_wake(waiter);
      count++;
    }
  }
  return count;
}

bool futex_has_waiters(const void* address)
{
  Futex futex = futex_at(address);
  LIST_EACH (Thread, thread, &futex.queue->threads, in_queue)
    if (waiter_of(&futex, thread))
      return true;
  return false;
}

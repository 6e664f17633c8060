#include "runtime/memory/address.h"

#include "base/log.h"
#include "runtime/memory/segments.h"
#include "sim/kernel/shared_stack.h"

bool address_is_private(const void* address)
{
  return shared_stack_holds(address) || segments_hold(address);
}

static NOINLINE void* address_in_frames(const Rank* owner, const void* address, size_t size)
{
  void* place = sim_task_find_frames(owner->main_thread.task, address, size);
  if (!place && size > 0)
    log_fatal("rank %d has given MPI a buffer on the stack of a function that has returned, or one that is too short; "
              "--cfg=orrery/stacks:own lets that pass",
              owner->id);
  return place ? place : (void*)address;
}

void* rank_address(const Rank* owner, const void* address, size_t size)
{
  return UNLIKELY(shared_stack_holds(address)) ? address_in_frames(owner, address, size)
                                               : segments_address(owner->id, address, size);
}

NOINLINE bool rank_span_shift(const Rank* owner, const void* start, size_t size, ptrdiff_t* shift)
{
  bool meets_stack = shared_stack_holds(start) || (uintptr_t)shared_stack.bottom - (uintptr_t)start < size;
  if (LIKELY(!meets_stack || shared_stack.size == 0))
    return segments_span_shift(owner->id, start, size, shift);
  const void* place = shared_stack_holds(start) ? sim_task_find_frames(owner->main_thread.task, start, size) : NULL;
  *shift = (ptrdiff_t)((uintptr_t)place - (uintptr_t)start);
  return place && shared_stack_holds((const char*)start + size - 1);
}

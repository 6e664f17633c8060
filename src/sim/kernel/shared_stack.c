#include "sim/kernel/shared_stack.h"

#include "base/log.h"
#include "base/pool.h"
#include "base/units.h"

#include <assert.h>
#include <stdalign.h>
#include <string.h>

enum { DEEP_BYTES = 16 << 10, PAGE_BYTES = 4096 };

/* Moving so much takes seconds. */
#define NOTABLE_BYTES 32e9

Stack shared_stack;

static int task_count;

void shared_stack_open(int count, size_t size)
{
  assert(shared_stack.size == 0);
  task_count = count;
  shared_stack = stack_take(stacks_reserve(1, size));
}

static char* top(void)
{
  return shared_stack.bottom + shared_stack.size;
}

/* Rounded up, so that the data of an image keeps its alignment. A task that has moved to a stack of the program's own
 * making may have left frames anywhere. */
static size_t depth_at(const void* pointer)
{
  uintptr_t lowest = (uintptr_t)pointer - (uintptr_t)pointer % alignof(max_align_t);
  return shared_stack_holds(pointer) ? (uintptr_t)top() - lowest : shared_stack.size;
}

bool shared_stack_is_deep(const void* pointer)
{
  return depth_at(pointer) > DEEP_BYTES;
}

Stack shared_stack_substitute(void)
{
  static StackReserve* substitutes;
  if (!substitutes)
    substitutes = stacks_reserve(task_count, shared_stack.size + PAGE_BYTES); /* their sizes vary by less */
  return stack_take(substitutes);
}

static void note_sparse_copy(size_t size)
{
  static double total;
  if (total < NOTABLE_BYTES && (total += (double)size) >= NOTABLE_BYTES)
    log_warning("ranks share a stack, and a switch copies the %s that one of them uses; --cfg=orrery/stacks:own may be "
                "quicker",
                units_format((double)size, UNIT_BYTES).text);
}

/* Deep frames are often large arrays of which little is used. So their image lies in a stack of its own, where a page
 * costs nothing until it differs from zeros; and they are cleared, or the next task's arrays would seem to be used. */
static NOINLINE void save_sparse(StackImage* image, size_t size)
{
  char* end = image->is_sparse ? image->bytes + image->size : NULL;
  if (!end) {
    Stack own = shared_stack_substitute();
    end = own.bottom + own.size;
  }
  *image = (StackImage){end - size, size, .is_sparse = true};
  char* frames = top() - size;
  for (size_t done = 0, length; done < size; done += length) {
    char* copy = image->bytes + done;
    length = MIN(PAGE_BYTES - (uintptr_t)copy % PAGE_BYTES, size - done);
    if (memcmp(copy, frames + done, length) != 0)
      memcpy(copy, frames + done, length);
    memset(frames + done, 0, length);
  }
  note_sparse_copy(size);
}

/* An image keeps its room, so that a task saves into the block that the one before it has just left in the caches, and
 * blocks of many sizes do not lie idle. */
void stack_image_save(StackImage* image, const void* pointer)
{
  size_t size = depth_at(pointer), room = MAX(size, image->room);
  if (UNLIKELY(image->is_sparse || size > DEEP_BYTES))
    save_sparse(image, size);
  else
    *image = (StackImage){memcpy(block_take(room), top() - size, size), size, room, false};
}

void stack_image_restore(StackImage* image)
{
  memcpy(top() - image->size, image->bytes, image->size);
  if (UNLIKELY(image->is_sparse))
    return;
  block_give(image->bytes, image->room);
  *image = (StackImage){.room = image->room};
}

void* stack_image_find(const StackImage* image, const void* address, size_t size)
{
  size_t depth = (uintptr_t)top() - (uintptr_t)address;
  return depth <= image->size && size <= depth ? image->bytes + (image->size - depth) : NULL;
}

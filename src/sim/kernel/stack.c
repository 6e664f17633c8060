#include "sim/kernel/stack.h"

#include "base/log.h"
#include "base/units.h"
#include "base/vector.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  GUARD_SIZE = 64 << 10, /* a multiple of every page size */
  LOOP_STACK_SIZE = 8 << 20,
  CACHE_LINE = 64,
  STAGGER_LINES = 16,
  STACKS_AT_ONCE = 64, /* for stack_new */
  DEFAULT_MAPPING_LIMIT = 65530
};

/* Tells LeakSanitizer, if the process has it, that what a suspended loop points to is not lost. */
EXPORT __attribute__((weak)) void __lsan_register_root_region(const void* start, size_t size);

static const uint64_t canary_value = 0x5ca1ab1e0ddba11;

struct StackReserve {
  char* next;
  int left;
  int guards_left;
  size_t slot_size; /* a guard and a stack */
};

static VECTOR(StackReserve) by_size;
static int guards_promised;

static char* map_slots(int count, size_t slot_size)
{
  size_t size = (size_t)count * slot_size;
  char* slots = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (slots == MAP_FAILED)
    log_fatal("cannot reserve %s of address space for %d stacks of %s: %s", units_format(size, UNIT_BYTES).text, count,
              units_format(slot_size - GUARD_SIZE, UNIT_BYTES).text, strerror(errno));
  madvise(slots, size, MADV_NOHUGEPAGE);
  return slots;
}

/* A guard costs two mappings. A quarter of the kernel's limit is left for the program. */
static int guard_allowance(void)
{
  static int limit;
  FILE* file = limit ? NULL : fopen("/proc/sys/vm/max_map_count", "re");
  if (file ? fscanf(file, "%d", &limit) != 1 : !limit)
    limit = DEFAULT_MAPPING_LIMIT;
  if (file)
    fclose(file);
  return limit / 8 * 3;
}

/* An odd number of pages, or the tops of all stacks would compete for a few sets of the TLB. */
static size_t slot_size_for(size_t size)
{
  size_t page_size = getpagesize();
  return ((GUARD_SIZE + size + page_size - 1) / page_size | 1) * page_size;
}

static StackReserve reserve_new(int count, size_t slot_size)
{
  int guards = MAX(1, MIN(count, guard_allowance() - guards_promised));
  guards_promised += guards;
  return (StackReserve){map_slots(count, slot_size), count, guards, slot_size};
}

/* Since Linux 6.13 a guard can be a mark in the page table, which is much quicker than splitting the mapping. */
static bool make_guard(char* start)
{
  enum { INSTALL_GUARD = 102 }; /* MADV_GUARD_INSTALL */
  return madvise(start, GUARD_SIZE, INSTALL_GUARD) == 0 || mprotect(start, GUARD_SIZE, PROT_NONE) == 0;
}

Stack stack_take(StackReserve* reserve)
{
  assert(reserve->left > 0);
  char* slot = reserve->next;
  reserve->next += reserve->slot_size;
  reserve->left--;
  if (reserve->guards_left > 0)
    reserve->guards_left = make_guard(slot) ? reserve->guards_left - 1 : 0;

  /* Tops are staggered, or the busy frames of all stacks would compete for the same few cache sets. */
  size_t headroom = CACHE_LINE * (size_t)(1 + reserve->left % STAGGER_LINES);
  Stack stack = {slot + GUARD_SIZE, reserve->slot_size - GUARD_SIZE - headroom, NULL};
  if (reserve->guards_left == 0 && reserve->left > 0)
    stack.canary = memcpy(stack.bottom + stack.size, &canary_value, sizeof canary_value);
  return stack;
}

StackReserve* stacks_reserve(int count, size_t size)
{
  StackReserve reserve = reserve_new(count, slot_size_for(size));
  return memory_copy(&reserve, sizeof reserve);
}

Stack stack_new(size_t size)
{
  size_t slot_size = slot_size_for(size + (size_t)CACHE_LINE * STAGGER_LINES), index = 0;
  while (index < by_size.count && by_size.items[index].slot_size != slot_size)
    index++;
  if (index == by_size.count)
    VECTOR_PUSH(&by_size, (StackReserve){.slot_size = slot_size});
  if (by_size.items[index].left == 0)
    by_size.items[index] = reserve_new(STACKS_AT_ONCE, slot_size);
  return stack_take(&by_size.items[index]);
}

void stack_check(const Stack* stack)
{
  if (UNLIKELY(stack->canary && *stack->canary != canary_value))
    log_fatal("stack overflow: a rank used more than its %s of stack", units_format(stack->size, UNIT_BYTES).text);
}

bool stack_ends_near(const Stack* stack, const void* address)
{
  /* One large frame can reach well past the guard. */
  uintptr_t bottom = (uintptr_t)stack->bottom;
  return (uintptr_t)address < bottom && bottom - (uintptr_t)address <= stack->size + GUARD_SIZE;
}

void stack_make_context(Context* context, void (*entry)(void))
{
  char* slot = map_slots(1, GUARD_SIZE + LOOP_STACK_SIZE);
  mprotect(slot, GUARD_SIZE, PROT_NONE);
  if (__lsan_register_root_region)
    __lsan_register_root_region(slot + GUARD_SIZE, LOOP_STACK_SIZE);
  context_make(context, slot + GUARD_SIZE, LOOP_STACK_SIZE, entry);
}

#include "base/memory.h"

#include "base/log.h"
#include "base/units.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { HUGE_PAGE_BYTES = 2 << 20, MOST_GROWTH_BYTES = 128 << 20, CACHE_LINE_BYTES = 64 };

static int rank_count;

void memory_set_rank_count(int ranks)
{
  rank_count = ranks;
}

void memory_exhausted(size_t size)
{
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  double used = 1024.0 * (double)usage.ru_maxrss;
  log_fatal("out of memory when asking for %s more: the run uses %s, which is %s for each of %d ranks",
            units_format((double)size, UNIT_BYTES).text, units_format(used, UNIT_BYTES).text,
            units_format(used / MAX(rank_count, 1), UNIT_BYTES).text, rank_count);
}

static void* checked(void* block, size_t size)
{
  if (UNLIKELY(!block))
    memory_exhausted(size);
  return block;
}

/* At least 1, so that NULL always means failure. */
static size_t total_size(size_t count, size_t size)
{
  size_t total;
  if (__builtin_mul_overflow(count, size, &total))
    memory_exhausted(SIZE_MAX);
  return MAX(total, 1);
}

NOINLINE void* memory_allocate(size_t size)
{
  return checked(malloc(MAX(size, 1)), size);
}

NOINLINE void* memory_zeroed(size_t count, size_t size)
{
  size_t total = total_size(count, size);
  return checked(calloc(1, total), total);
}

NOINLINE void* memory_resize(void* block, size_t count, size_t size)
{
  size_t total = total_size(count, size);
  return checked(realloc(block, total), total);
}

static char* huge_pages(size_t size)
{
  size_t whole = size + -size % HUGE_PAGE_BYTES;
  char* block = checked(aligned_alloc(HUGE_PAGE_BYTES, whole), whole);
  madvise(block, whole, MADV_HUGEPAGE);
  return block;
}

void* memory_huge(size_t size)
{
  return size < HUGE_PAGE_BYTES / 4 ? memory_zeroed(1, size) : memset(huge_pages(size), 0, size);
}

/* Memory that is handed out in order, and never freed. */
typedef struct Arena {
  char* next;
  size_t left;
  size_t total;
} Arena;

/* It grows by a share of its size, since aligning each part wastes up to a huge page. */
static void* arena_take(Arena* arena, size_t size)
{
  if (size > arena->left) {
    size_t wanted = MAX(size, MIN(arena->total / 8, MOST_GROWTH_BYTES));
    arena->left = wanted + -wanted % HUGE_PAGE_BYTES;
    arena->next = huge_pages(arena->left);
    arena->total += arena->left;
  }
  arena->left -= size;
  arena->next += size;
  return arena->next - size;
}

void* memory_lasting(size_t count, size_t size)
{
  static Arena arena;
  size = total_size(count, size);
  size += -size % CACHE_LINE_BYTES;
  return memset(arena_take(&arena, size), 0, size);
}

void* memory_slab(void)
{
  static Arena arena;
  return arena_take(&arena, SLAB_BYTES);
}

void* memory_copy(const void* source, size_t size)
{
  void* copy = memory_allocate(size);
  return size ? memcpy(copy, source, size) : copy;
}

char* text_copy(const char* text)
{
  return memory_copy(text, strlen(text) + 1);
}

char* text_format(const char* format, ...)
{
  char* text;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return checked(length < 0 ? NULL : text, strlen(format));
}

#include "base/pool.h"

#include "base/memory.h"

#include <assert.h>
#include <string.h>

/* Sizes go up in steps of 16 bytes at first, and then in eight to each doubling, so little of a block is wasted. */
enum { LARGEST_BLOCK = 64 << 10, BLOCK_CLASSES = 80 };

enum {
  LARGEST_IN_SLAB = 16 << 10,  /* a larger item is allocated alone, and stays with its pool */
  MOST_LISTED_BYTES = 2 << 20, /* more than this has left the caches before it is used again */
};

/* The start of SLAB_BYTES of memory that are aligned to their size. Its items follow. */
typedef struct __attribute__((aligned(64))) Slab {
  Link link; /* among its pool's `slabs`, or the empty ones */
  void* first_free;
  size_t free_count;
  size_t item_count;
} Slab;

static Pool block_pools[BLOCK_CLASSES];
static List empty_slabs;

static void slab_add(Slab* slab, void* item)
{
  memcpy(item, &slab->first_free, sizeof(void*));
  slab->first_free = item;
  slab->free_count++;
}

/* All its items are free, and will be taken in the order of their addresses. */
static Slab* slab_new(size_t item_size)
{
  Slab* slab = list_is_empty(&empty_slabs) ? memory_slab() : LIST_ITEM(list_pop(&empty_slabs), Slab, link);
  assert((uintptr_t)slab % SLAB_BYTES == 0);
  *slab = (Slab){.item_count = (SLAB_BYTES - sizeof *slab) / item_size};
  for (size_t i = slab->item_count; i-- > 0;)
    slab_add(slab, (char*)(slab + 1) + i * item_size);
  return slab;
}

#ifdef __SANITIZE_ADDRESS__
static const bool is_sanitized = true; /* see pool_give */
#else
static const bool is_sanitized = false;
#endif

NOINLINE void pool_refill(Pool* pool)
{
  if (is_sanitized || pool->item_size > LARGEST_IN_SLAB) {
    pool->first_free = is_sanitized ? memory_zeroed(1, pool->item_size) : memory_lasting(1, pool->item_size);
    pool->room = SIZE_MAX / 2;
    return;
  }
  Slab* slab = list_is_empty(&pool->slabs) ? slab_new(pool->item_size) : LIST_ITEM(list_pop(&pool->slabs), Slab, link);
  pool->first_free = slab->first_free;
  pool->room = MOST_LISTED_BYTES / pool->item_size - slab->free_count;
  slab->first_free = NULL;
  slab->free_count = 0;
}

NOINLINE void pool_give_to_slab(Pool* pool, void* item)
{
  Slab* slab = (Slab*)((char*)item - (uintptr_t)item % SLAB_BYTES);
  assert(pool->item_size <= LARGEST_IN_SLAB && slab->free_count < slab->item_count);
  if (slab->free_count == 0)
    list_append(&pool->slabs, &slab->link);
  slab_add(slab, item);
  if (slab->free_count < slab->item_count)
    return;
  list_remove(&pool->slabs, &slab->link);
  list_append(&empty_slabs, &slab->link);
}

static Pool* pool_for(size_t size)
{
  size_t last = MAX(size, 1) - 1;
  int shift = 60 - __builtin_clzl(last | 128); /* leaves the four highest bits */
  Pool* pool = &block_pools[8 * (shift - 4) + (last >> shift)];
  pool->item_size = ((last >> shift) + 1) << shift;
  return pool;
}

void* block_take(size_t size)
{
  return size <= LARGEST_BLOCK ? pool_take(pool_for(size)) : memory_allocate(size);
}

void block_give(void* block, size_t size)
{
  if (size <= LARGEST_BLOCK)
    pool_give(pool_for(size), block);
  else
    free(block);
}

#include "base/pool.h"

#include "base/memory.h"

/* Four classes to each doubling, from 64 bytes, so that at most a fifth of a block is wasted. */
enum { SMALLEST_BLOCK = 64, BLOCK_CLASSES = 41, LARGEST_BLOCK = SMALLEST_BLOCK << BLOCK_CLASSES / 4 };

static Pool block_pools[BLOCK_CLASSES];

COLD void pool_refill(Pool* pool)
{
#ifdef __SANITIZE_ADDRESS__
  pool->first_free = memory_zeroed(1, pool->item_size);
#else
  enum { SLAB_BYTES = 16 * 1024 };
  size_t count = MAX(SLAB_BYTES / pool->item_size, 1);
  char* slab = memory_lasting(count, pool->item_size);
  while (count-- > 0)
    pool_give(pool, slab + count * pool->item_size);
#endif
}

static Pool* pool_for(size_t size)
{
  size_t last = MAX(size, SMALLEST_BLOCK) - 1;
  int shift = 61 - __builtin_clzl(last); /* leaves the three highest bits */
  Pool* pool = &block_pools[4 * shift + (last >> shift) - 19];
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

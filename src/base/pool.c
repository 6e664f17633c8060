#include "base/pool.h"

#include "base/memory.h"

void pool_refill(Pool* pool)
{
#ifdef __SANITIZE_ADDRESS__
  pool->first_free = memory_zeroed(1, pool->item_size);
#else
  enum { SLAB_BYTES = 64 * 1024 };
  size_t count = MAX(SLAB_BYTES / pool->item_size, 1);
  char* slab = memory_allocate(count * pool->item_size);
  while (count-- > 0)
    pool_give(pool, slab + count * pool->item_size);
#endif
}

/* Free lists for the objects that each message makes. What one pool has no more use for serves the others, so that a
 * program's phases do not add up. Nothing goes back to the system. */
#pragma once

#include "base/list.h"

#include <stdlib.h>

typedef struct Pool {
  size_t item_size;
  void* first_free;
  size_t room; /* in that list; further items go back to their slabs */
  List slabs;  /* those that have some of their items back */
} Pool;

/* An item that nearly fills its cache lines gets them for itself, or it would mostly lie in one more. */
#define POOL_ITEM_SIZE(size) ((size) % 64 > 40 ? ((size) | 63) + 1 : (size))

/* static Pool messages = POOL_OF(Message); */
#define POOL_OF(Type)                                                                                                  \
  {                                                                                                                    \
    .item_size = POOL_ITEM_SIZE(sizeof(Type))                                                                          \
  }

void pool_refill(Pool* pool);
void pool_give_to_slab(Pool* pool, void* item);

/* The item is not initialised. */
static inline void* pool_take(Pool* pool)
{
  if (UNLIKELY(!pool->first_free))
    pool_refill(pool);
  void* item = pool->first_free;
  __builtin_memcpy(&pool->first_free, item, sizeof(void*));
  __builtin_prefetch(pool->first_free);
  pool->room++;
  return item;
}

static inline void pool_give(Pool* pool, void* item)
{
#ifdef __SANITIZE_ADDRESS__ /* items then come one by one from malloc, so that a use after release is seen */
  (void)pool;
  free(item);
#else
  if (UNLIKELY(pool->room == 0)) {
    pool_give_to_slab(pool, item);
    return;
  }
  pool->room--;
  __builtin_memcpy(item, &pool->first_free, sizeof(void*));
  pool->first_free = item;
#endif
}

/* Uninitialised memory of any size, from pools where it is small. It is given back with the same size. */
void* block_take(size_t size);
void block_give(void* block, size_t size);

/* What stands behind <smpi/smpi.h>: folded memory, and loops that are timed for a few turns and then skipped. */
#pragma once

#include "base/macros.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void* folded_allocate(size_t size);
/* False if the running rank does not hold such a block. */
bool folded_release(void* block);

extern size_t folded_block_count;
bool folded_blocks_contain(const void* address);

/* The contents of folded memory do not matter, so messages need not copy them. */
static inline bool is_folded(const void* address)
{
  return UNLIKELY(folded_block_count > 0) && folded_blocks_contain(address);
}

/* `loop` identifies a loop. Returns whether to run this turn; one that is skipped has been charged. */
bool sample_begin(uint64_t loop, bool pooled, int samples, double precision);
void sample_end(uint64_t loop, bool pooled);

/* What stands behind <smpi/smpi.h>: folded memory, and loops that are timed for a few turns and then skipped. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void* folded_allocate(size_t size);
/* False if the running rank does not hold such a block. */
bool folded_release(void* block);

/* `loop` identifies a loop. Returns whether to run this turn; one that is skipped has been charged. */
bool sample_begin(uint64_t loop, bool pooled, int samples, double precision);
void sample_end(uint64_t loop, bool pooled);

/* Reaching a rank's memory while another rank's globals, or frames, are in place. */
#pragma once

#include "runtime/rank.h"

/* Where the `size` bytes that `owner` knows at `address` are now. Good until another rank runs. */
void* rank_address(const Rank* owner, const void* address, size_t size);

/* True if all of [start, start + size) has moved by the same amount, often 0, which is then left in `shift`. */
bool rank_span_shift(const Rank* owner, const void* start, size_t size, ptrdiff_t* shift);

/* Whether ranks have different bytes at this address. */
bool address_is_private(const void* address);

/* Copying to memory that will not be read before the caches have been filled with other things. It is not read first,
 * as it would be for ordinary stores, and pushes nothing out of them. */
#pragma once

#include <stddef.h>

/* The two may not overlap. */
void uncached_copy(void* to, const void* from, size_t size);
/* Other cores see the copies so far before they see any later store. */
void uncached_copies_order(void);

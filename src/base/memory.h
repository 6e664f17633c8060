/* Allocation that cannot fail: running out of memory ends the run here, with a message. Release with free(). */
#pragma once

#include "base/macros.h"

#include <stdlib.h>

void* memory_allocate(size_t size) __attribute__((malloc, returns_nonnull));
void* memory_zeroed(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void* memory_resize(void* block, size_t count, size_t size) __attribute__((returns_nonnull));
void* memory_copy(const void* source, size_t size) __attribute__((returns_nonnull));
char* text_copy(const char* text) __attribute__((returns_nonnull));
char* text_format(const char* format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* A simulation touches all its ranks and messages in turn, and in pages of 4 KiB would miss the TLB at each. These two
 * give zeroed memory in huge pages: the first for large tables, the second for what lasts to the end of the run. */
void* memory_huge(size_t size) __attribute__((returns_nonnull));
void* memory_lasting(size_t count, size_t size) __attribute__((returns_nonnull));

enum { SLAB_BYTES = 128 << 10 };

/* So much uninitialised memory, aligned to its size, that lasts too. For pool.c. */
void* memory_slab(void);

/* Zeroed objects. */
#define NEW(Type) ((Type*)memory_zeroed(1, sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type*)memory_zeroed((size_t)(count), sizeof(Type)))
#define NEW_LASTING(Type, count) ((Type*)memory_lasting((size_t)(count), sizeof(Type)))

/* Ends the run because `size` more bytes were not to be had. */
NORETURN void memory_exhausted(size_t size);
/* Tells that message how many ranks share the process. */
void memory_set_rank_count(int ranks);

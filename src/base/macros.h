/* Small conveniences of the language and the compiler. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define CONTAINER_OF(pointer, Type, member) ((Type*)(void*)((char*)(pointer)-offsetof(Type, member)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define UNUSED __attribute__((unused))
#define NORETURN __attribute__((noreturn))
#define COLD __attribute__((cold, noinline))
#define NOINLINE __attribute__((noinline))
/* For the few functions that every call or message goes through: all that they call is inlined, from other files too,
 * unless it is COLD or NOINLINE. */
#define FLATTENED __attribute__((flatten, noinline))
#define UNSANITIZED __attribute__((no_sanitize("address", "undefined")))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
/* The library's symbols are hidden unless they carry this. */
#define EXPORT __attribute__((visibility("default")))

/* Any address will do. */
static inline void prefetch_lines(const void* start, int count)
{
  for (int line = 0; line < count; line++)
    __builtin_prefetch((const void*)((uintptr_t)start + 64 * (uintptr_t)line));
}

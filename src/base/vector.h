/* Growing arrays. A zeroed vector is empty; release it with free(vector.items). */
#pragma once

#include "base/memory.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators */
#define VECTOR(Type)                                                                                                   \
  struct {                                                                                                             \
    Type* items;                                                                                                       \
    size_t count;                                                                                                      \
    size_t capacity;                                                                                                   \
  }

#define VECTOR_EACH(Type, item, vector)                                                                                \
  for (Type* item = (vector)->items; item && item < (vector)->items + (vector)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define VECTOR_PUSH(vector, ...)                                                                                       \
  do {                                                                                                                 \
    if (UNLIKELY((vector)->count == (vector)->capacity)) {                                                             \
      (vector)->capacity = (vector)->capacity ? 2 * (vector)->capacity : 4;                                            \
      (vector)->items =                                                                                                \
          (__typeof__((vector)->items))memory_resize((vector)->items, (vector)->capacity, sizeof *(vector)->items);    \
    }                                                                                                                  \
    (vector)->items[(vector)->count] = __VA_ARGS__;                                                                    \
    (vector)->count++;                                                                                                 \
  } while (0)

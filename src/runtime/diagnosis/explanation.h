/* What a blocked thread waits for, in words, for the deadlock report. */
#pragma once

#include "base/vector.h"
#include "runtime/wait.h"

typedef struct Explanation {
  VECTOR(char*) notes;
  int awaited_id;          /* a rank that would have to act, or -1 */
  const struct Rank* rank; /* set by thread_explain: whose stack the reason's subject may point into */
} Explanation;

/* Adds a phrase, such as "ranks 2-5 have not entered it". */
void explanation_add(Explanation* explanation, const char* format, ...) PRINTF_LIKE(2);
/* "rank 3" or "ranks 0, 2-5, ...", cut short to fit a line, from rising numbers. Valid until the next call. */
const char* describe_ranks(const int* ranks, size_t count);

/* Adds the reason for which the thread waits, if it gave one. */
void thread_explain(const Thread* thread, Explanation* explanation);

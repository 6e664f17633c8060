/* What a blocked rank waits for, in words, for the deadlock report. */
#pragma once

#include "base/vector.h"
#include "mpi/core/process.h"

typedef struct Explanation {
  VECTOR(char*) notes;
  int awaited_id; /* a process that would have to act, or -1 */
} Explanation;

/* Adds a phrase, such as "ranks 2-5 have not entered it". */
void explanation_add(Explanation* explanation, const char* format, ...) PRINTF_LIKE(2);
/* "rank 3" or "ranks 0, 2-5, ...", cut short to fit a line, from rising numbers. Valid until the next call. */
const char* describe_ranks(const int* ranks, size_t count);

/* Blocks the running rank like sim_task_block. If that turns out to be for ever, `explain` says why. */
void process_block(void (*explain)(const void* subject, Explanation* explanation), const void* subject);
/* Asks the explanation of a rank that is blocked. */
void process_explain(const Process* process, Explanation* explanation);

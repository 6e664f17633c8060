/* The program's own loads and stores, in code that smpicc -check has compiled.
 *
 * Between two MPI calls a thread's clock stands still, so its accesses are only marked in a bitmap for each line and
 * page, and compared all at once before the next call. */
#pragma once

#include "check/races/shadow.h"
#include "runtime/rank.h"

enum { WATCH_TABLE_SIZE = 1 << 16, BATCH_COUNT = 256, SPIN_REPEATS = 1 << 21 };

/* Some object that was compiled so has been loaded. */
extern bool program_is_instrumented;

/* Call before any page is watched. */
void program_prepare(void);
/* Accesses are looked at only in pages that are watched. `change` is 1, or -1 to undo that. */
void program_watch(uint64_t start, uint64_t end, int change);

void program_commit_batches(void);
extern int program_batch_count;

static inline void program_commit(void)
{
  if (program_batch_count > 0)
    program_commit_batches();
}

/* The rest is for the hooks. */

/* What one instruction of one thread has touched in one page. */
typedef struct Batch {
  const void* site; /* NULL if the batch is free */
  const Thread* thread;
  uint64_t run_end; /* of accesses that each began where the last ended; they are not in `bytes` yet. 0 for none. */
  uint64_t run_start;
  uint64_t page;
  uint64_t repeats; /* loads of bytes that were marked already, since `stores` was noted */
  uint64_t stores;
  struct CheckedRank* rank;
  Strand* strand;
  const char* call;
  bool writes;
  Bitmap bytes;
} Batch;

/* What the hooks of loads and stores use. Programs have their own copies of those (access_hooks.c), so a change of this
 * or of Batch needs another exported name, and one under the old name that sends every access to `elsewhere`. */
typedef struct ProgramState {
  /* For an access to a watched page that does not continue its batch's run. */
  void (*elsewhere)(uint64_t address, size_t size, bool writes, const void* site);
  Thread* const* running;
  uint32_t concurrent_ranks;          /* while there are any, every page is watched */
  uint64_t stores, stored_at;         /* how many there have been, and the latest */
  uint32_t watched[WATCH_TABLE_SIZE]; /* by page number, modulo its size, for all ranks together */
  Batch batches[BATCH_COUNT];
} ProgramState;

#ifdef LINKED_INTO_PROGRAM
#define program_state orrery_check_state_1
EXPORT
#endif
extern ProgramState program_state;

static inline bool program_watches(uint64_t address)
{
  return program_state.watched[address / SHADOW_PAGE % WATCH_TABLE_SIZE] | program_state.concurrent_ranks;
}

/* Neighbouring pages of one site never share a batch, so a run ends with its page. */
static inline Batch* program_batch_for(const void* site, uint64_t address)
{
  return &program_state
              .batches[((uint32_t)(uintptr_t)site * 0x9e3779b1 + (uint32_t)(address / SHADOW_PAGE) * 0x3b000000) >> 24];
}

/* `call` says what it is, such as "a load". */
void program_access_range(const void* address, size_t size, bool writes, const char* call, const void* site);
/* It passes order on, as an accumulate does. */
void program_access_atomically(const volatile void* address, size_t size, bool reads, bool writes, const void* site);
/* Orders the running rank's threads as a lock at that address would. */
void program_synchronise(const void* object, bool acquires, bool releases);

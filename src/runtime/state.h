/* What the runtime keeps for each rank beyond what the rooms above see. */
#pragma once

#include "runtime/launch/rank_variables.h"
#include "runtime/libc/state.h"
#include "runtime/libc/streams.h"
#include "runtime/rank.h"
#include "runtime/run.h"
#include "runtime/threads/thread.h"
#include "runtime/timing/bench.h"

typedef int (*MainFunction)(int argc, char** argv, char** environment);

typedef struct RankState {
  Rank rank;
  ThreadState main;
  LibcVariables variables;
  RankPlace place;
  LibcState* libc;      /* NULL until first used */
  Streams* streams;     /* likewise */
  FILE* open_streams;   /* belongs to libc/open_files.c */
  RankThreads* threads; /* NULL until it starts one */
  struct ExitHandler* exit_handlers;
  struct ExitHandler* quick_exit_handlers;
  struct Footprint* footprint;         /* NULL until it allocates */
  int64_t heap_bytes, most_heap_bytes; /* see memory/heap_use.h */
  char** arguments;
} RankState;

static inline RankState* rank_state(Rank* rank)
{
  return CONTAINER_OF(rank, RankState, rank);
}

/* Starts the ranks of smpirun, which will call `entry`. */
void job_start_first(MainFunction entry, int size, int argc, char** argv);
/* Makes the caller, whose `main` is already under way, the only rank. */
void job_adopt_caller(const SimHooks* hooks);
bool job_is_running_file(const char* path);
/* Makes the ranks of a new job. None has a task yet. */
void ranks_create(Job* job);
/* Makes a ThreadState the running one, and puts its rank's globals and libc state in place. The thread pointer must be
 * the usual one. */
void thread_switch_to(ThreadState* thread);
/* The same for the scheduler, which leaves them out for a thread that does not need them. */
void thread_resume(void* thread);
/* For SimHooks. */
void thread_prefetch(const void* thread, bool is_next);
/* While this is false, the running thread may find another rank's globals and libc state in place after it has blocked.
 * Returns what it was. */
bool thread_set_needs_memory(bool needs);

/* Has the running rank call `function` when it exits. `owner` is an address in the object that asks, or NULL. Before
 * the run, this is for rank 0, which inherits what the loader's calls of constructors did. */
void rank_at_exit(void (*function)(void* argument, int status), void* argument, const void* owner);
/* The same for quick_exit. */
void rank_at_quick_exit(void (*function)(void* argument, int status), const void* owner);
/* The same for the end of the running thread, which is not a main thread. */
void thread_at_exit(void (*function)(void* argument, int status), void* argument, const void* owner);
void thread_run_exit_handlers(void);
/* Gives a rank the handlers that were registered before the run. */
void rank_inherit_exit_handlers(RankState* rank);
/* Ends the running rank, from user code: like exit, quick_exit and _exit. */
NORETURN void rank_exit(int status);
NORETURN void rank_exit_quickly(int status);
NORETURN void rank_exit_at_once(int status);
/* The first status other than 0 that a rank has ended with, or 0. */
int ranks_exit_status(void);

/* Whether this process was started by smpirun and is yet to take up its orders. */
bool run_is_ordered(void);
/* Whether they say to run this executable as ranks, though it is not linked with MPI. */
bool run_expects_late_mpi(void);
/* Takes them up. */
NORETURN void run_main(MainFunction entry, int argc, char** argv);
/* True in a process whose only rank is the caller of MPI_Init. */
bool run_is_adopted(void);
/* Call on a simulated thread, once it has its own thread-local variables. */
void run_own_this_thread(void);
/* False in the child of a vfork, which shares the run's memory. Takes a system call. */
bool run_owns_this_process(void);

REGISTRY_DECLARE(observers, const RunObserver);

#define RUN_NOTIFY(event, ...)                                                                                         \
  do {                                                                                                                 \
    REGISTRY_EACH (observers, const RunObserver, observer)                                                             \
      if ((*observer)->event)                                                                                          \
        (*observer)->event(__VA_ARGS__);                                                                               \
  } while (0)

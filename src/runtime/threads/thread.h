/* Simulated threads. Each is a task with its own stack, thread-local variables and bench clock, and sees the globals of
 * its rank. One runs at a time, so a thread's stores are seen as soon as it has run, which is ahead of its clock.
 * Before it does anything that is meant for another thread, it therefore catches up: it settles what it owes. */
#pragma once

#include "base/vector.h"
#include "runtime/run.h"
#include "runtime/threads/control_block.h"
#include "runtime/timing/account.h"
#include "sim/kernel/share.h"

#include <signal.h>

/* Why a thread blocks outside MPI. */
typedef struct Blockage {
  ThreadWait wait;
  const char* description; /* for a deadlock report: "waiting for a mutex" */
  const void* site;        /* in the program, or NULL */
  bool is_cancellable;
} Blockage;

/* What the runtime keeps for any thread, a main one too. */
typedef struct ThreadState {
  Thread* thread;
  struct RankState* rank;
  void* first_frame; /* on its stack, above all frames of the program */
  int id;            /* unique in the run, from 0 */
  int loads;         /* of the program or of libraries, under way */
  bool is_dormant;   /* it is blocked until another thread wakes it */
  bool is_cancelled;
  bool needs_no_memory;      /* see thread_set_needs_memory */
  bool shows_wait;           /* observers were told that it waits */
  bool is_in_openmp_runtime; /* kept only for a sync_listener */
  BenchAccount bench;
  const Blockage* blockage; /* NULL unless it is in thread_block */
  const void* futex;        /* belongs to futex.c */
  Blockage in_openmp;       /* belongs to openmp.c */
  void* cleanups;           /* the innermost of pthread_cleanup_push */
} ThreadState;

typedef enum ThreadPhase { THREAD_RUNNING, THREAD_ENDED, THREAD_RELEASED } ThreadPhase;

/* What a thread is started with. */
typedef struct ThreadStart {
  void (*run)(void); /* in user code; it ends with thread_end */
  void* (*routine)(void* argument);
  void* argument;
  size_t stack_size;
  bool is_detached;
  sigset_t blocked_signals; /* only kept for the program to read */
  char name[16];
} ThreadStart;

/* A thread other than a main one. Once released, it is used again for its rank's next thread. */
typedef struct StartedThread {
  Thread thread;
  ThreadState state;
  ControlBlock* control_block;
  ThreadPhase phase;
  ThreadStart start;
  void* result;
  struct ExitHandler* exit_handlers;
} StartedThread;

typedef struct RankThreads {
  VECTOR(StartedThread*) started; /* by number, less 1 */
  size_t first_released;          /* none before this index is */
  int running;                    /* of those */
  int awake;                      /* of all its threads: those that have neither ended nor are dormant */
  bool main_has_ended;
  SimShare* own_cores; /* NULL unless its threads are confined to some cores of the host */
  int in_parallel;     /* threads inside an OpenMP region or task */
  int yet_to_enter;    /* members of its OpenMP teams that have not reached their region */
  List kernel_waiters; /* belongs to kernel_wait.c */
} RankThreads;

/* Of the running thread. */
extern ThreadState* thread_state;
/* Whether any rank has started one. Until then, libc's own locks serve. */
extern bool threads_have_started;

/* NULL on a main thread. */
static inline StartedThread* started_thread(void)
{
  return thread_running->number ? CONTAINER_OF(thread_running, StartedThread, thread) : NULL;
}

ThreadState* thread_state_of(const Thread* thread);
void thread_state_open(ThreadState* state, Thread* main_thread, Rank* rank);
int thread_id_count(void);
/* Of all ranks, with their main threads. */
int thread_count_on(const SimHost* host);
/* Those of the running rank. */
RankThreads* rank_threads(void);
/* Whether they have cores of their own, and could be too many for them. */
bool threads_are_confined(void);

/* What gettid gives a thread other than a main one, and whether a number is such. None names a real thread. */
pid_t thread_kernel_id(void);
bool thread_id_is_simulated(pid_t id);

/* The rest is not for user code. */

StartedThread* thread_start(const ThreadStart* start);
/* NULL unless a simulated thread that has not been released has this control block. */
StartedThread* thread_find(const void* control_block);
/* Ends the running thread, and wakes the futex at its StartedThread. For a main thread that is the futex at its
 * RankThreads, and the call returns when the others have ended. */
void thread_end(void* result);
void thread_release(StartedThread* thread);
/* The running rank is ending. */
void threads_stop_others(void);

/* Whether another thread of the running rank could act before this one has caught up. Also for user code. */
bool thread_has_company(void);
void thread_catch_up(void);

typedef enum BlockOutcome { BLOCK_WOKEN, BLOCK_TIMED_OUT, BLOCK_CANCELLED } BlockOutcome;

/* Blocks in `queue`, which may be NULL, until `deadline` in simulated time, which may be INFINITY. */
BlockOutcome thread_block(WaitQueue* queue, const Blockage* blockage, double deadline);
void thread_wake(ThreadState* thread);
/* Ends early only if the thread must be cancelled. */
void thread_sleep(double seconds);
/* Whether the running thread has been cancelled, and allows that now. Also for user code. */
bool thread_must_cancel(void);
/* Ends the wait that observers were told of, though the thread stays blocked. */
void thread_hide_wait(ThreadState* thread);

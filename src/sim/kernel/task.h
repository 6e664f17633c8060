/* Tasks: coroutines that block in simulated time, and the loop that runs them. */
#pragma once

#include "base/list.h"
#include "sim/kernel/clock.h"

typedef struct SimTask SimTask;

typedef struct SimHooks {
  /* Called with a task's `data` just before it runs, unless it was also the last task to run. */
  void (*switch_to)(void* data);
  /* Needed if tasks share a stack, and so are too many for the caches. Called with the `data` of the task that is
   * second in line, and again when it is next. */
  void (*prefetch)(const void* data, bool is_next);
  /* Nothing is left to happen: every task has ended, or those that are left are blocked. It returns only if it has
   * woken one. */
  void (*idle)(void);
} SimHooks;

/* Sets aside address space for `count` more tasks' stacks. It is paid for only when touched. Once in a run, they may
 * share one instead (shared_stack.h). */
void sim_tasks_reserve(int count, size_t stack_size, bool share);
/* The task runs `entry` at the current instant, after the tasks that are ready before it. */
SimTask* sim_task_start(void (*entry)(void* data), void* data);
/* The same on a stack of its own size, from where it can reach the frames that the running task can. `ended` is NULL,
 * or a task that has ended, whose memory is then used again. */
SimTask* sim_task_start_sized(SimTask* ended, size_t stack_size, void (*entry)(void* data), void* data);
/* Gives the running task its own thread-local variables (thread_pointer.h). Hooks and callbacks keep the usual ones. */
void sim_task_set_thread_pointer(void* pointer);
/* A task other than the running one never runs again. Its stack stays as it is. */
void sim_task_stop(SimTask* task);
/* Ends the running task, as a return from its `entry` does. */
NORETURN void sim_task_exit(void);

/* Runs tasks and events until `hooks->idle` ends the run. */
NORETURN void sim_run(const SimHooks* hooks);
/* For a process that is already under way: makes the caller a task, and runs the loop whenever it blocks. */
SimTask* sim_run_around_caller(const SimHooks* hooks, void* data);

/* Outside src/sim, these four are for runtime/wait.c alone. */

/* Blocks the running task until it is woken. */
void sim_task_block(void);
/* Makes a task that is in sim_task_block or sim_task_nap ready; has no effect on any other. */
void sim_task_wake(SimTask* task);
/* The same, but it runs before the tasks that were ready when the running one resumed, while the data that both use
 * is still in the caches. */
void sim_task_wake_soon(SimTask* task);
/* Blocks for exactly that long. */
void sim_task_sleep(double seconds);
/* Like sim_task_block, but for `seconds` at most. True if it was woken before then. */
bool sim_task_nap(double seconds);

/* Returns the lowest address. */
void* sim_task_stack(const SimTask* task, size_t* size);
bool sim_task_stack_holds(const SimTask* task, const void* address);
/* Where the bytes are now that the task knows at an address in the shared stack. NULL if they are not among the frames
 * that it has blocked in. Good until another task runs. */
void* sim_task_find_frames(const SimTask* task, const void* address, size_t size);
/* True if a fault at `address` means that the task ran off the end of its stack. Safe in a signal handler. */
bool sim_task_overflowed(const SimTask* task, const void* address);

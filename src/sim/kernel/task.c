#include "sim/kernel/task.h"

#include "base/pool.h"
#include "sim/kernel/events.h"
#include "sim/kernel/running.h"
#include "sim/kernel/shared_stack.h"
#include "sim/kernel/thread_pointer.h"

#include <assert.h>

typedef enum TaskState { TASK_RUNNABLE, TASK_BLOCKED, TASK_SUSPENDED } TaskState;

enum { PREFETCHED_BYTES = 2048 /* of an image */ };

struct SimTask {
  SimTask* next_ready;
  TaskState state;
  bool slept_through; /* its last nap */
  bool is_stopped;
  void* data;
  void* thread_pointer; /* NULL for the usual one */
  SimTask* sharer;      /* whose frames it needs on the shared stack: its own, another's, or NULL */
  StackImage image;
  Context context; /* zero until it first runs, if it is a sharer */
  Stack stack;
  SimTimer* alarm; /* ends a nap */
  void (*entry)(void* data);
};

static Pool task_pool = POOL_OF(SimTask);
static SimHooks hooks;
static Context loop;
static Context mover;         /* switches to `running` once it has put its sharer's frames in place */
static StackReserve* reserve; /* NULL if new tasks share a stack */
static SimTask* occupant;     /* of the shared stack, or NULL */
static SimTask* running;      /* or the last one that ran */
static SimTask* first_ready;
static SimTask* last_ready;
static SimTask* last_soon; /* of the ready ones that sim_task_wake_soon has put first; or NULL */

static void make_ready(SimTask* task)
{
  task->state = TASK_RUNNABLE;
  task->next_ready = NULL;
  *(first_ready ? &last_ready->next_ready : &first_ready) = task;
  last_ready = task;
}

/* A thread is deep in its libraries when it blocks, and has variables of its own besides. */
static void prefetch_thread(const SimTask* task)
{
  const ptrdiff_t line = 64;
  prefetch_lines((char*)task->context.resume_point + 3 * line, 11);
  prefetch_lines((char*)task->data - line, 6);
  prefetch_lines((char*)task->thread_pointer - 4 * line, 5);
}

/* What runs next: the first ready task, or else the loop. */
static Context* take_next(void)
{
  SimTask* task = first_ready;
  for (; task; task = first_ready) {
    first_ready = task->next_ready;
    last_soon = task == last_soon ? NULL : last_soon;
    if (LIKELY(!task->is_stopped))
      break;
  }
  if (!task)
    return &loop;
  if (first_ready) {
    prefetch_lines(first_ready->next_ready, 2);
    prefetch_lines(first_ready->context.resume_point, 3);
    prefetch_lines(first_ready->data, 2);
    __builtin_prefetch(first_ready->stack.canary);
    if (first_ready->thread_pointer)
      prefetch_thread(first_ready);
  }
  stack_check(&task->stack);
  if (task != running) {
    running = task;
    hooks.switch_to(task->data);
  }
  return UNLIKELY(task->sharer) && task->sharer != occupant ? &mover : &task->context;
}

static void yield(TaskState state)
{
  SimTask* task = running;
  assert(task->state == TASK_RUNNABLE);
  task->state = state;
  if (LIKELY(!task->thread_pointer)) {
    context_switch(&task->context, take_next());
    return;
  }
  thread_pointer_set(NULL);
  context_switch(&task->context, take_next());
  thread_pointer_set(task->thread_pointer);
}

static FLATTENED NORETURN void run_loop(void)
{
  for (;;) {
    Context* next = take_next();
    if (next != &loop)
      context_switch(&loop, next);
    if (!events_fire_next())
      hooks.idle();
  }
}

static NORETURN void run_task(void)
{
  running->entry(running->data);
  sim_task_exit();
}

static void put_frames_in_place(SimTask* sharer)
{
  if (occupant)
    stack_image_save(&occupant->image, occupant->context.resume_point);
  occupant = sharer;
  if (sharer->context.resume_point)
    stack_image_restore(&sharer->image);
}

/* Tasks tend to be alike, so once one has blocked in deep frames, those that are yet to begin get their own stacks. */
static void begin_sharer(SimTask* task)
{
  if (occupant && shared_stack_is_deep(occupant->context.resume_point)) {
    task->sharer = NULL;
    task->stack = shared_stack_substitute();
  } else {
    put_frames_in_place(task);
  }
  context_make(&task->context, task->stack.bottom, task->stack.size, run_task);
}

/* Each step of the way to a task's state is fetched one switch before it is needed. */
static void prefetch_ready(void)
{
  const SimTask* second = first_ready ? first_ready->next_ready : NULL;
  if (first_ready)
    hooks.prefetch(first_ready->data, true);
  if (!second)
    return;
  prefetch_lines(second->next_ready, 2);
  prefetch_lines(second->image.bytes, (int)MIN(second->image.size, PREFETCHED_BYTES) / 64 + 1);
  hooks.prefetch(second->data, false);
}

static FLATTENED NORETURN void run_mover(void)
{
  for (;;) {
    if (running->context.resume_point)
      put_frames_in_place(running->sharer);
    else
      begin_sharer(running);
    prefetch_ready();
    context_switch(&mover, &running->context);
  }
}

static SimTask* task_new(void* data)
{
  SimTask* task = pool_take(&task_pool);
  *task = (SimTask){.data = data};
  return task;
}

void sim_tasks_reserve(int count, size_t stack_size, bool share)
{
  reserve = share ? NULL : stacks_reserve(count, stack_size);
  if (!share)
    return;
  shared_stack_open(count, stack_size);
  stack_make_context(&mover, run_mover);
}

static SimTask* start(SimTask* task, Stack stack, SimTask* sharer, void (*entry)(void* data), void* data)
{
  *task = (SimTask){.data = data, .sharer = sharer, .stack = stack, .entry = entry};
  if (sharer != task)
    context_make(&task->context, task->stack.bottom, task->stack.size, run_task);
  make_ready(task);
  return task;
}

SimTask* sim_task_start(void (*entry)(void* data), void* data)
{
  assert(reserve || shared_stack.size > 0);
  SimTask* task = pool_take(&task_pool);
  return start(task, reserve ? stack_take(reserve) : shared_stack, reserve ? NULL : task, entry, data);
}

SimTask* sim_task_start_sized(SimTask* ended, size_t stack_size, void (*entry)(void* data), void* data)
{
  assert(ended != running && (!ended || ended->sharer != ended));
  Stack stack = ended && ended->stack.size >= stack_size ? ended->stack : stack_new(stack_size);
  return start(ended ? ended : pool_take(&task_pool), stack, running->sharer, entry, data);
}

void sim_task_set_thread_pointer(void* pointer)
{
  thread_pointer_set(running->thread_pointer = pointer);
}

void sim_task_stop(SimTask* task)
{
  assert(task != running);
  task->is_stopped = true;
  if (task->alarm)
    sim_timer_cancel(task->alarm);
}

void sim_task_exit(void)
{
  SimTask* task = running;
  if (task->thread_pointer)
    thread_pointer_set(NULL);
  context_abandon(&task->context, take_next());
}

void sim_run(const SimHooks* new_hooks)
{
  hooks = *new_hooks;
  run_loop();
}

SimTask* sim_run_around_caller(const SimHooks* new_hooks, void* data)
{
  hooks = *new_hooks;
  stack_make_context(&loop, run_loop);
  return running = task_new(data);
}

SimTask* task_running(void)
{
  return running;
}

void task_suspend(void)
{
  yield(TASK_SUSPENDED);
}

void task_resume(void* task)
{
  assert(((SimTask*)task)->state == TASK_SUSPENDED);
  make_ready(task);
}

bool task_skip(double seconds)
{
  return !first_ready && events_skip_to(sim_now + MAX(seconds, 0));
}

void sim_task_block(void)
{
  yield(TASK_BLOCKED);
}

void sim_task_wake(SimTask* task)
{
  if (task->state == TASK_BLOCKED)
    make_ready(task);
}

void sim_task_wake_soon(SimTask* task)
{
  if (task->state != TASK_BLOCKED)
    return;
  SimTask** place = last_soon ? &last_soon->next_ready : &first_ready;
  task->state = TASK_RUNNABLE;
  task->next_ready = *place;
  *place = last_soon = task;
  if (!task->next_ready)
    last_ready = task;
}

NOINLINE void sim_task_sleep(double seconds)
{
  if (task_skip(seconds))
    return;
  sim_after(seconds, task_resume, running);
  task_suspend();
}

static void end_nap(void* data)
{
  SimTask* task = data;
  task->alarm = NULL;
  task->slept_through = task->state == TASK_BLOCKED;
  sim_task_wake(task);
}

NOINLINE bool sim_task_nap(double seconds)
{
  SimTask* task = running;
  if (task_skip(seconds))
    return false;
  task->slept_through = false;
  task->alarm = sim_after(seconds, end_nap, task);
  yield(TASK_BLOCKED);
  if (task->alarm)
    sim_timer_cancel(task->alarm);
  task->alarm = NULL;
  return !task->slept_through;
}

void* sim_task_stack(const SimTask* task, size_t* size)
{
  *size = task->stack.size;
  return task->stack.bottom;
}

bool sim_task_stack_holds(const SimTask* task, const void* address)
{
  return stack_holds(&task->stack, address);
}

void* sim_task_find_frames(const SimTask* task, const void* address, size_t size)
{
  assert(shared_stack_holds(address));
  return task == occupant ? (void*)address : stack_image_find(&task->image, address, size);
}

bool sim_task_overflowed(const SimTask* task, const void* address)
{
  return stack_ends_near(&task->stack, address);
}

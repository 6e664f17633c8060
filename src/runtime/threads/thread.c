#include "runtime/threads/thread.h"

#include "base/map.h"
#include "runtime/diagnosis/debugger.h"
#include "runtime/launch/placement.h"
#include "runtime/libc/process_ids.h"
#include "runtime/memory/address.h"
#include "runtime/state.h"
#include "runtime/threads/costs.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/kernel_wait.h"
#include "runtime/threads/observer.h"
#include "runtime/threads/openmp.h"
#include "runtime/threads/sync_listener.h"
#include "runtime/timing/tick.h"
#include "sim/kernel/thread_pointer.h"

#include <assert.h>
#include <limits.h>
#include <math.h>

/* Orrery's own calls and signal handlers run on a thread's stack too. */
enum { SMALLEST_STACK = 256 << 10 };

bool threads_have_started;

static int id_count;
static int* started_by_host;
static Map by_control_block;

bool threads_are_simulated(void)
{
  return THREAD_POINTER_CAN_CHANGE && !run_is_adopted();
}

ThreadState* thread_state_of(const Thread* thread)
{
  return thread->number ? &CONTAINER_OF(thread, StartedThread, thread)->state : &rank_state(thread->rank)->main;
}

Thread* thread_next(const Thread* thread)
{
  const RankThreads* threads = thread->rank->has_threads ? rank_state(thread->rank)->threads : NULL;
  for (size_t index = thread->number; threads && index < threads->started.count; index++)
    if (threads->started.items[index]->phase == THREAD_RUNNING)
      return &threads->started.items[index]->thread;
  return NULL;
}

void thread_state_open(ThreadState* state, Thread* main_thread, Rank* rank)
{
  main_thread->rank = rank;
  *state = (ThreadState){.thread = main_thread, .rank = rank_state(rank), .id = id_count++};
  bench_open(&state->bench);
}

int thread_id_count(void)
{
  return id_count;
}

int thread_count_on(const SimHost* host)
{
  return rank_count_on(host) + (started_by_host ? started_by_host[sim_host_index(host)] : 0);
}

RankThreads* rank_threads(void)
{
  RankState* rank = thread_state->rank;
  if (UNLIKELY(!rank->threads))
    *(rank->threads = NEW_LASTING(RankThreads, 1)) = (RankThreads){.awake = 1};
  return rank->threads;
}

bool threads_are_confined(void)
{
  const RankThreads* threads = rank_current->has_threads ? rank_threads() : NULL;
  return threads && threads->own_cores && threads->running >= threads->own_cores->servers;
}

pid_t thread_kernel_id(void)
{
  return REAL_ID_LIMIT + thread_state->id;
}

bool thread_id_is_simulated(pid_t id)
{
  return threads_have_started && id >= REAL_ID_LIMIT && id - REAL_ID_LIMIT < id_count;
}

static void prepare_run(void)
{
  threads_have_started = true;
  started_by_host = NEW_ARRAY(int, sim_host_count());
  thread_pointer_prepare(debugger_is_present());
  tick_allow_switches();
  kernel_waits_prepare();
  control_blocks_prepare();
  streams_share_among_threads();
}

static void prepare_rank(Rank* rank)
{
  rank->has_threads = true;
  if (placement_confines(rank->host, rank_count_on(rank->host)))
    *(rank_threads()->own_cores = NEW(SimShare)) = (SimShare){.servers = rank_cores(rank)};
}

static StartedThread* take_released(RankThreads* threads)
{
  size_t index = threads->first_released;
  while (index < threads->started.count && threads->started.items[index]->phase != THREAD_RELEASED)
    index++;
  threads->first_released = index + 1;
  if (index == threads->started.count) {
    StartedThread* thread = NEW_LASTING(StartedThread, 1);
    thread->thread = (Thread){.number = (int)index + 1, .rank = rank_current};
    thread->state.id = id_count++;
    VECTOR_PUSH(&threads->started, thread);
  }
  return threads->started.items[index];
}

static void run_thread(UNUSED void* state)
{
  StartedThread* thread = started_thread();
  thread->state.first_frame = __builtin_frame_address(0);
  wait_sleep(thread_wake_time());
  sim_task_set_thread_pointer(thread->control_block);
  run_own_this_thread();
  openmp_note_thread((const void*)thread->start.routine);
  bench_begin_at((const void*)thread->start.routine);
  thread->start.run();
}

StartedThread* thread_start(const ThreadStart* start)
{
  if (!threads_have_started)
    prepare_run();
  if (!rank_current->has_threads)
    prepare_rank(rank_current);
  RankThreads* threads = rank_threads();
  StartedThread* thread = take_released(threads);
  thread->phase = THREAD_RUNNING;
  thread->start = *start;
  thread->control_block = control_block_new(thread->control_block);
  thread->state = (ThreadState){.thread = &thread->thread, .rank = thread_state->rank, .id = thread->state.id};
  bench_open_started(&thread->state.bench, control_block_errno(thread->control_block));
  thread->thread.frame = NULL;
  thread->thread.task =
      sim_task_start_sized(thread->thread.task, MAX(start->stack_size, SMALLEST_STACK), run_thread, &thread->state);
  map_put(&by_control_block, (uintptr_t)thread->control_block, 0, thread);
  threads->running++;
  threads->awake++;
  started_by_host[sim_host_index(rank_current->host)]++;
  RUN_NOTIFY(thread_began, &thread->thread);
  return thread;
}

StartedThread* thread_find(const void* control_block)
{
  return map_get(&by_control_block, (uintptr_t)control_block, 0);
}

static void note_end(StartedThread* thread)
{
  thread->phase = THREAD_ENDED;
  rank_threads()->running--;
  started_by_host[sim_host_index(rank_current->host)]--;
  RUN_NOTIFY(thread_ended, &thread->thread);
}

void thread_end(void* result)
{
  static const Blockage for_others = {.description = "ended, while the rank waits for its other threads"};
  StartedThread* thread = started_thread();
  RankThreads* threads = rank_threads();
  bench_settle();
  observe_release(thread ? (void*)thread : threads);
  if (!thread) {
    threads->main_has_ended = true;
    sync_tell((Sync){SYNC_RELEASE, .object = threads});
    futex_wake(threads, INT_MAX);
    while (threads->running > 0)
      futex_wait(&threads->running, &for_others, INFINITY, true);
    sync_tell((Sync){SYNC_ACQUIRE, &threads->running, .sleeps = true});
    return;
  }
  thread->result = result;
  sync_tell((Sync){SYNC_RELEASE, .object = thread});
  sync_tell((Sync){SYNC_RELEASE, .object = &threads->running});
  note_end(thread);
  threads->awake--;
  futex_wake(thread, INT_MAX);
  if (threads->running == 0)
    futex_wake(&threads->running, 1);
  if (thread->start.is_detached)
    thread_release(thread);
  sim_task_exit();
}

void thread_release(StartedThread* thread)
{
  assert(thread->phase == THREAD_ENDED);
  RankThreads* threads = thread->state.rank->threads;
  thread->phase = THREAD_RELEASED;
  threads->first_released = MIN(threads->first_released, (size_t)thread->thread.number - 1);
  map_remove(&by_control_block, (uintptr_t)thread->control_block, 0);
}

void threads_stop_others(void)
{
  if (!rank_current->has_threads)
    return;
  kernel_waits_end_rank();
  for (Thread* thread = &rank_current->main_thread; thread; thread = thread_next(thread)) {
    if (thread != thread_running)
      wait_for_ever(thread);
    if (thread->number)
      note_end(CONTAINER_OF(thread, StartedThread, thread));
  }
}

bool thread_has_company(void)
{
  return rank_current->has_threads && rank_threads()->awake > 1;
}

void thread_catch_up(void)
{
  bench_settle();
  bench_count_call();
}

static void rouse(ThreadState* thread)
{
  thread->rank->threads->awake += thread->is_dormant;
  thread->is_dormant = false;
}

void thread_hide_wait(ThreadState* thread)
{
  if (thread->shows_wait)
    RUN_NOTIFY(wait_ended, thread->thread);
  thread->shows_wait = false;
}

bool thread_must_cancel(void)
{
  if (LIKELY(!thread_state->is_cancelled))
    return false;
  int allowed;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &allowed);
  pthread_setcancelstate(allowed, NULL);
  return allowed == PTHREAD_CANCEL_ENABLE;
}

BlockOutcome thread_block(WaitQueue* queue, const Blockage* blockage, double deadline)
{
  ThreadState* thread = thread_state;
  if (blockage->is_cancellable && thread_must_cancel())
    return BLOCK_CANCELLED;
  if (deadline <= sim_now)
    return BLOCK_TIMED_OUT;
  thread->blockage = blockage;
  thread->is_dormant = deadline == INFINITY;
  rank_threads()->awake -= thread->is_dormant;
  assert(rank_threads()->awake >= 0);
  if ((thread->shows_wait = blockage->wait != THREAD_NOT_WAITING))
    RUN_NOTIFY(wait_began, thread->thread, blockage->wait);
  bool was_woken = wait_apart(queue, (WaitReason){.subject = thread}, deadline - sim_now);
  thread_hide_wait(thread);
  rouse(thread);
  thread->blockage = NULL;
  bench_poll_reset();
  if (blockage->is_cancellable && thread_must_cancel())
    return BLOCK_CANCELLED;
  return was_woken ? BLOCK_WOKEN : BLOCK_TIMED_OUT;
}

void thread_sleep(double seconds)
{
  static const Blockage asleep = {.description = "asleep", .is_cancellable = true};
  for (double deadline = sim_now + seconds; thread_block(NULL, &asleep, deadline) == BLOCK_WOKEN;)
    continue;
}

void thread_wake(ThreadState* thread)
{
  assert(thread->blockage);
  rouse(thread);
  (thread->rank == thread_state->rank ? wait_wake_sibling : wait_wake)(thread->thread);
}

const char* thread_describe_wait(const Thread* thread, const void** site)
{
  const Blockage* blockage = rank_address(thread->rank, thread_state_of(thread)->blockage, sizeof(Blockage));
  *site = blockage ? blockage->site : NULL;
  return blockage ? blockage->description : "outside MPI";
}

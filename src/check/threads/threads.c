#include "check/threads/threads.h"

#include "check/program/accesses.h"
#include "check/program/heap.h"
#include "check/races/memory.h"
#include "check/threads/openmp.h"
#include "mpi/core/observer.h"
#include "runtime/threads/observer.h"

#include <dlfcn.h>

/* A load may race with a call that another thread has yet to make, so accesses are remembered everywhere. Most regions
 * never call MPI, so that is done only for so many batches after a region begins or a thread calls MPI. */
enum { BUDGET = 4096 };

static CheckedThread* thread_numbered(CheckedRank* rank, int number)
{
  CheckedThreads* threads = rank->threads;
  while (threads->by_number.count <= (size_t)number) {
    CheckedThread* thread = NEW(CheckedThread);
    thread->own = strand_new();
    thread->strand = threads->have_strands && threads->by_number.count > 0 ? &thread->own : &rank->strand;
    VECTOR_PUSH(&threads->by_number, thread);
  }
  return threads->by_number.items[number];
}

CheckedThreads* checked_threads(void)
{
  CheckedRank* rank = checked_current();
  if (!rank->threads) {
    rank->threads = NEW(CheckedThreads);
    rank->threads->have_strands = program_is_instrumented;
  }
  return rank->threads;
}

CheckedThread* checked_thread(void)
{
  checked_threads();
  return thread_numbered(checked_current(), thread_current()->number);
}

Strand* thread_strand(void)
{
  return checked_thread()->strand;
}

static Clock* clock_of(CheckedThreads* threads, const void* object)
{
  return &threads->objects[((uintptr_t)object * 0x9e3779b97f4a7c15 >> 32) % THREAD_OBJECTS];
}

void threads_release(const void* object)
{
  CheckedThreads* threads = checked_current()->threads;
  if (!threads || !threads->have_strands)
    return;
  program_commit();
  strand_release_into(thread_strand(), clock_of(threads, object));
}

void threads_acquire(const void* object)
{
  CheckedThreads* threads = checked_current()->threads;
  if (!threads || !threads->have_strands)
    return;
  program_commit();
  strand_acquire(thread_strand(), clock_of(threads, object));
}

static void synchronise(void (*step)(const void* object), const void* object)
{
  if (!checked_current()->threads)
    return;
  bool was_in_user_code = checker_enter();
  if (!checked_thread()->in_runtime)
    step(object);
  checker_leave(was_in_user_code);
}

static void releases(const void* object)
{
  synchronise(threads_release, object);
}

static void acquired(const void* object)
{
  synchronise(threads_acquire, object);
}

void threads_follow(void)
{
  static const ThreadObserver observer = {releases, acquired, openmp_meaning, openmp_call, openmp_body};
  thread_observer = &observer;
}

void threads_renew_budget(void)
{
  checked_threads()->budget = BUDGET;
}

void threads_become_concurrent(void)
{
  CheckedRank* rank = checked_current();
  threads_renew_budget();
  if (rank->is_concurrent || !rank->threads->have_strands)
    return;
  program_commit();
  rank->is_concurrent = true;
  program_state.concurrent_ranks++;
}

void threads_become_serial(void)
{
  CheckedRank* rank = checked_current();
  if (!rank->is_concurrent || rank->threads->are_lasting)
    return;
  program_commit();
  rank->is_concurrent = false;
  program_state.concurrent_ranks--;
  memory_forget_outside_windows(rank, 0, UINT64_MAX);
}

void threads_forget(uint64_t start, uint64_t end)
{
  if (!checked_current()->is_concurrent)
    return;
  program_commit();
  memory_forget_outside_windows(checked_current(), start, end);
}

void threads_forget_stack(const void* frame)
{
  size_t size;
  threads_forget((uintptr_t)sim_task_stack(thread_current()->task, &size), (uintptr_t)frame);
}

void check_thread_began(Thread* started)
{
  if (!mpi_observer)
    return;
  program_commit();
  CheckedThread *creator = checked_thread(), *thread = thread_numbered(checked_current(), started->number);
  thread->in_runtime = creator->in_runtime;
  if (!creator->in_runtime) {
    checked_threads()->are_lasting = true;
    threads_become_concurrent();
  }
  strand_release_into(creator->strand, &thread->strand->known);
}

void check_thread_ended(Thread* thread)
{
  if (!mpi_observer || thread != thread_current())
    return;
  size_t size;
  uintptr_t bottom = (uintptr_t)sim_task_stack(thread->task, &size);
  threads_forget(bottom, bottom + size);
}

/* What is not known to be common to the threads may be private: a local or thread-local variable, or a block that a
 * thread has allocated for itself. */
static bool is_common(const CheckedRank* rank, uint64_t address)
{
  size_t size;
  uintptr_t bottom = (uintptr_t)sim_task_stack(rank->rank->main_thread.task, &size);
  if (memory_exposure_in(rank, address, address + 1) || memory_is_shared(address, address + 1))
    return true;
  if (address - bottom < size)
    return address > rank->threads->region_frame;
  const HeapBlock* block = (const HeapBlock*)interval_first(&rank->heap, address, address + 1);
  struct dl_find_object object;
  return block ? !block->is_of_thread : _dl_find_object((void*)address, &object) == 0;
}

bool threads_keep_apart(const Access* earlier, const Access* later, const CheckedRank* owner, uint64_t address)
{
  if (!owner->is_concurrent || later->site.rank != owner->rank->id || earlier->site.rank != owner->rank->id)
    return false;
  const CheckedThread* thread = owner->threads->by_number.items[later->site.thread];
  return clock_knows(&thread->past, earlier->done) && !is_common(owner, address);
}

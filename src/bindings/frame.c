#include "bindings/frame.h"

#include "base/log.h"
#include "base/pool.h"
#include "bindings/handlers.h"
#include "mpi/core/error.h"
#include "mpi/core/observer.h"
#include "protocol/progress.h"
#include "runtime/run.h"
#include "runtime/shuffle.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct ScratchBlock {
  struct ScratchBlock* next;
  size_t size; /* of the whole */
  alignas(16) char bytes[];
} ScratchBlock;

bool frame_has_hooks;
void (*frame_recorder)(struct Conversions* call, Frame* frame, intptr_t* arguments, int count);
const void* frame_fortran_site;

/* The bounds of the Fortran routines. Release 0.1.0 exported them. */
EXPORT extern const char __start_orrery_fortran[] __attribute__((weak));
EXPORT extern const char __stop_orrery_fortran[] __attribute__((weak));

static const void* user_site(const char* site)
{
  return site >= __start_orrery_fortran && site < __stop_orrery_fortran ? frame_fortran_site : site;
}

static COLD void enter_from_outside(const Call* call)
{
  if (rank_current)
    log_fatal(
        "%s was called from a thread that Orrery does not simulate; such a program has MPI_THREAD_FUNNELED at most",
        call->state.name + 1);
  run_adopt_caller();
}

static COLD void refuse_outside_mpi(Frame* frame)
{
  frame->error = error_raise(MPI_ERR_OTHER, "it was called %s",
                             frame->process->finalized ? "after MPI_Finalize" : "before MPI_Init or MPI_Session_init");
}

void frame_enter(Frame* frame, Call* call, unsigned traits, const intptr_t* arguments, const void* site)
{
  if (UNLIKELY(!rank_current || !run_owns_this_thread()))
    enter_from_outside(call);
  if (traits & CALL_QUERY)
    bench_enter_query();
  else
    bench_end();

  Process* process = process_current();
  frame->call = call;
  frame->arguments = arguments;
  frame->site = user_site(site);
  frame->process = process;
  frame->subject = NULL;
  frame->error = MPI_SUCCESS;
  frame->scratch_blocks = NULL;
  if (traits & CALL_POLLS && call->state.category == CATEGORY_MESSAGES)
    bench_settle_for_test();
  else if (!(traits & CALL_LOCAL))
    bench_settle_for_call();
  bench_count_call();
  frame->outer = thread_current()->frame;
  thread_current()->frame = frame;
  process->threads_in_calls += !frame->outer;

  OBSERVE(call_entered, traits);
  if (!(traits & (CALL_LOCAL | CALL_POLLS))) {
    bench_poll_reset();
    shuffle_pause();
  }
  if (!(traits & CALL_LOCAL) && !frame->outer) {
    progress_enter(process->rank);
    thread_run_deferred();
  }
  if (UNLIKELY(!process->world) && !process->sessions && !(traits & CALL_ANYTIME))
    refuse_outside_mpi(frame);
}

int frame_leave(Frame* frame)
{
  if (UNLIKELY(frame->error))
    handle_error(frame);
  while (UNLIKELY(frame->scratch_blocks)) {
    ScratchBlock* block = frame->scratch_blocks;
    frame->scratch_blocks = block->next;
    block_give(block, block->size);
  }
  thread_current()->frame = frame->outer;
  if (!frame->outer && --frame->process->threads_in_calls == 0)
    progress_leave(frame->process->rank);
  bench_begin_at(frame->site);
  return frame->error;
}

void frame_fail(Frame* frame, int error_class, const char* label, const char* format, ...)
{
  if (frame->error)
    return;
  char reason[MPI_MAX_ERROR_STRING];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reason, sizeof reason, format, arguments);
  va_end(arguments);
  frame->error = error_raise(error_class, "argument %s: %s", label, reason);
}

void* frame_scratch(Frame* frame, size_t count, size_t size)
{
  size_t whole = sizeof(ScratchBlock) + count * size;
  ScratchBlock* block = block_take(whole);
  block->size = whole;
  block->next = frame->scratch_blocks;
  frame->scratch_blocks = block;
  return block->bytes;
}

#include "storage/posix/call.h"

#include "base/log.h"
#include "runtime/libc/interposed/interposed.h"
#include "storage/posix/charge.h"

#include <stdatomic.h>
#include <sys/single_threaded.h>

void _pthread_cleanup_push(struct _pthread_cleanup_buffer* buffer, void (*routine)(void*), void* argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer* buffer, int execute);

/* A thread can be cancelled while it waits in the kernel, as in libc's own wrappers. */
long call_kernel(const FileCall* call)
{
  bool may_cancel = call->is_cancellation_point && !__libc_single_threaded && !run_owns_this_thread();
  int type;
  if (may_cancel)
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type); /* NOLINT(cert-pos47-c,concurrency-*) */
  long result = real_system_call(call->number, call->arguments);
  if (result == -1)
    result = -errno;
  if (may_cancel)
    pthread_setcanceltype(type, &type);
  return result;
}

long call_kernel_on(const FileCall* call, int index)
{
  int number = (int)call->arguments[index];
  if (LIKELY(!descriptor_is_virtual(number)))
    return call_kernel(call);
  FileCall real = *call;
  real.arguments[index] = descriptor_real(number, false);
  return real.arguments[index] < 0 ? real.arguments[index] : call_kernel(&real);
}

Caller call_caller(void)
{
  if (!called_by_rank() || !run_owns_this_process())
    return CALLER_OTHER;
  return clocks_may_block() ? CALLER_RANK : CALLER_THREAD;
}

void call_warn_of_thread(const char* path)
{
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&has_warned))
    log_warning("rank %d uses %s in a real thread or parallel region, where files are not timed and count as "
                "computation",
                rank_current->id, path);
}

/* stdio keeps a chain of clean-ups on the stacks of the real thread, which longjmp walks. A rank that may block inside
 * stdio takes its part of the chain away meanwhile. Popping a link sets the chain to what that points to. */
void call_enter(CallScope* scope)
{
  bench_end();
  _pthread_cleanup_push(&scope->cleanup, NULL, NULL);
  scope->cleanups = scope->cleanup.__prev;
  scope->cleanup.__prev = NULL;
  _pthread_cleanup_pop(&scope->cleanup, false);
}

void call_leave(CallScope* scope)
{
  scope->cleanup.__prev = scope->cleanups;
  _pthread_cleanup_pop(&scope->cleanup, false);
  bench_begin();
}

static bool is_loading(void)
{
  return thread_state->loads > 0;
}

void call_settle(void)
{
  if (is_loading())
    return;
  bench_count_call();
  bench_settle_for_call();
}

void call_charge(StorageFile* file, FileOperation operation)
{
  if (!is_loading())
    posix_charge(file, operation);
}

void call_charge_on(const Description* description, FileOperationKind kind)
{
  call_charge(description->file, (FileOperation){kind, description->interface, .path = description->path});
}

bool call_may_run_ahead(void)
{
  return !is_loading() && bench_may_owe_steps();
}

static bool runs_ahead(const Description* description)
{
  return description->is_installed && !(description->file && description->file->locks) && call_may_run_ahead();
}

void call_settle_to_read(const Description* description)
{
  if (runs_ahead(description))
    bench_count_call();
  else
    call_settle();
}

void call_charge_read(const Description* description, FileOperation operation)
{
  operation.interface = description->interface;
  operation.path = description->path;
  (runs_ahead(description) ? posix_owe : call_charge)(description->file, operation);
}

long call_on_descriptor(FileCall* call, DescriptorHandler handler)
{
  Description* description = descriptor_description((int)call->arguments[0]);
  Caller caller = description ? call_caller() : CALLER_OTHER;
  if (caller == CALLER_THREAD)
    call_warn_of_thread(description->path);
  if (caller != CALLER_RANK)
    return call_kernel_on(call, 0);
  cancel_if(call->is_cancellation_point && thread_must_cancel());
  CallScope scope;
  call_enter(&scope);
  description_retain(description); /* another thread may close it meanwhile */
  long result = handler(call, description);
  description_release(description);
  call_leave(&scope);
  return result;
}

#include "mpi/p2p/request.h"

#include "mpi/core/error.h"
#include "mpi/core/observer.h"
#include "mpi/p2p/request_set.h"
#include "runtime/diagnosis/explanation.h"

#include <assert.h>

static void set_state(Request* request, RequestState state)
{
  if (UNLIKELY(request->set))
    request_set_note(request, state);
  request->state = state;
}

static void destroy(Object* object)
{
  Request* request = (Request*)object;
  assert(request->state != REQUEST_ACTIVE);
  Object* subject = request->subject;
  if (UNLIKELY(request->set))
    request_set_leave(request);
  OBSERVE_IF(request->observed, request_destroyed, request);
  request->type->destroy(request);
  object_release(subject);
}

void request_init(Request* request, const RequestType* type, Process* owner, void* subject)
{
  static const ObjectType request_type = {.kind = OBJECT_REQUEST, .destroy = destroy};
  /* The result of object_new would be copied with wide loads, which have to wait for its narrow stores. */
  *request = (Request){.object = {&request_type, owner, .references = 1}, .type = type, .subject = subject};
  object_retain(subject);
}

int request_start(Request* request)
{
  assert(request->state == REQUEST_INACTIVE);
  request->status = STATUS_EMPTY;
  set_state(request, REQUEST_ACTIVE);
  request->object.references++;
  OBSERVE_IF(request->observed, request_started, request);
  int error = request->type->start(request);
  if (UNLIKELY(error)) {
    set_state(request, REQUEST_INACTIVE);
    request->object.references--;
    OBSERVE_IF(request->observed, request_given_up, request);
  }
  return error;
}

void request_complete(Request* request)
{
  assert(request->state == REQUEST_ACTIVE);
  set_state(request, REQUEST_COMPLETE);
  if (request->then)
    request->then(request->then_data, &request->status);
  else
    rank_notify(request->object.owner->rank);
  object_release(request);
}

void request_explain(const void* subject, Explanation* explanation)
{
  const Request* request = subject;
  if (request->type->explain)
    request->type->explain(request, explanation);
}

static void count_down(void* latch, UNUSED const Status* status)
{
  latch_count_down(latch);
}

void request_set_latch(Request* request, Latch* latch)
{
  request->then = latch ? count_down : NULL;
  request->then_data = latch;
}

static void wake_waiter(void* thread, const Status* status)
{
  wait_wake_for(thread, CONTAINER_OF(status, Request, status));
}

/* A latch would be one more place in memory for a callback to touch. */
void request_await(Request* request)
{
  if (request->state != REQUEST_ACTIVE)
    return;
  request_note_awaited(request);
  request->then = wake_waiter;
  request->then_data = thread_current();
  while (request->state == REQUEST_ACTIVE)
    wait_on(NULL, (WaitReason){request_explain, request});
  request->then = NULL;
}

int request_report(Request* request, Status* status)
{
  OBSERVE_IF(request->observed, request_reported, request);
  int error = request->type->report ? request->type->report(request) : MPI_SUCCESS;
  if (status)
    *status = request->status;
  if (!error)
    error = request->status.error;
  if (UNLIKELY(error) && status)
    status->error = error;
  return error;
}

int request_collect(Request* request, Status* status)
{
  assert(request->state == REQUEST_COMPLETE);
  set_state(request, REQUEST_INACTIVE);
  return request_report(request, status);
}

int request_run(Request* request, Status* status)
{
  request->blocking = true;
  int error = request_start(request);
  if (!error) {
    request_await(request);
    error = request_collect(request, status);
  }
  object_release(request);
  return error;
}

void request_chain(Request* request, void (*then)(void* data, const Status* status), void* data)
{
  request->then = then;
  request->then_data = data;
  int error = request_start(request);
  if (error) {
    request->status.error = error;
    then(data, &request->status);
  }
  object_release(request);
}

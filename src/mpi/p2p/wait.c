#include "mpi/p2p/wait.h"

#include "mpi/core/error.h"
#include "mpi/core/observer.h"
#include "mpi/p2p/request_set.h"
#include "runtime/diagnosis/explanation.h"
#include "runtime/memory/address.h"
#include "runtime/shuffle.h"
#include "runtime/timing/bench.h"

#include <assert.h>

typedef struct RequestCounts {
  int active;
  int complete;
} RequestCounts;

static bool is_in(const Request* request, RequestState state)
{
  return request && request->state == state;
}

static RequestCounts count_requests(Requests requests)
{
  if (UNLIKELY(requests.set))
    return (RequestCounts){requests.set->active, requests.set->complete};
  RequestCounts counts = {0};
  for (int i = 0; i < requests.count; i++) {
    counts.active += is_in(requests.items[i], REQUEST_ACTIVE);
    counts.complete += is_in(requests.items[i], REQUEST_COMPLETE);
  }
  return counts;
}

/* The first place from `place` on whose request is complete, or the count. */
static int next_complete(Requests requests, int place)
{
  if (UNLIKELY(requests.set))
    return request_set_next_complete(requests.set, place);
  while (place < requests.count && !is_in(requests.items[place], REQUEST_COMPLETE))
    place++;
  return place;
}

static void explain_requests(const void* subject, Explanation* explanation)
{
  enum { MOST_EXPLAINED = 3 };
  const Requests* requests = subject;
  Request* const* items = rank_address(explanation->rank, requests->items, requests->count * sizeof(Request*));
  int active = 0;
  for (int i = 0; i < requests->count; i++)
    if (is_in(items[i], REQUEST_ACTIVE) && ++active <= MOST_EXPLAINED)
      request_explain(items[i], explanation);
  if (active > MOST_EXPLAINED)
    explanation_add(explanation, "%d more requests are pending", active - MOST_EXPLAINED);
}

/* The rank is woken once, when all the active requests have completed, or the first. */
static void block(Requests requests, bool for_all)
{
  if (UNLIKELY(requests.set)) {
    assert(!for_all);
    requests.set->next_completion.count = 1;
    latch_await(&requests.set->next_completion, (WaitReason){explain_requests, &requests});
    return;
  }
  Latch* enough = latch_new(0);
  for (int i = 0; i < requests.count; i++) {
    Request* request = requests.items[i];
    if (is_in(request, REQUEST_ACTIVE) && !request->then) { /* an array may hold a request twice */
      if (for_all)
        request_note_awaited(request);
      request_set_latch(request, enough);
      enough->count = for_all ? enough->count + 1 : 1;
    }
  }
  latch_await_and_free(enough, (WaitReason){explain_requests, &requests});
  for (int i = 0; i < requests.count; i++)
    if (requests.items[i])
      request_set_latch(requests.items[i], NULL);
}

static bool is_enough(RequestCounts counts, bool for_all)
{
  return counts.active == 0 || (!for_all && counts.complete > 0);
}

static NOINLINE bool finish_copies(Requests requests)
{
  bool has_copied = false;
  for (int i = 0; i < requests.count && !requests.set; i++) {
    Request* request = requests.items[i];
    if (is_in(request, REQUEST_ACTIVE) && request->type->only_copies && !request->then &&
        request->type->only_copies(request)) {
      request_await(request);
      has_copied = true;
    }
  }
  return has_copied;
}

/* Whether all the requests are complete, or some, after waiting or looking as the mode says. */
static bool reach(WaitMode mode, Requests requests, bool for_all, bool* done)
{
  if (UNLIKELY(requests.set))
    requests.set->is_held = true;
  RequestCounts counts = count_requests(requests);
  bool reached = is_enough(counts, for_all);
  if (!reached && mode == MODE_WAIT) {
    block(requests, for_all);
    reached = true;
  } else if (!reached) {
    if (!finish_copies(requests))
      bench_poll();
    reached = is_enough(count_requests(requests), for_all);
  }
  if (reached && mode != MODE_WAIT && counts.active + counts.complete > 0)
    bench_poll_reset();
  if (done)
    *done = reached;
  return reached;
}

static int finish(WaitMode mode, Request* request, Status* status)
{
  if (!is_in(request, REQUEST_COMPLETE)) {
    if (status)
      *status = STATUS_EMPTY;
    return MPI_SUCCESS;
  }
  int error = mode == MODE_INSPECT ? request_report(request, status) : request_collect(request, status);
  if (UNLIKELY(error))
    error_blame(request->subject);
  return error;
}

/* Where a call completes several requests, the reason for a failed one has to outlive its class. */
static int finish_among_others(WaitMode mode, Request* request, int index, Status* status, int outcome)
{
  int error = finish(mode, request, status);
  if (LIKELY(!error) || outcome)
    return outcome;
  const char* reason = error_reason(error);
  return error_raise(MPI_ERR_IN_STATUS, "request %d failed: %s", index, reason ? reason : "see its status");
}

int wait_one(WaitMode mode, Request* request, bool* done, Status* status)
{
  return reach(mode, (Requests){&request, 1, NULL}, true, done) ? finish(mode, request, status) : MPI_SUCCESS;
}

int wait_any(WaitMode mode, Requests requests, int* index, bool* done, Status* status)
{
  *index = MPI_UNDEFINED;
  if (!reach(mode, requests, false, done))
    return MPI_SUCCESS;
  int skipped = 0;
  if (UNLIKELY(shuffle_is_on))
    skipped = shuffle_choose(MAX(count_requests(requests).complete, 1));
  for (int i = 0; (i = next_complete(requests, i)) < requests.count; i++)
    if (skipped-- == 0)
      return finish(mode, requests.items[*index = i], status);
  return finish(mode, NULL, status);
}

int wait_all(WaitMode mode, Requests requests, bool* done, Status* statuses)
{
  int outcome = MPI_SUCCESS;
  if (reach(mode, requests, true, done))
    for (int i = 0; i < requests.count; i++)
      outcome = finish_among_others(mode, requests.items[i], i, statuses ? &statuses[i] : NULL, outcome);
  return outcome;
}

int wait_some(WaitMode mode, Requests requests, int* completed, int* indices, Status* statuses)
{
  int outcome = MPI_SUCCESS;
  *completed = 0;
  if (!reach(mode, requests, false, NULL))
    return MPI_SUCCESS;
  for (int i = 0; (i = next_complete(requests, i)) < requests.count; i++) {
    outcome = finish_among_others(mode, requests.items[i], i, statuses ? &statuses[*completed] : NULL, outcome);
    indices[(*completed)++] = i;
  }
  if (*completed == 0)
    *completed = MPI_UNDEFINED;
  return outcome;
}

static int refuse(Request* request, const char* reason)
{
  if (request)
    error_blame(request->subject);
  return error_raise(MPI_ERR_REQUEST, "%s", reason);
}

int start_all(int count, Request* const* requests)
{
  for (int i = 0; i < count; i++) {
    if (!requests[i] || !requests[i]->persistent)
      return refuse(requests[i], "only a persistent request can be started");
    if (requests[i]->state != REQUEST_INACTIVE)
      return refuse(requests[i], "the request is still active: complete it before starting it again");
    int error = request_start(requests[i]);
    if (error) {
      error_blame(requests[i]->subject);
      return error;
    }
  }
  return MPI_SUCCESS;
}

int request_cancel(Request* request)
{
  if (request->type->collective)
    return refuse(request, "a collective operation cannot be cancelled");
  return request->type->cancel && request->state != REQUEST_INACTIVE ? request->type->cancel(request) : MPI_SUCCESS;
}

int request_give_up(Request* request)
{
  if (request->type->collective && request->state == REQUEST_ACTIVE)
    return refuse(request, "the request of a collective operation cannot be freed while it is active");
  OBSERVE_IF(request->observed, request_given_up, request);
  if (UNLIKELY(request->set))
    request_set_leave(request);
  return request->type->give_up ? request->type->give_up(request) : MPI_SUCCESS;
}

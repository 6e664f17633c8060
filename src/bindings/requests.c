#include "bindings/requests.h"

#include "mpi/p2p/request_set.h"

#include <string.h>

enum { SHORTEST_SET = 48, MOST_COMPARED = 4096, COMPARED_NEXT = 16 /* times fewer, once a part differs */ };

static Request* request_in(Frame* frame, MPI_Request handle, const char* label)
{
  return handle == MPI_REQUEST_NULL ? NULL : handle_in(frame, handle, OBJECT_REQUEST, label);
}

Requests requests_in(Frame* frame, const MPI_Request* handles, int count, const char* label)
{
  Requests requests = {frame_scratch(frame, count, sizeof(Request*)), count, NULL};
  if (count > 0 && array_in(frame, handles, count, sizeof(MPI_Request), label))
    for (int i = 0; i < count; i++)
      requests.items[i] = request_in(frame, handles[i], label);
  return requests;
}

/* The set of an array's last request that has one, if it has the array's length. Programs mostly use up the first
 * requests first. */
static RequestSet* former_set(const Frame* frame, const MPI_Request* handles, int count)
{
  for (int i = count; i-- > 0;) {
    const Object* object = handle_find(&frame->process->handles, (intptr_t)handles[i]);
    RequestSet* set = object && object->type->kind == OBJECT_REQUEST ? ((const Request*)object)->set : NULL;
    if (set)
      return set->count == count ? set : NULL;
  }
  return NULL;
}

/* The first place from `place` on whose handle has changed, or the count. */
static int next_changed(const RequestSet* set, const MPI_Request* handles, int place)
{
  _Static_assert(sizeof *handles == sizeof *set->handles, "handles are compared as bytes");
  for (int part = MOST_COMPARED; part > 0 && place < set->count && set->handles[place] == (intptr_t)handles[place];) {
    int length = MIN(set->count - place, part);
    if (memcmp(set->handles + place, handles + place, length * sizeof *handles) == 0)
      place += length;
    else
      part /= COMPARED_NEXT;
  }
  return place;
}

/* False if the array names a request twice, or one that another call is waiting for. All old members leave before any
 * new one joins, since a program may have moved them. */
static bool update_set(Frame* frame, RequestSet* set, const MPI_Request* handles, const char* label)
{
  static VECTOR(int) changed;
  changed.count = 0;
  for (int place = 0; (place = next_changed(set, handles, place)) < set->count; place++) {
    if (set->items[place])
      request_set_leave(set->items[place]);
    set->handles[place] = REQUEST_SET_UNKNOWN;
    VECTOR_PUSH(&changed, place);
  }
  VECTOR_EACH (const int, place, &changed) {
    Request* request = request_in(frame, handles[*place], label);
    if (frame->error || (request && request->set && request->set->is_held))
      return false;
    if (request && request->set)
      request_set_leave(request);
    if (request)
      request_set_join(set, *place, request);
    set->handles[*place] = (intptr_t)handles[*place];
  }
  return true;
}

Requests polled_requests_in(Frame* frame, const MPI_Request* handles, int count, const char* label)
{
  if (count < SHORTEST_SET || !array_in(frame, handles, count, sizeof(MPI_Request), label))
    return requests_in(frame, handles, count, label);
  RequestSet* set = former_set(frame, handles, count);
  if (set && set->is_held)
    return requests_in(frame, handles, count, label);
  set = set ? set : request_set_new(count);
  set->is_held = true;
  bool serves = update_set(frame, set, handles, label) && set->members > 0;
  request_set_release(set); /* a later argument may keep the call from running */
  return serves ? (Requests){set->items, count, set} : requests_in(frame, handles, count, label);
}

static void request_out(Frame* frame, MPI_Request* handle)
{
  /* Looked up again, since an array may name a request twice. */
  const Request* request = (Request*)handle_find(&frame->process->handles, (intptr_t)*handle);
  if (request && (request->persistent || request->state != REQUEST_INACTIVE))
    return;
  if (request)
    handle_free(frame, *handle);
  *handle = MPI_REQUEST_NULL;
}

void requests_out(Frame* frame, MPI_Request* handles, Requests requests)
{
  if (UNLIKELY(requests.set)) {
    for (size_t i = 0; i < requests.set->collected.count; i++)
      request_out(frame, &handles[requests.set->collected.items[i]]);
    request_set_release(requests.set);
    return;
  }
  for (int i = 0; i < requests.count; i++)
    request_out(frame, &handles[i]);
}

Status* statuses_unset(Frame* frame, int count)
{
  Status* statuses = frame_scratch(frame, count, sizeof *statuses);
  for (int i = 0; i < count; i++)
    statuses[i] = STATUS_UNSET;
  return statuses;
}

void statuses_out(MPI_Status* results, const Status* statuses, int count)
{
  for (int i = 0; i < count && statuses[i].error >= 0; i++) {
    status_out(&results[i], &statuses[i]);
    results[i].MPI_ERROR = statuses[i].error;
  }
}

/* Requests. An operation is written once, as a request that is made inactive and then started: the blocking call
 * starts it and waits, the nonblocking one starts it, and the persistent one keeps it to be started again. */
#pragma once

#include "mpi/core/process.h"

typedef struct Status {
  int source;
  int tag;
  int error;
  bool cancelled;
  MPI_Count bytes;
} Status;

#define STATUS_EMPTY ((Status){.source = MPI_ANY_SOURCE, .tag = MPI_ANY_TAG})
#define STATUS_NO_PROCESS ((Status){.source = MPI_PROC_NULL, .tag = MPI_ANY_TAG})

typedef struct Request Request;

typedef struct RequestType {
  /* Begins the operation, which ends with request_complete, perhaps at once. If it returns an error, nothing began.
   * Only a request that a user's call starts may block here. */
  int (*start)(Request* request);
  /* Optional. The running thread is about to block until the active request is complete. */
  void (*awaited)(Request* request);
  /* Optional. Runs in the rank's own task each time completion is reported, and may call user code. */
  int (*report)(Request* request);
  /* Optional; without it MPI_Cancel has no effect. */
  int (*cancel)(Request* request);
  /* Optional. Runs in the rank's own task when the user's handle is given up. */
  int (*give_up)(Request* request);
  /* Frees it. May run in a callback. */
  void (*destroy)(Request* request);
  /* Optional. For a deadlock report: says what the active request waits for (see runtime/diagnosis/explanation.h). */
  void (*explain)(const Request* request, struct Explanation* explanation);
  /* Optional. Whether all that the active request has left to do is a copy within its rank. A real library makes that
   * before a test returns, and programs rely on it. */
  bool (*only_copies)(const Request* request);
  bool collective; /* the user may neither cancel nor free it while it is active */
} RequestType;

typedef enum RequestState { REQUEST_INACTIVE, REQUEST_ACTIVE, REQUEST_COMPLETE } RequestState;

/* The first member of an operation's own structure. */
struct Request {
  Object object;
  const RequestType* type;
  Object* subject; /* a reference to the communicator, window or file whose handler gets its errors, or NULL */
  Status status;   /* emptied at each start */
  RequestState state : 8;
  bool persistent;
  bool blocking; /* started by request_run */
  int place_in_set;
  struct RequestSet* set; /* or NULL */
  /* Optional: called when it completes. Without it, the owner's pollers are woken. */
  void (*then)(void* data, const Status* status);
  void* then_data;
  void* observed; /* see mpi/core/observer.h */
};

/* Makes an inactive request of `owner`, with one reference. */
void request_init(Request* request, const RequestType* type, Process* owner, void* subject);
/* An active request holds a reference to itself. */
int request_start(Request* request);
/* The operation has ended, with its outcome in `request->status`. This may destroy the request. */
void request_complete(Request* request);

/* These two use up the caller's reference to an inactive request. */

/* Starts it and blocks until it is complete. Returns its error. `status` may be NULL. */
int request_run(Request* request, Status* status);
/* Starts it, from a rank or a callback, and calls `then` when it is complete, which may be before this returns. */
void request_chain(Request* request, void (*then)(void* data, const Status* status), void* data);

static inline void request_note_awaited(Request* request)
{
  if (request->type->awaited)
    request->type->awaited(request);
}

/* Blocks until an active request is complete. */
void request_await(Request* request);
/* Makes a complete request inactive again, and returns its error. `status` may be NULL. */
int request_collect(Request* request, Status* status);
/* The same, but the request stays complete. */
int request_report(Request* request, Status* status);
/* Makes an active request count the latch down when it completes. NULL undoes that. */
void request_set_latch(Request* request, Latch* latch);
/* For a WaitReason: `subject` is the request that the rank waits for. */
void request_explain(const void* subject, struct Explanation* explanation);

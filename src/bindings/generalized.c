#include "bindings/generalized.h"

#include "bindings/layers/values.h"
#include "mpi/core/error.h"
#include "runtime/diagnosis/explanation.h"

#include <stdalign.h>

typedef struct Generalized {
  Request request;
  MPI_Grequest_query_function* query;
  MPI_Grequest_free_function* release;
  MPI_Grequest_cancel_function* cancel;
  void* extra_state;
  void* kept_handle; /* after MPI_Request_free, a copy of the handle must still reach MPI_Grequest_complete */
} Generalized;

static int checked(int result, const char* which)
{
  int error = program_value_in(result, ENUM_ERROR);
  return error ? error_raise(error, "a generalized request's %s callback returned %d", which, result) : MPI_SUCCESS;
}

static int call_release(const Generalized* generalized)
{
  bench_begin();
  int result = generalized->release ? generalized->release(generalized->extra_state) : MPI_SUCCESS;
  bench_end();
  return checked(result, "free");
}

static int start(UNUSED Request* request)
{
  return MPI_SUCCESS;
}

static int report(Request* request)
{
  const Generalized* generalized = (Generalized*)request;
  MPI_Status status = {0};
  alignas(size_t) MPI_Status foreign = {0}; /* no ABI's is larger */
  status_out(&status, &STATUS_EMPTY);
  if (layer_abi)
    layer_status_out(&foreign, &status, &layer_unset_status);
  bench_begin();
  int result =
      generalized->query ? generalized->query(generalized->extra_state, layer_abi ? &foreign : &status) : MPI_SUCCESS;
  bench_end();
  if (layer_abi)
    layer_status_in(&foreign, &status);
  request->status = status_in(&status);
  int release_error = request->state == REQUEST_INACTIVE ? call_release(generalized) : MPI_SUCCESS;
  return release_error ? release_error : checked(result, "query");
}

static int call_cancel(Request* request)
{
  const Generalized* generalized = (Generalized*)request;
  bench_begin();
  int result = generalized->cancel ? generalized->cancel(generalized->extra_state, request->state == REQUEST_COMPLETE)
                                   : MPI_SUCCESS;
  bench_end();
  return checked(result, "cancel");
}

static int give_up(Request* request)
{
  Generalized* generalized = (Generalized*)request;
  if (request->state == REQUEST_COMPLETE)
    return call_release(generalized);
  generalized->kept_handle = handle_lend(request);
  return MPI_SUCCESS;
}

static void explain(UNUSED const Request* request, Explanation* explanation)
{
  explanation_add(explanation, "MPI_Grequest_complete has not been called for a generalized request");
}

static void destroy(Request* request)
{
  free(request);
}

static const RequestType generalized_type = {.start = start,
                                             .report = report,
                                             .cancel = call_cancel,
                                             .give_up = give_up,
                                             .destroy = destroy,
                                             .explain = explain};

int generalized_start(MPI_Grequest_query_function* query, MPI_Grequest_free_function* release,
                      MPI_Grequest_cancel_function* cancel, void* extra_state, Request** request)
{
  Generalized* generalized = NEW(Generalized);
  *generalized = (Generalized){.query = query, .release = release, .cancel = cancel, .extra_state = extra_state};
  request_init(*request = &generalized->request, &generalized_type, process_current(), NULL);
  return request_start(*request);
}

int generalized_complete(Request* request)
{
  if (request->type != &generalized_type || request->state != REQUEST_ACTIVE)
    return error_raise(MPI_ERR_REQUEST, "it is not a generalized request that is still pending");
  const Generalized* generalized = (Generalized*)request;
  request_complete(request);
  if (!generalized->kept_handle)
    return MPI_SUCCESS;
  int error = call_release(generalized);
  handle_give_back(generalized->kept_handle);
  return error;
}

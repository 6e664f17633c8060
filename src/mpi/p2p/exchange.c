#include "mpi/p2p/exchange.h"

#include "base/pool.h"
#include "mpi/core/error.h"
#include "mpi/core/observer.h"
#include "mpi/p2p/matching.h"
#include "mpi/p2p/mismatch.h"
#include "mpi/p2p/send_buffer.h"
#include "protocol/processor.h"

#include <assert.h>

typedef struct Half {
  Completion completion;
  Buffer data; /* has no type if the exchange lacks this half */
  int peer;
  int tag;
} Half;

/* A send, a receive, or one of each. */
typedef struct Exchange {
  Request request;
  int pending; /* halves */
  SendMode mode;
  Half send;
  Half receive;
  PostedSend* outgoing; /* while the sender waits for it */
  PostedSend* matched;  /* what a matched probe chose for the receive */
  void* set_aside;
  MPI_Count to_unpack; /* bytes that have been received, and whose time is still due */
  PostedReceive posted;
} Exchange;

static Pool exchanges = POOL_OF(Exchange);

static Address address_of(const Exchange* exchange, const Half* half)
{
  return (Address){(Comm*)exchange->request.subject, SUBCONTEXT_USER, half->peer, half->tag,
                   .observed = exchange->request.observed};
}

static void half_done(Exchange* exchange)
{
  assert(exchange->pending > 0);
  if (--exchange->pending == 0)
    request_complete(&exchange->request);
}

static void sent(Completion* completion, UNUSED const Status* status)
{
  Exchange* exchange = CONTAINER_OF(completion, Exchange, send.completion);
  exchange->outgoing = NULL;
  half_done(exchange);
}

static FLATTENED void received(Completion* completion, const Status* status)
{
  Exchange* exchange = CONTAINER_OF(completion, Exchange, receive.completion);
  exchange->request.status = *status;
  exchange->to_unpack = MIN(buffer_scattered_size(&exchange->receive.data), status->bytes);
  half_done(exchange);
}

static int start_send(Exchange* exchange)
{
  const Buffer* data = &exchange->send.data;
  Address to = address_of(exchange, &exchange->send);
  bool blocking = exchange->request.blocking && !exchange->receive.data.type;
  processor_spend_packing(buffer_scattered_size(data));
  if (UNLIKELY(processor_has_overheads(rank_current)) &&
      (!blocking || exchange->mode > SEND_READY || transmission_detaches(data->size)))
    processor_spend_overhead(blocking ? OVERHEAD_SEND : processor_isend_kind(rank_current, address_rank(&to)),
                             data->size);
  if (UNLIKELY(exchange->mode == SEND_BUFFERED))
    return send_buffered(&to, data);

  exchange->pending++;
  exchange->send.completion.blocking = exchange->request.blocking;
  exchange->outgoing = posted_send_new(&to, data, exchange->mode, &exchange->send.completion);
  posted_send_post(exchange->outgoing);
  return MPI_SUCCESS;
}

static void start_receive(Exchange* exchange)
{
  Half* half = &exchange->receive;
  Address from = address_of(exchange, half);
  exchange->pending++;
  exchange->posted.posted_at = sim_now;
  exchange->posted.from_itself = exchange->posted.is_awaited = false;
  half->completion.blocking = exchange->request.blocking;
  if (exchange->matched)
    posted_receive_post_for(&exchange->posted, exchange->matched, &half->data, &half->completion);
  else if (half->peer == MPI_PROC_NULL)
    received(&half->completion, &STATUS_NO_PROCESS);
  else
    posted_receive_post(&exchange->posted, &from, &half->data, &half->completion);
}

static FLATTENED int start(Request* request)
{
  Exchange* exchange = (Exchange*)request;
  exchange->pending = 1;
  if (exchange->receive.data.type)
    start_receive(exchange);
  int error = exchange->send.data.type && exchange->send.peer != MPI_PROC_NULL ? start_send(exchange) : MPI_SUCCESS;
  if (!error)
    half_done(exchange);
  return error;
}

static void awaited(Request* request)
{
  posted_receive_await(&((Exchange*)request)->posted);
}

static int report(Request* request)
{
  Exchange* exchange = (Exchange*)request;
  if (UNLIKELY(exchange->posted.link))
    instr_receipt((Receipt){exchange->posted.link, ((Comm*)request->subject)->body->context, request->status.tag,
                            exchange->posted.posted_at});
  exchange->posted.link = 0;
  if (exchange->posted.from_detached)
    processor_spend_overhead(OVERHEAD_RECEIVE, request->status.bytes);
  processor_spend_packing(exchange->to_unpack);
  exchange->posted.from_detached = false;
  exchange->to_unpack = 0;
  return MPI_SUCCESS;
}

/* Only a lone send or receive that nothing has matched can be taken back. */
static int cancel(Request* request)
{
  Exchange* exchange = (Exchange*)request;
  if (exchange->posted.queued && !exchange->send.data.type)
    posted_receive_cancel(&exchange->posted);
  else if (exchange->outgoing && exchange->outgoing->place != SEND_UNQUEUED && !exchange->receive.data.type)
    posted_send_cancel(exchange->outgoing);
  else
    return MPI_SUCCESS;
  exchange->outgoing = NULL;
  request->status.cancelled = true;
  half_done(exchange);
  return MPI_SUCCESS;
}

static void explain(const Request* request, Explanation* explanation)
{
  const Exchange* exchange = (const Exchange*)request;
  Address to = address_of(exchange, &exchange->send), from = address_of(exchange, &exchange->receive);
  if (exchange->posted.queued)
    explain_missing_message(&from, explanation);
  if (exchange->outgoing)
    explain_missing_receive(&to, exchange->send.data.size, exchange->mode, explanation);
}

static bool only_copies(const Request* request)
{
  const Exchange* exchange = (const Exchange*)request;
  return exchange->posted.from_itself && !exchange->send.data.type;
}

static void destroy(Request* request)
{
  Exchange* exchange = (Exchange*)request;
  object_release(exchange->send.data.type);
  object_release(exchange->receive.data.type);
  if (UNLIKELY(exchange->set_aside))
    free(exchange->set_aside);
  pool_give(&exchanges, exchange);
}

static Exchange* exchange_new(Comm* comm, Request** request)
{
  static const RequestType type = {.start = start,
                                   .awaited = awaited,
                                   .report = report,
                                   .cancel = cancel,
                                   .destroy = destroy,
                                   .explain = explain,
                                   .only_copies = only_copies};
  Exchange* exchange = pool_take(&exchanges);
  request_init(&exchange->request, &type, process_current(), comm);
  exchange->mode = SEND_STANDARD;
  exchange->send.data.type = exchange->receive.data.type = NULL;
  exchange->outgoing = exchange->matched = NULL;
  exchange->set_aside = NULL;
  exchange->to_unpack = 0;
  exchange->posted.send = NULL;
  exchange->posted.link = 0;
  exchange->posted.queued = exchange->posted.from_detached = exchange->posted.from_itself = false;
  *request = &exchange->request;
  return exchange;
}

/* A structure that is returned would be copied with wide loads, which have to wait for its narrow stores. */
static void set_half(Half* half, void (*done)(Completion*, const Status*), const Buffer* data, int peer, int tag)
{
  half->completion = (Completion){.done = done};
  half->data = (Buffer){data->base, data->count, data->size, object_retain(data->type), data->owner};
  half->peer = peer;
  half->tag = tag;
}

/* `outgoing` is the user's buffer, or NULL. */
static void observe(Exchange* exchange, const Buffer* outgoing)
{
  Address to = address_of(exchange, &exchange->send), from = address_of(exchange, &exchange->receive);
  if (exchange->receive.data.type)
    mpi_observer->receive_made(&exchange->request, &exchange->receive.data, exchange->matched ? NULL : &from);
  if (outgoing)
    mpi_observer->send_made(&exchange->request, outgoing, &to, (int)exchange->mode);
  exchange->posted.observed = exchange->request.observed;
}

static int made(Exchange* exchange, const Buffer* outgoing)
{
  if (UNLIKELY(mpi_observer))
    observe(exchange, outgoing);
  return MPI_SUCCESS;
}

int send_create(const Buffer* data, int destination, int tag, Comm* comm, SendMode mode, Request** request)
{
  Exchange* exchange = exchange_new(comm, request);
  set_half(&exchange->send, sent, data, destination, tag);
  exchange->mode = mode;
  return made(exchange, data);
}

int receive_create(const Buffer* data, int source, int tag, Comm* comm, Request** request)
{
  Exchange* exchange = exchange_new(comm, request);
  set_half(&exchange->receive, received, data, source, tag);
  return made(exchange, NULL);
}

int receive_matched_create(const Buffer* data, Message* message, Request** request)
{
  Exchange* exchange = exchange_new(message->comm, request);
  set_half(&exchange->receive, received, data, MPI_PROC_NULL, MPI_ANY_TAG);
  exchange->matched = message->send;
  message->send = NULL;
  return made(exchange, NULL);
}

int sendrecv_create(const Buffer* outgoing, int destination, int send_tag, const Buffer* incoming, int source,
                    int receive_tag, Comm* comm, Request** request)
{
  Exchange* exchange = exchange_new(comm, request);
  Buffer data = *outgoing;
  if (outgoing == incoming) {
    data = buffer_of_bytes(exchange->set_aside = memory_allocate(outgoing->size), outgoing->size);
    buffer_pack(outgoing, 0, outgoing->size, exchange->set_aside);
    processor_spend_packing(destination == MPI_PROC_NULL ? 0 : buffer_scattered_size(outgoing));
  }
  set_half(&exchange->send, sent, &data, destination, send_tag);
  set_half(&exchange->receive, received, incoming, source, receive_tag);
  return made(exchange, outgoing);
}

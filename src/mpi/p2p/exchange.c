#include "mpi/p2p/exchange.h"

#include "base/pool.h"
#include "mpi/core/error.h"
#include "mpi/core/observer.h"
#include "mpi/p2p/matching.h"
#include "mpi/p2p/mismatch.h"
#include "mpi/p2p/send_buffer.h"
#include "protocol/processor.h"

#include <assert.h>

/* The two halves, of which a request has one or both. */

typedef struct SendHalf {
  Completion completion;
  Buffer data;
  int peer;
  int tag;
  SendMode mode;
  PostedSend* outgoing; /* while the sender waits for it */
} SendHalf;

typedef struct ReceiveHalf {
  Completion completion;
  int peer;
  int tag;
  PostedSend* matched; /* what a matched probe chose for it */
  MPI_Count to_unpack; /* bytes that have been received, and whose time is still due */
  PostedReceive posted;
} ReceiveHalf;

static Address address_of(const Request* request, int peer, int tag)
{
  return (Address){(Comm*)request->subject, SUBCONTEXT_USER, peer, tag, .observed = request->observed};
}

/* A structure that is returned would be copied with wide loads, which have to wait for its narrow stores. */
static void hold(Buffer* held, const Buffer* data)
{
  *held = (Buffer){data->base, data->count, data->size, object_retain(data->type), data->owner};
}

static void send_half_init(SendHalf* half, const Buffer* data, int peer, int tag, SendMode mode)
{
  hold(&half->data, data);
  half->peer = peer;
  half->tag = tag;
  half->mode = mode;
  half->outgoing = NULL;
}

/* `data` is the user's buffer. */
static NOINLINE void send_half_observe(const SendHalf* half, Request* request, const Buffer* data)
{
  Address to = address_of(request, half->peer, half->tag);
  mpi_observer->send_made(request, data, &to, (int)half->mode);
}

/* `is_alone` if the request has no receive. After an error the completion is not called. */
static int send_half_start(SendHalf* half, const Request* request, bool is_alone)
{
  if (UNLIKELY(half->peer == MPI_PROC_NULL)) {
    half->completion.done(&half->completion, &STATUS_EMPTY);
    return MPI_SUCCESS;
  }
  const Buffer* data = &half->data;
  Address to = address_of(request, half->peer, half->tag);
  bool blocking = request->blocking && is_alone;
  processor_spend_packing(buffer_scattered_size(data));
  if (UNLIKELY(processor_has_overheads(rank_current)) &&
      (!blocking || half->mode > SEND_READY || transmission_detaches(data->size)))
    processor_spend_overhead(blocking ? OVERHEAD_SEND : processor_isend_kind(rank_current, address_rank(&to)),
                             data->size);
  if (UNLIKELY(half->mode == SEND_BUFFERED)) {
    int error = send_buffered(&to, data);
    if (!error)
      half->completion.done(&half->completion, &STATUS_EMPTY);
    return error;
  }
  half->completion.blocking = request->blocking;
  half->outgoing = posted_send_new(&to, data, half->mode, &half->completion);
  posted_send_post(half->outgoing);
  return MPI_SUCCESS;
}

static void send_half_explain(const SendHalf* half, const Request* request, Explanation* explanation)
{
  Address to = address_of(request, half->peer, half->tag);
  if (half->outgoing)
    explain_missing_receive(&to, half->data.size, half->mode, explanation);
}

static void receive_half_init(ReceiveHalf* half, const Buffer* data, int peer, int tag, PostedSend* matched)
{
  hold(&half->posted.data, data);
  half->peer = peer;
  half->tag = tag;
  half->matched = matched;
  half->to_unpack = 0;
  half->posted.send = NULL;
  half->posted.link = 0;
  half->posted.queued = half->posted.from_detached = false;
}

static NOINLINE void receive_half_observe(ReceiveHalf* half, Request* request)
{
  Address from = address_of(request, half->peer, half->tag);
  mpi_observer->receive_made(request, &half->posted.data, half->matched ? NULL : &from);
  half->posted.observed = request->observed;
}

static void receive_half_start(ReceiveHalf* half, const Request* request)
{
  Address from = address_of(request, half->peer, half->tag);
  half->posted.posted_at = sim_now;
  half->posted.from_itself = half->posted.is_awaited = false;
  half->posted.completion = &half->completion;
  half->completion.blocking = request->blocking;
  if (UNLIKELY(half->matched))
    posted_receive_post_for(&half->posted, half->matched);
  else if (UNLIKELY(half->peer == MPI_PROC_NULL))
    half->completion.done(&half->completion, &STATUS_NO_PROCESS);
  else
    posted_receive_post(&half->posted, &from);
}

static void receive_half_end(ReceiveHalf* half, Request* request, const Status* status)
{
  request->status = (Status){status->source, status->tag, status->error, .bytes = status->bytes};
  half->to_unpack = MIN(buffer_scattered_size(&half->posted.data), status->bytes);
}

static int receive_half_report(ReceiveHalf* half, const Request* request)
{
  PostedReceive* posted = &half->posted;
  if (UNLIKELY(posted->link))
    instr_receipt(
        (Receipt){posted->link, ((Comm*)request->subject)->body->context, request->status.tag, posted->posted_at});
  posted->link = 0;
  if (posted->from_detached)
    processor_spend_overhead(OVERHEAD_RECEIVE, request->status.bytes);
  processor_spend_packing(half->to_unpack);
  posted->from_detached = false;
  half->to_unpack = 0;
  return MPI_SUCCESS;
}

static void receive_half_explain(const ReceiveHalf* half, const Request* request, Explanation* explanation)
{
  Address from = address_of(request, half->peer, half->tag);
  if (half->posted.queued)
    explain_missing_message(&from, explanation);
}

static int complete_cancelled(Request* request)
{
  request->status.cancelled = true;
  request_complete(request);
  return MPI_SUCCESS;
}

/* Sends. */

typedef struct Send {
  Request request;
  SendHalf half;
} Send;

static Pool sends = POOL_OF(Send);

static FLATTENED void send_done(Completion* completion, UNUSED const Status* status)
{
  Send* send = CONTAINER_OF(completion, Send, half.completion);
  send->half.outgoing = NULL;
  request_complete(&send->request);
}

static FLATTENED int send_start(Request* request)
{
  return send_half_start(&((Send*)request)->half, request, true);
}

/* Only one that nothing has matched can be taken back. */
static int send_cancel(Request* request)
{
  SendHalf* half = &((Send*)request)->half;
  if (!half->outgoing || half->outgoing->place == SEND_UNQUEUED)
    return MPI_SUCCESS;
  posted_send_cancel(half->outgoing);
  half->outgoing = NULL;
  return complete_cancelled(request);
}

static void send_explain(const Request* request, Explanation* explanation)
{
  send_half_explain(&((const Send*)request)->half, request, explanation);
}

static void send_destroy(Request* request)
{
  object_release(((Send*)request)->half.data.type);
  pool_give(&sends, request);
}

int send_create(const Buffer* data, int destination, int tag, Comm* comm, SendMode mode, Request** request)
{
  static const RequestType type = {
      .start = send_start, .cancel = send_cancel, .destroy = send_destroy, .explain = send_explain};
  Send* send = pool_take(&sends);
  request_init(*request = &send->request, &type, process_current(), comm);
  send->half.completion.done = send_done;
  send_half_init(&send->half, data, destination, tag, mode);
  if (UNLIKELY(mpi_observer))
    send_half_observe(&send->half, *request, data);
  return MPI_SUCCESS;
}

/* Receives. */

typedef struct Receive {
  Request request;
  ReceiveHalf half;
} Receive;

static Pool receives = POOL_OF(Receive);

static FLATTENED void receive_done(Completion* completion, const Status* status)
{
  Receive* receive = CONTAINER_OF(completion, Receive, half.completion);
  receive_half_end(&receive->half, &receive->request, status);
  request_complete(&receive->request);
}

static FLATTENED int receive_start(Request* request)
{
  receive_half_start(&((Receive*)request)->half, request);
  return MPI_SUCCESS;
}

static void receive_awaited(Request* request)
{
  posted_receive_await(&((Receive*)request)->half.posted);
}

static int receive_report(Request* request)
{
  return receive_half_report(&((Receive*)request)->half, request);
}

static int receive_cancel(Request* request)
{
  PostedReceive* posted = &((Receive*)request)->half.posted;
  if (!posted->queued)
    return MPI_SUCCESS;
  posted_receive_cancel(posted);
  return complete_cancelled(request);
}

static void receive_explain(const Request* request, Explanation* explanation)
{
  receive_half_explain(&((const Receive*)request)->half, request, explanation);
}

static bool receive_only_copies(const Request* request)
{
  return ((const Receive*)request)->half.posted.from_itself;
}

static void receive_destroy(Request* request)
{
  object_release(((Receive*)request)->half.posted.data.type);
  pool_give(&receives, request);
}

static Request* receive_new(const Buffer* data, int source, int tag, Comm* comm, PostedSend* matched)
{
  static const RequestType type = {.start = receive_start,
                                   .awaited = receive_awaited,
                                   .report = receive_report,
                                   .cancel = receive_cancel,
                                   .destroy = receive_destroy,
                                   .explain = receive_explain,
                                   .only_copies = receive_only_copies};
  Receive* receive = pool_take(&receives);
  request_init(&receive->request, &type, process_current(), comm);
  receive->half.completion.done = receive_done;
  receive_half_init(&receive->half, data, source, tag, matched);
  if (UNLIKELY(mpi_observer))
    receive_half_observe(&receive->half, &receive->request);
  return &receive->request;
}

int receive_create(const Buffer* data, int source, int tag, Comm* comm, Request** request)
{
  *request = receive_new(data, source, tag, comm, NULL);
  return MPI_SUCCESS;
}

int receive_matched_create(const Buffer* data, Message* message, Request** request)
{
  *request = receive_new(data, MPI_PROC_NULL, MPI_ANY_TAG, message->comm, message->send);
  message->send = NULL;
  return MPI_SUCCESS;
}

/* One of each, which cannot be taken back. */

typedef struct Sendrecv {
  Request request;
  int pending; /* halves */
  void* set_aside;
  SendHalf send;
  ReceiveHalf receive;
} Sendrecv;

static Pool sendrecvs = POOL_OF(Sendrecv);

static void half_done(Sendrecv* sendrecv)
{
  assert(sendrecv->pending > 0);
  if (--sendrecv->pending == 0)
    request_complete(&sendrecv->request);
}

static void sendrecv_sent(Completion* completion, UNUSED const Status* status)
{
  Sendrecv* sendrecv = CONTAINER_OF(completion, Sendrecv, send.completion);
  sendrecv->send.outgoing = NULL;
  half_done(sendrecv);
}

static void sendrecv_received(Completion* completion, const Status* status)
{
  Sendrecv* sendrecv = CONTAINER_OF(completion, Sendrecv, receive.completion);
  receive_half_end(&sendrecv->receive, &sendrecv->request, status);
  half_done(sendrecv);
}

static FLATTENED int sendrecv_start(Request* request)
{
  Sendrecv* sendrecv = (Sendrecv*)request;
  sendrecv->pending = 2;
  receive_half_start(&sendrecv->receive, request);
  return send_half_start(&sendrecv->send, request, false);
}

static void sendrecv_awaited(Request* request)
{
  posted_receive_await(&((Sendrecv*)request)->receive.posted);
}

static int sendrecv_report(Request* request)
{
  return receive_half_report(&((Sendrecv*)request)->receive, request);
}

static void sendrecv_explain(const Request* request, Explanation* explanation)
{
  receive_half_explain(&((const Sendrecv*)request)->receive, request, explanation);
  send_half_explain(&((const Sendrecv*)request)->send, request, explanation);
}

static void sendrecv_destroy(Request* request)
{
  Sendrecv* sendrecv = (Sendrecv*)request;
  object_release(sendrecv->send.data.type);
  object_release(sendrecv->receive.posted.data.type);
  if (UNLIKELY(sendrecv->set_aside))
    free(sendrecv->set_aside);
  pool_give(&sendrecvs, sendrecv);
}

int sendrecv_create(const Buffer* outgoing, int destination, int send_tag, const Buffer* incoming, int source,
                    int receive_tag, Comm* comm, Request** request)
{
  static const RequestType type = {.start = sendrecv_start,
                                   .awaited = sendrecv_awaited,
                                   .report = sendrecv_report,
                                   .destroy = sendrecv_destroy,
                                   .explain = sendrecv_explain};
  Sendrecv* sendrecv = pool_take(&sendrecvs);
  request_init(*request = &sendrecv->request, &type, process_current(), comm);
  sendrecv->set_aside = NULL;
  Buffer data = *outgoing;
  if (outgoing == incoming) {
    data = buffer_of_bytes(sendrecv->set_aside = memory_allocate(outgoing->size), outgoing->size);
    buffer_pack(outgoing, 0, outgoing->size, sendrecv->set_aside);
    processor_spend_packing(destination == MPI_PROC_NULL ? 0 : buffer_scattered_size(outgoing));
  }
  sendrecv->send.completion.done = sendrecv_sent;
  sendrecv->receive.completion.done = sendrecv_received;
  send_half_init(&sendrecv->send, &data, destination, send_tag, SEND_STANDARD);
  receive_half_init(&sendrecv->receive, incoming, source, receive_tag, NULL);
  if (UNLIKELY(mpi_observer)) {
    receive_half_observe(&sendrecv->receive, *request);
    send_half_observe(&sendrecv->send, *request, outgoing);
  }
  return MPI_SUCCESS;
}

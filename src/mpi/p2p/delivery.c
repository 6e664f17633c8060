#include "mpi/p2p/delivery.h"

#include "base/pool.h"
#include "base/uncached_copy.h"
#include "mpi/core/error.h"
#include "mpi/core/observer.h"
#include "runtime/memory/folded.h"
#include "runtime/timing/bench.h"

#include <assert.h>

/* With more than the first delivered early, a buffer has left the caches before its rank reads it. */
enum { MOST_CACHED_BYTES = 2 << 20, LEAST_UNCACHED_BYTES = 512 };

static Pool sends = POOL_OF(PostedSend);
static int64_t early_bytes; /* of the messages that are DATA_DELIVERED */
static bool has_copied_uncached;

void posted_send_free(PostedSend* send)
{
  assert(send->place == SEND_UNQUEUED);
  if (send->data_place == DATA_COPIED)
    block_give(send->copy, send->transmission.size);
  instr_link_end(send->link);
  OBSERVE_IF(send->observed, message_ended, send->observed);
  pool_give(&sends, send);
}

static bool takes_data_early(const PostedReceive* receive, const PostedSend* send)
{
  return receive->is_awaited && !send->transmission.to->has_threads && !send->observed &&
         send->transmission.size <= receive->data.size && !is_folded(receive->data.base);
}

/* The state of the caches is left alone where it could change a measured time. */
static void deliver_early(PostedSend* send, const Buffer* to, const Buffer* from)
{
  MPI_Count size = from->size;
  send->data_place = DATA_DELIVERED;
  early_bytes += size;
  if (early_bytes > MOST_CACHED_BYTES && size >= LEAST_UNCACHED_BYTES && !bench_measures() && to->type->dense &&
      from->type->dense && !buffer_is_phantom(to)) {
    uncached_copy(buffer_run(to, to->type->true_lower_bound, size),
                  buffer_run(from, from->type->true_lower_bound, size), (size_t)size);
    has_copied_uncached = true;
  } else {
    buffer_copy(to, from, size);
  }
}

static void end_early_delivery(const PostedSend* send)
{
  early_bytes -= send->transmission.size;
  if (UNLIKELY(has_copied_uncached))
    uncached_copies_order();
  has_copied_uncached = false;
}

static void take_short_data(PostedSend* send, const Buffer* data)
{
  send->data_place = DATA_INLINE;
  buffer_pack(data, 0, data->size, send->inline_copy);
}

static NOINLINE void take_data(PostedSend* send)
{
  Buffer data = send->data; /* it shares its place with the copy */
  if (data.size <= SEND_INLINE_BYTES) {
    take_short_data(send, &data);
  } else if (send->transmission.matched && takes_data_early(send->receive, send)) {
    deliver_early(send, &send->receive->data, &data);
  } else {
    send->copy = block_take(data.size);
    send->data_place = DATA_COPIED;
    buffer_pack(&data, 0, data.size, send->copy);
  }
}

void posted_send_detach(PostedSend* send)
{
  assert(send->transmission.detached);
  if (send->data_place == DATA_WITH_SENDER)
    take_data(send);
  if (send->completion)
    send->completion->done(send->completion, &STATUS_EMPTY);
}

static void detach(Transmission* transmission)
{
  posted_send_detach(CONTAINER_OF(transmission, PostedSend, transmission));
}

static NOINLINE void unpack_early(PostedSend* send, const PostedReceive* receive)
{
  Buffer copy = buffer_of_bytes(send->copy, send->transmission.size);
  deliver_early(send, &receive->data, &copy);
  block_give(copy.base, copy.size);
}

void posted_send_deliver_early(PostedSend* send, const PostedReceive* receive)
{
  if (send->data_place == DATA_COPIED && takes_data_early(receive, send))
    unpack_early(send, receive);
}

static COLD int truncation(const PostedSend* send, const PostedReceive* receive)
{
  return error_raise_for(send->transmission.to->process, MPI_ERR_TRUNCATE,
                         "rank %d sent %lld bytes, but the receive has room for %lld", send->entry.envelope.source,
                         (long long)send->transmission.size, (long long)receive->data.size);
}

/* The types of a message and its receive are not compared, but data that ends inside an element cannot have matched. */
static COLD int check_short_message(const PostedSend* send, const PostedReceive* receive)
{
  if (datatype_elements_in(receive->data.type, send->transmission.size) != MPI_UNDEFINED)
    return MPI_SUCCESS;
  return error_raise_for(send->transmission.to->process, MPI_ERR_TYPE,
                         "rank %d sent %lld bytes, which end inside an element of the receive's datatype",
                         send->entry.envelope.source, (long long)send->transmission.size);
}

static Status fill_receive(const PostedSend* send, const PostedReceive* receive)
{
  MPI_Count size = send->transmission.size;
  Status status = {
      .source = send->entry.envelope.source, .tag = send->entry.envelope.tag, .bytes = MIN(size, receive->data.size)};
  if (UNLIKELY(size > status.bytes))
    status.error = truncation(send, receive);
  else if (size < receive->data.size && UNLIKELY(!receive->data.type->dense))
    status.error = check_short_message(send, receive);
  if (send->data_place == DATA_DELIVERED)
    end_early_delivery(send);
  if (send->data_place >= DATA_DELIVERED || UNLIKELY(send->transmission.to->ended) || is_folded(receive->data.base))
    return status;
  if (send->data_place == DATA_WITH_SENDER)
    buffer_copy(&receive->data, &send->data, status.bytes);
  else
    buffer_unpack(&receive->data, 0, status.bytes, send->data_place == DATA_INLINE ? send->inline_copy : send->copy);
  return status;
}

static void finish_send(void* transmission)
{
  PostedSend* send = CONTAINER_OF(transmission, PostedSend, transmission);
  Completion* waiting = send->transmission.detached ? NULL : send->completion;
  posted_send_free(send);
  if (waiting)
    waiting->done(waiting, &STATUS_EMPTY);
}

static FLATTENED void deliver(Transmission* transmission)
{
  PostedSend* send = CONTAINER_OF(transmission, PostedSend, transmission);
  PostedReceive* receive = send->receive;
  OBSERVE_IF(send->observed, message_copying, receive->observed, false);
  Status status = fill_receive(send, receive);
  OBSERVE_IF(send->observed, message_copying, receive->observed, true);
  receive->send = NULL;
  receive->from_detached = transmission->detached;
  receive->link = instr_link_number(send->link);
  instr_link_end(send->link);
  send->link = NULL;
  if (!transmission_acknowledge(transmission, finish_send))
    finish_send(transmission);
  receive->completion->done(receive->completion, &status);
}

PostedSend* posted_send_new(const Address* to, const Buffer* data, SendMode mode, Completion* completion)
{
  static const TransmissionType type = {detach, deliver};
  static const unsigned mode_traits[] = {
      [SEND_SYNCHRONOUS] = TRANSMISSION_SYNCHRONOUS, [SEND_BUFFERED] = TRANSMISSION_BUFFERED};
  bool of_user = to->subcontext == SUBCONTEXT_USER;
  mailbox_prefetch(address_id(to));
  Rank *sender = to->comm->object.owner->rank, *receiver = address_rank(to);
  PostedSend* send = pool_take(&sends);
  transmission_begin(&send->transmission, &type, sender, receiver, data->size,
                     mode_traits[mode] | (of_user ? TRANSMISSION_OF_USER : 0) |
                         (to->shares_memory && sender->host == receiver->host ? TRANSMISSION_SHARED : 0) |
                         (completion && completion->blocking ? TRANSMISSION_BLOCKING : 0));
  send->transmission.footprint = to->footprint;
  assert(completion || send->transmission.detached);
  send->entry.envelope = envelope_for(to, to->comm->rank);
  send->completion = completion;
  send->observed = UNLIKELY(to->observed) ? mpi_observer->message_sent(to->observed) : NULL;
  send->place = SEND_UNQUEUED;
  send->link = instr_link_begin(of_user ? LINK_MESSAGE : LINK_INTERNAL, sender, receiver, data->size);
  if (data->size == 0 || buffer_is_phantom(data) || is_folded(data->base)) {
    send->data_place = DATA_NONE;
  } else if (send->transmission.detached && data->size <= SEND_INLINE_BYTES) {
    take_short_data(send, data);
  } else {
    send->data_place = DATA_WITH_SENDER;
    send->data = *data;
  }
  return send;
}

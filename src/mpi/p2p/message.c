#include "mpi/p2p/message.h"

#include "base/pool.h"
#include "mpi/p2p/matching.h"
#include "protocol/processor.h"

static void post_send(void* send)
{
  posted_send_post(send);
}

void message_send(const Address* to, const Buffer* data, Completion* completion)
{
  PostedSend* send = posted_send_new(to, data, SEND_STANDARD, completion);
  Rank* sender = send->transmission.from;
  double packing = processor_packing_time(sender, buffer_scattered_size(data));
  bool has_overhead = processor_has_overheads(sender) && !(send->transmission.traits & TRANSMISSION_SHARED);
  double overhead =
      has_overhead ? processor_overhead(sender, processor_isend_kind(sender, send->transmission.to), data->size) : 0;
  if (LIKELY(!has_overhead && packing == 0 && processor_is_idle(sender)))
    posted_send_post(send);
  else
    processor_after(sender, packing + overhead, post_send, send);
}

typedef struct InternalReceive {
  PostedReceive receive;
  Completion filled;
  Completion* completion;
  Process* receiver;
  Status status;
} InternalReceive;

static Pool internal_receives = POOL_OF(InternalReceive);

static void hand_over(InternalReceive* own, const Status* status)
{
  own->completion->done(own->completion, status);
  pool_give(&internal_receives, own);
}

static void hand_over_delayed(void* data)
{
  hand_over(data, &((InternalReceive*)data)->status);
}

static void filled(Completion* completion, const Status* status)
{
  InternalReceive* own = CONTAINER_OF(completion, InternalReceive, filled);
  bool has_overhead = processor_has_overheads(own->receiver->rank) && own->receive.from_detached;
  double unpacking =
      processor_packing_time(own->receiver->rank, MIN(buffer_scattered_size(&own->receive.data), status->bytes));
  if (LIKELY(!has_overhead && unpacking == 0)) {
    hand_over(own, status);
    return;
  }
  own->status = *status;
  double overhead = has_overhead ? processor_overhead(own->receiver->rank, OVERHEAD_RECEIVE, status->bytes) : 0;
  processor_after(own->receiver->rank, overhead + unpacking, hand_over_delayed, own);
}

ExpectedPlace message_receive(const Address* from, const Buffer* data, Completion* completion)
{
  InternalReceive* own = pool_take(&internal_receives);
  own->filled = (Completion){filled, completion->blocking};
  own->completion = completion;
  own->receiver = from->comm->object.owner;
  own->receive.is_awaited = completion->blocking;
  own->receive.data = *data;
  own->receive.completion = &own->filled;
  posted_receive_post(&own->receive, from);
  return expected_place(own, offsetof(InternalReceive, status));
}

#include "mpi/p2p/message.h"

#include "base/pool.h"
#include "mpi/p2p/parcel.h"

/* A callback cannot sleep, so the overheads of its messages queue up on their rank's processor. */
static void after_overhead(Mailbox* mailbox, OverheadKind kind, MPI_Count size, SimCallback then, void* data)
{
  mailbox->busy_until = MAX(mailbox->busy_until, sim_now) + overhead_seconds(mailbox->overheads, kind, size);
  sim_after(mailbox->busy_until - sim_now, then, data);
}

typedef struct DelayedSend {
  Parcel* parcel;
  Completion* detached_completion;
} DelayedSend;

static Pool delayed_sends = POOL_OF(DelayedSend);

static void send_now(Parcel* parcel, Completion* detached_completion)
{
  parcel_post(parcel);
  if (detached_completion)
    detached_completion->done(detached_completion, &STATUS_EMPTY);
}

static void send_delayed(void* data)
{
  DelayedSend send = *(DelayedSend*)data;
  pool_give(&delayed_sends, data);
  send_now(send.parcel, send.detached_completion);
}

void message_send(const Address* to, const Buffer* data, Completion* completion)
{
  bool detached = message_detaches(data->size);
  Parcel* parcel = parcel_new(to, data, detached, completion);
  Mailbox* mailbox = parcel->sender->mailbox;
  if (!mailbox->overheads) {
    send_now(parcel, detached ? completion : NULL);
    return;
  }
  DelayedSend* send = pool_take(&delayed_sends);
  *send = (DelayedSend){parcel, detached ? completion : NULL};
  after_overhead(mailbox, OVERHEAD_ISEND, data->size, send_delayed, send);
}

typedef struct OwnReceipt {
  Receipt receipt;
  Completion filled;
  Completion* completion;
  Status status;
} OwnReceipt;

static Pool own_receipts = POOL_OF(OwnReceipt);

static void hand_over(OwnReceipt* own, const Status* status)
{
  own->completion->done(own->completion, status);
  pool_give(&own_receipts, own);
}

static void hand_over_delayed(void* data)
{
  hand_over(data, &((OwnReceipt*)data)->status);
}

static void filled(Completion* completion, const Status* status)
{
  OwnReceipt* own = CONTAINER_OF(completion, OwnReceipt, filled);
  Mailbox* mailbox = own->receipt.receiver->mailbox;
  if (!mailbox->overheads || !own->receipt.from_detached) {
    hand_over(own, status);
    return;
  }
  own->status = *status;
  after_overhead(mailbox, OVERHEAD_RECEIVE, status->bytes, hand_over_delayed, own);
}

void message_receive(const Address* from, const Buffer* data, Completion* completion)
{
  OwnReceipt* own = pool_take(&own_receipts);
  own->filled.done = filled;
  own->completion = completion;
  receipt_post(&own->receipt, from, data, &own->filled);
}

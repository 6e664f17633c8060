#include "mpi/p2p/parcel.h"

#include "base/option.h"
#include "base/pool.h"
#include "mpi/core/error.h"
#include "runtime/extensions.h"
#include "runtime/run.h"
#include "sim/network.h"

OPTION(detached_threshold, .name = "smpi/send-is-detached-thresh", .type = OPTION_INTEGER, .unit = UNIT_BYTES,
       .preset = "65536", .help = "A sender does not wait for a message smaller than this. The preset is SMPI's.");
OPTION(eager_threshold, .name = "smpi/async-small-thresh", .type = OPTION_INTEGER, .unit = UNIT_BYTES, .preset = "0",
       .help = "A message smaller than this, whose sender does not wait, leaves before its receive is posted. "
               "The preset is SMPI's.");

static Pool parcels = POOL_OF(Parcel);
static Map last_in_flight; /* of the eager messages, by sender and receiver */

static void create_mailboxes(Job* job)
{
  Process* processes = job_processes(job);
  Mailbox* mailboxes = NEW_LASTING(Mailbox, job->size);
  for (int i = 0; i < job->size; i++) {
    mailboxes[i].overheads = overheads_of(processes[i].rank->host);
    processes[i].mailbox = &mailboxes[i];
  }
}

RUN_OBSERVER(mailboxes, .job_began = create_mailboxes);

bool message_detaches(MPI_Count size)
{
  return size < detached_threshold.integer;
}

static void parcel_free(Parcel* parcel)
{
  if (parcel->copy && parcel->copy != parcel->inline_copy)
    block_give(parcel->copy, parcel->size);
  instr_link_end(parcel->link);
  pool_give(&parcels, parcel);
}

static COLD int truncation(const Parcel* parcel, const Receipt* receipt)
{
  return error_raise_for(parcel->receiver, MPI_ERR_TRUNCATE,
                         "rank %d sent %lld bytes, but the receive has room for %lld", parcel->entry.envelope.source,
                         (long long)parcel->size, (long long)receipt->data.size);
}

/* The types of a message and its receive are not compared, but data that ends inside an element cannot have matched. */
static COLD int check_short_message(const Parcel* parcel, const Receipt* receipt)
{
  if (datatype_elements_in(receipt->data.type, parcel->size) != MPI_UNDEFINED)
    return MPI_SUCCESS;
  return error_raise_for(parcel->receiver, MPI_ERR_TYPE,
                         "rank %d sent %lld bytes, which end inside an element of the receive's datatype",
                         parcel->entry.envelope.source, (long long)parcel->size);
}

static void deliver(Parcel* parcel)
{
  Receipt* receipt = parcel->receipt;
  Completion* sent = parcel->completion;
  Status status = {.source = parcel->entry.envelope.source,
                   .tag = parcel->entry.envelope.tag,
                   .bytes = MIN(parcel->size, receipt->data.size)};
  if (UNLIKELY(parcel->size > status.bytes))
    status.error = truncation(parcel, receipt);
  else if (parcel->size < receipt->data.size && UNLIKELY(!receipt->data.type->dense))
    status.error = check_short_message(parcel, receipt);
  if (status.bytes > 0 && LIKELY(!parcel->receiver->rank->ended) && !is_folded(receipt->data.base)) {
    if (sent && !is_folded(parcel->data.base))
      buffer_copy(&receipt->data, &parcel->data, status.bytes);
    else if (parcel->copy && receipt->data.type != datatype_phantom)
      buffer_unpack(&receipt->data, 0, status.bytes, parcel->copy);
  }
  parcel_free(parcel);

  receipt->from_detached = !sent;
  if (sent)
    sent->done(sent, &STATUS_EMPTY);
  receipt->completion->done(receipt->completion, &status);
}

static void arrive(void* data)
{
  Parcel* parcel = data;
  parcel->arrived = true;
  if (parcel->receipt)
    deliver(parcel);
}

/* An eager message does not arrive before the one that its sender sent to the same rank before it, as on a real
 * connection, though a smaller transfer would. */
static void arrive_in_order(void* data)
{
  Parcel* parcel = data;
  parcel->transferred = true;
  for (Parcel* next; parcel && parcel->transferred && !parcel->follows; parcel = next) {
    if ((next = parcel->follower))
      next->follows = false;
    else
      map_remove(&last_in_flight, (uintptr_t)parcel->sender, (uintptr_t)parcel->receiver);
    arrive(parcel);
  }
}

static void line_up(Parcel* parcel)
{
  if (UNLIKELY(map_count(&last_in_flight) == 0))
    map_put(&last_in_flight, 0, 0, NULL); /* an empty map would free its table after each message */
  Parcel* last = map_remove(&last_in_flight, (uintptr_t)parcel->sender, (uintptr_t)parcel->receiver);
  map_put(&last_in_flight, (uintptr_t)parcel->sender, (uintptr_t)parcel->receiver, parcel);
  parcel->transferred = false;
  parcel->follower = NULL;
  if ((parcel->follows = last != NULL))
    last->follower = parcel;
}

static bool has_eager_size(const Parcel* parcel)
{
  return parcel->size < eager_threshold.integer;
}

static void depart(Parcel* parcel)
{
  bool users = envelope_is_users(&parcel->entry.envelope);
  bool ordered = has_eager_size(parcel) && users;
  if (ordered)
    line_up(parcel);
  parcel->departed = true;
  sim_transfer_message(parcel->sender->rank->host, parcel->receiver->rank->host,
                       (double)(parcel->size + ENVELOPE_BYTES), users && parcel->completion,
                       ordered ? arrive_in_order : arrive, parcel);
}

static void match(Parcel* parcel, Receipt* receipt)
{
  parcel->receipt = receipt;
  parcel->queued = receipt->queued = false;
  if (parcel->arrived)
    deliver(parcel);
  else if (!parcel->departed)
    depart(parcel);
}

Parcel* parcel_new(const Address* to, const Buffer* data, bool detached, Completion* completion)
{
  Parcel* parcel = pool_take(&parcels);
  parcel->entry.envelope = envelope_for(to, to->comm->rank);
  parcel->sender = to->comm->object.owner;
  parcel->receiver = address_process(to);
  parcel->receipt = NULL;
  parcel->completion = detached ? NULL : completion;
  parcel->size = data->size;
  parcel->copy = NULL;
  parcel->queued = parcel->departed = parcel->arrived = false;
  parcel->link = instr_link_begin(to->lane == LANE_USER ? LINK_MESSAGE : LINK_INTERNAL, parcel->sender->rank,
                                  parcel->receiver->rank, data->size);
  if (!detached) {
    parcel->data = *data;
  } else if (data->size > 0 && data->type != datatype_phantom && !is_folded(data->base)) {
    parcel->copy = data->size <= PARCEL_INLINE_BYTES ? parcel->inline_copy : block_take(data->size);
    buffer_pack(data, 0, data->size, parcel->copy);
  }
  return parcel;
}

void parcel_post(Parcel* parcel)
{
  parcel->sender->mailbox->messages_sent++;
  parcel->sender->mailbox->bytes_sent += parcel->size;
  Mailbox* mailbox = parcel->receiver->mailbox;
  QueueEntry* waiting = queue_find_receive(&mailbox->receives, &parcel->entry.envelope);
  if (waiting) {
    queue_remove(&mailbox->receives, waiting);
    instr_partner_came(parcel->receiver->rank, parcel->sender->rank);
    match(parcel, CONTAINER_OF(waiting, Receipt, entry));
    return;
  }
  parcel->queued = true;
  parcel->sent_at = sim_now;
  queue_append(&mailbox->messages, &parcel->entry);
  if (!parcel->completion && has_eager_size(parcel))
    depart(parcel);
  process_notify(parcel->receiver);
}

void parcel_cancel(Parcel* parcel)
{
  queue_remove(&parcel->receiver->mailbox->messages, &parcel->entry);
  parcel_free(parcel);
}

void receipt_post_for(Receipt* receipt, Parcel* parcel, const Buffer* data, Completion* completion)
{
  receipt->data = *data;
  receipt->completion = completion;
  receipt->receiver = parcel->receiver;
  if (parcel->completion)
    instr_partner_came(parcel->sender->rank, parcel->receiver->rank);
  match(parcel, receipt);
}

void receipt_post(Receipt* receipt, const Address* from, const Buffer* data, Completion* completion)
{
  Process* receiver = from->comm->object.owner;
  Mailbox* mailbox = receiver->mailbox;
  receipt->entry.envelope = envelope_for(from, from->peer);
  QueueEntry* sent = queue_find_message(&mailbox->messages, &receipt->entry.envelope);
  if (sent) {
    queue_remove(&mailbox->messages, sent);
    receipt_post_for(receipt, CONTAINER_OF(sent, Parcel, entry), data, completion);
    return;
  }
  receipt->data = *data;
  receipt->completion = completion;
  receipt->receiver = receiver;
  receipt->queued = true;
  queue_append(&mailbox->receives, &receipt->entry);
}

void receipt_cancel(Receipt* receipt)
{
  queue_remove(&receipt->receiver->mailbox->receives, &receipt->entry);
  receipt->queued = false;
}

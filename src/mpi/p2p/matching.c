#include "mpi/p2p/matching.h"

#include "base/vector.h"
#include "mpi/core/observer.h"
#include "mpi/p2p/delivery.h"
#include "protocol/wire.h"
#include "runtime/run.h"

#include <assert.h>

/* Of the first job. For a rank of another, mailbox_prefetch fetches something useless. */
static const Process* first_processes;
static const Mailbox* first_mailboxes;

static void create_mailboxes(Job* job)
{
  Process* processes = job_processes(job);
  Mailbox* mailboxes = NEW_LASTING(Mailbox, job->size);
  for (int i = 0; i < job->size; i++)
    processes[i].mailbox = &mailboxes[i];
  if (job->first_id == 0) {
    first_processes = processes;
    first_mailboxes = mailboxes;
  }
}

RUN_OBSERVER(mailboxes, .job_began = create_mailboxes);

void mailbox_prefetch(int id)
{
  __builtin_prefetch((const void*)((uintptr_t)first_processes + id * sizeof(Process)));
  prefetch_lines((const void*)((uintptr_t)first_mailboxes + id * sizeof(Mailbox)), 2);
  transmission_prefetch(id);
}

static Mailbox* mailbox_for(const PostedSend* send)
{
  return send->transmission.to->process->mailbox;
}

static void match(PostedSend* send, PostedReceive* receive, double head_start)
{
  assert(send->place == SEND_UNQUEUED && !receive->queued);
  send->receive = receive;
  receive->send = send;
  receive->from_itself = send->transmission.from == send->transmission.to;
  OBSERVE_IF(send->observed, message_matched, send->observed, receive->observed);
  transmission_match(&send->transmission, head_start, receive->completion->blocking);
}

void posted_receive_cancel(PostedReceive* receive)
{
  assert(receive->queued);
  queue_remove(&receive->mailbox->receives, &receive->entry);
  receive->mailbox->by_arrival -= receive->entry.envelope.source == MPI_ANY_SOURCE;
  receive->queued = false;
  receive->send = NULL;
}

/* Removes and returns the oldest receive that matches, or NULL. */
static inline PostedReceive* take_receive(Mailbox* mailbox, const PostedSend* send)
{
  QueueEntry* entry = queue_find_receive(&mailbox->receives, &send->entry.envelope);
  if (!entry)
    return NULL;
  assert(envelope_matches(&entry->envelope, &send->entry.envelope));
  PostedReceive* receive = CONTAINER_OF(entry, PostedReceive, entry);
  posted_receive_cancel(receive);
  return receive;
}

void posted_send_take(PostedSend* send)
{
  assert(send->place == SEND_QUEUED || send->place == SEND_SORTED);
  queue_remove(&mailbox_for(send)->messages, &send->entry);
  send->place = SEND_UNQUEUED;
}

static void end_way(Mailbox* mailbox, PostedSend* send)
{
  assert(send->place == SEND_ON_ITS_WAY && mailbox->by_arrival > 0);
  list_remove(&mailbox->on_their_way, &send->entry.link);
  mailbox->by_arrival--;
  send->place = SEND_UNQUEUED;
}

static void envelope_arrived(void* data)
{
  PostedSend* send = data;
  const Transmission* transmission = &send->transmission;
  Mailbox* mailbox = mailbox_for(send);
  end_way(mailbox, send);
  PostedReceive* receive = take_receive(mailbox, send);
  if (!receive) {
    send->place = SEND_SORTED;
    queue_append(&mailbox->messages, &send->entry);
    rank_notify(transmission->to);
    return;
  }
  instr_partner_came_at(transmission->to, transmission->from, transmission->sent_at);
  if (!transmission->detached)
    instr_partner_came_at(transmission->from, transmission->to, receive->posted_at);
  match(send, receive, sim_now - MAX(transmission->sent_at, receive->posted_at));
}

static NOINLINE void await_envelope(Mailbox* mailbox, PostedSend* send, double arrival)
{
  send->place = SEND_ON_ITS_WAY;
  mailbox->by_arrival++;
  list_append(&mailbox->on_their_way, &send->entry.link);
  send->envelope_timer = sim_at(arrival, envelope_arrived, send);
}

static double envelope_arrival(const Transmission* transmission, double sent_at)
{
  return transmission->from == transmission->to ? sent_at
                                                : wire_envelope_arrival(transmission->from, transmission->to, sent_at);
}

typedef struct Arrival {
  double date;
  size_t order; /* of sending */
  PostedSend* send;
} Arrival;

static int compare_arrivals(const void* left, const void* right)
{
  const Arrival *a = left, *b = right;
  return a->date != b->date ? (a->date > b->date) - (a->date < b->date) : (a->order > b->order) - (a->order < b->order);
}

/* Puts the messages in the order of their arrival, and sends those that are yet to arrive on their way. Only the ones
 * queued since the last time need it: all others had arrived before those were sent. */
static NOINLINE void sort_by_arrival(Mailbox* mailbox)
{
  static VECTOR(Arrival) arrivals;
  Link* first = NULL;
  for (Link* link = mailbox->messages.entries.last;
       link && LIST_ITEM(link, PostedSend, entry.link)->place == SEND_QUEUED; link = link->previous)
    first = link;

  arrivals.count = 0;
  for (PostedSend* send; (send = LIST_ITEM(first, PostedSend, entry.link));) {
    first = first->next;
    send->place = SEND_SORTED;
    if (!envelope_is_users(&send->entry.envelope))
      continue;
    queue_remove(&mailbox->messages, &send->entry);
    VECTOR_PUSH(&arrivals,
                (Arrival){envelope_arrival(&send->transmission, send->transmission.sent_at), arrivals.count, send});
  }
  if (arrivals.count > 1)
    qsort(arrivals.items, arrivals.count, sizeof(Arrival), compare_arrivals);
  VECTOR_EACH (const Arrival, arrival, &arrivals)
    if (arrival->date > sim_now)
      await_envelope(mailbox, arrival->send, arrival->date);
    else
      queue_append(&mailbox->messages, &arrival->send->entry);
}

static void post(PostedSend* send)
{
  Transmission* transmission = &send->transmission;
  Mailbox* mailbox = mailbox_for(send);
  bool by_arrival = UNLIKELY(mailbox->by_arrival > 0) && envelope_is_users(&send->entry.envelope);
  if (by_arrival && transmission->from != transmission->to) {
    await_envelope(mailbox, send, envelope_arrival(transmission, sim_now));
    transmission_send_unmatched(transmission);
    return;
  }
  PostedReceive* receive = take_receive(mailbox, send);
  if (receive) {
    instr_partner_came(transmission->to, transmission->from);
    match(send, receive, 0);
    return;
  }
  send->place = by_arrival ? SEND_SORTED : SEND_QUEUED;
  queue_append(&mailbox->messages, &send->entry);
  rank_notify(transmission->to);
  transmission_send_unmatched(transmission);
}

void posted_send_post(PostedSend* send)
{
  Mailbox* own = send->transmission.from->process->mailbox;
  own->messages_sent++;
  own->bytes_sent += send->transmission.size;
  bool is_detached = send->transmission.detached;
  post(send);
  if (is_detached)
    posted_send_detach(send);
}

void posted_send_cancel(PostedSend* send)
{
  if (send->place == SEND_ON_ITS_WAY) {
    sim_timer_cancel(send->envelope_timer);
    end_way(mailbox_for(send), send);
  } else {
    posted_send_take(send);
  }
  transmission_cancel(&send->transmission);
  posted_send_free(send);
}

static inline PostedSend* find_send(Mailbox* mailbox, const Envelope* wanted)
{
  if (UNLIKELY(wanted->source == MPI_ANY_SOURCE))
    sort_by_arrival(mailbox);
  QueueEntry* entry = queue_find_message(&mailbox->messages, wanted);
  assert(!entry || envelope_matches(wanted, &entry->envelope));
  return entry ? CONTAINER_OF(entry, PostedSend, entry) : NULL;
}

PostedSend* posted_send_find(const Address* from)
{
  Envelope wanted = envelope_for(from, from->peer);
  return find_send(from->comm->object.owner->mailbox, &wanted);
}

void posted_receive_post_for(PostedReceive* receive, PostedSend* send)
{
  receive->queued = false;
  if (!send->transmission.detached)
    instr_partner_came(send->transmission.from, send->transmission.to);
  if (receive->is_awaited)
    posted_send_deliver_early(send, receive);
  match(send, receive, 0);
}

void posted_receive_post(PostedReceive* receive, const Address* from)
{
  Mailbox* mailbox = from->comm->object.owner->mailbox;
  receive->entry.envelope = envelope_for(from, from->peer);
  PostedSend* send = find_send(mailbox, &receive->entry.envelope);
  if (send) {
    posted_send_take(send);
    posted_receive_post_for(receive, send);
    return;
  }
  receive->mailbox = mailbox;
  receive->posted_at = sim_now;
  receive->queued = true;
  mailbox->by_arrival += from->peer == MPI_ANY_SOURCE;
  queue_append(&mailbox->receives, &receive->entry);
}

void posted_receive_await(PostedReceive* receive)
{
  receive->is_awaited = true;
  if (!receive->queued && receive->send)
    posted_send_deliver_early(receive->send, receive);
}

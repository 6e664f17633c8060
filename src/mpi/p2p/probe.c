#include "mpi/p2p/probe.h"

#include "mpi/p2p/mismatch.h"
#include "mpi/p2p/parcel.h"
#include "runtime/bench.h"
#include "sim/network.h"

static void destroy(Object* object)
{
  object_release(((Message*)object)->comm);
  free(object);
}

static const ObjectType message_type = {.kind = OBJECT_MESSAGE, .destroy = destroy};

Message message_from_no_process = {.object = OBJECT_PREDEFINED(&message_type)};

static Parcel* find_parcel(const Address* from)
{
  Envelope wanted = envelope_for(from, from->peer);
  return (Parcel*)queue_find_message(&from->comm->object.owner->mailbox->messages, &wanted);
}

/* A probe sees a message once its envelope has had time to cross the network. */
static double time_until_visible(const Parcel* parcel)
{
  if (parcel->arrived || parcel->sender == parcel->receiver)
    return 0;
  double latency = sim_latency(parcel->sender->rank->host, parcel->receiver->rank->host, ENVELOPE_BYTES);
  return parcel->sent_at + latency - sim_now;
}

static void explain(const void* from, Explanation* explanation)
{
  explain_missing_message(from, explanation);
}

static Parcel* await_parcel(const Address* from)
{
  Process* process = from->comm->object.owner;
  for (bool waited = false;; waited = true) {
    Parcel* parcel = find_parcel(from);
    if (!parcel) {
      process->polling = true;
      process_block(explain, from);
      process->polling = false;
      continue;
    }
    if (waited)
      instr_partner_came(process->rank, parcel->sender->rank);
    double delay = time_until_visible(parcel);
    if (delay > 0)
      sim_task_sleep(delay);
    if (find_parcel(from) == parcel) /* else its sender has cancelled it meanwhile */
      return parcel;
  }
}

static Parcel* find_visible_parcel(const Address* from)
{
  Parcel* parcel = find_parcel(from);
  return parcel && time_until_visible(parcel) <= 0 ? parcel : NULL;
}

static Parcel* look_for_parcel(const Address* from)
{
  Parcel* parcel = find_visible_parcel(from);
  if (!parcel) {
    process_poll();
    parcel = find_visible_parcel(from);
  }
  if (parcel)
    bench_poll_reset();
  return parcel;
}

static Message* take(Parcel* parcel, Comm* comm)
{
  queue_remove(&parcel->receiver->mailbox->messages, &parcel->entry);
  parcel->queued = false;
  Message* message = NEW(Message);
  *message = (Message){object_new(&message_type, parcel->receiver), object_retain(comm), parcel};
  return message;
}

int probe(int source, int tag, Comm* comm, bool* found, Message** taken, Status* status)
{
  Address from = {comm, LANE_USER, source, tag};
  Parcel* parcel = source == MPI_PROC_NULL ? NULL : found ? look_for_parcel(&from) : await_parcel(&from);
  if (found)
    *found = parcel || source == MPI_PROC_NULL;
  if (parcel) {
    *status =
        (Status){.source = parcel->entry.envelope.source, .tag = parcel->entry.envelope.tag, .bytes = parcel->size};
    if (taken)
      *taken = take(parcel, comm);
  } else if (source == MPI_PROC_NULL) {
    *status = STATUS_NO_PROCESS;
    if (taken)
      *taken = object_retain(&message_from_no_process);
  }
  return MPI_SUCCESS;
}

#include "mpi/p2p/partitioned.h"

#include "base/map.h"
#include "instr/events.h"
#include "mpi/core/error.h"
#include "mpi/core/observer.h"
#include "protocol/processor.h"
#include "protocol/rendezvous.h"
#include "protocol/transmission.h"
#include "runtime/diagnosis/explanation.h"
#include "runtime/timing/bench.h"

typedef struct Partition {
  struct PartitionedRequest* side;
  EventLink* link;
  bool ready;        /* at the sender */
  MPI_Count missing; /* at the receiver: bytes still to come in this round */
} Partition;

/* One end of a partitioned operation. */
typedef struct PartitionedRequest {
  Request request;
  Link link; /* among the unpaired ones */
  struct PartitionedRequest* partner;
  bool sends;
  bool unpaired;
  int peer;
  int tag;
  Buffer data; /* all partitions */
  int count;
  Partition* partitions;
  int unfinished; /* of the sender's partitions, in this round */
  unsigned round;
  VECTOR(int) held; /* ready partitions that wait for the receiver to start */
} PartitionedRequest;

/* Lists of the sides that wait for a partner, by context and by the ids of sender and receiver. */
static Map unpaired_sides;

static const RequestType side_type;

static Comm* comm_of(const PartitionedRequest* side)
{
  return (Comm*)side->request.subject;
}

static uint64_t pair_key(const PartitionedRequest* side)
{
  uint64_t own = side->request.object.owner->rank->id, other = group_member(comm_of(side)->peers, side->peer);
  return side->sends ? own << 32 | other : other << 32 | own;
}

static void stop_waiting(PartitionedRequest* side)
{
  uint64_t context = comm_of(side)->body->context;
  List* waiting = map_get(&unpaired_sides, context, pair_key(side));
  list_remove(waiting, &side->link);
  if (list_is_empty(waiting))
    free(map_remove(&unpaired_sides, context, pair_key(side)));
  side->unpaired = false;
}

static void find_partner(PartitionedRequest* side)
{
  uint64_t context = comm_of(side)->body->context;
  List* waiting = map_get(&unpaired_sides, context, pair_key(side));
  if (!waiting)
    map_put(&unpaired_sides, context, pair_key(side), waiting = NEW(List));
  LIST_EACH (PartitionedRequest, other, waiting, link)
    if (other->sends != side->sends && other->tag == side->tag) {
      stop_waiting(other);
      side->partner = other;
      other->partner = side;
      OBSERVE(partitions_paired, &(side->sends ? side : other)->request, &(side->sends ? other : side)->request);
      return;
    }
  list_append(waiting, &side->link);
  side->unpaired = true;
}

static MPI_Count partition_size(const PartitionedRequest* side)
{
  return side->count ? side->data.size / side->count : 0;
}

static void fill(PartitionedRequest* receiver, const PartitionedRequest* sender, MPI_Count position, MPI_Count size)
{
  void* packed = memory_allocate(size);
  buffer_pack(&sender->data, position, size, packed);
  buffer_unpack(&receiver->data, position, size, packed);
  free(packed);
  for (MPI_Count each = partition_size(receiver), end = position + size, step; position < end; position += step) {
    step = MIN(end - position, each - position % each);
    receiver->partitions[position / each].missing -= step;
  }
}

static void finish_round(PartitionedRequest* sender, PartitionedRequest* receiver)
{
  Status* status = &receiver->request.status;
  *status =
      (Status){.source = receiver->peer, .tag = receiver->tag, .bytes = MIN(sender->data.size, receiver->data.size)};
  if (sender->data.size > receiver->data.size)
    status->error = error_raise_for(receiver->request.object.owner, MPI_ERR_TRUNCATE,
                                    "rank %d sent %lld bytes into partitions of %lld", receiver->peer,
                                    (long long)sender->data.size, (long long)receiver->data.size);
  request_complete(&sender->request);
  request_complete(&receiver->request);
}

static void deliver(void* data)
{
  Partition* partition = data;
  PartitionedRequest *sender = partition->side, *receiver = sender->partner;
  MPI_Count size = partition_size(sender), position = (partition - sender->partitions) * size;
  if (size > 0 && position < receiver->data.size)
    fill(receiver, sender, position, MIN(size, receiver->data.size - position));
  rank_notify(receiver->request.object.owner->rank);
  if (--sender->unfinished == 0)
    finish_round(sender, receiver);
}

static void arrive(void* data)
{
  Partition* partition = data;
  const PartitionedRequest *sender = partition->side, *receiver = sender->partner;
  Rank* rank = receiver->request.object.owner->rank;
  instr_link_end(partition->link);
  double unpacking = processor_packing_time(rank, MIN(buffer_scattered_size(&receiver->data), partition_size(sender)));
  if (unpacking > 0)
    processor_after(rank, unpacking, deliver, partition);
  else
    deliver(partition);
}

static bool both_started(const PartitionedRequest* side)
{
  return side->partner && side->partner->round == side->round;
}

static void send_held(PartitionedRequest* sender)
{
  Rank *from = sender->request.object.owner->rank, *to = sender->partner->request.object.owner->rank;
  VECTOR_EACH (const int, index, &sender->held) {
    Partition* partition = &sender->partitions[*index];
    partition->link = instr_link_begin(LINK_MESSAGE, from, to, partition_size(sender));
    if (transmission_detaches(partition_size(sender)))
      wire_send(from, to, partition_size(sender), arrive, partition);
    else
      rendezvous_send(&(WireMessage){from, to, .size = partition_size(sender)}, arrive, partition);
  }
  sender->held.count = 0;
}

static int start(Request* request)
{
  PartitionedRequest* side = (PartitionedRequest*)request;
  side->round++;
  side->unfinished = side->count;
  for (int i = 0; i < side->count; i++)
    side->partitions[i] = (Partition){.side = side, .missing = partition_size(side)};
  if (side->peer == MPI_PROC_NULL) {
    request->status = STATUS_NO_PROCESS;
    request_complete(request);
  } else if (both_started(side)) {
    PartitionedRequest* sender = side->sends ? side : side->partner;
    if (sender->count == 0)
      finish_round(sender, sender->partner);
    else
      send_held(sender);
  }
  return MPI_SUCCESS;
}

static void explain(const Request* request, Explanation* explanation)
{
  const PartitionedRequest* side = (const PartitionedRequest*)request;
  if (both_started(side))
    explanation_add(explanation, "%d partitions were never marked with MPI_Pready",
                    (side->sends ? side : side->partner)->unfinished);
  else
    explanation_add(explanation, "rank %d has not started its side of the partitioned operation with tag %d",
                    side->peer, side->tag);
  if (!side->sends || !both_started(side))
    explanation->awaited_id = group_member(comm_of(side)->peers, side->peer);
}

static void destroy(Request* request)
{
  PartitionedRequest* side = (PartitionedRequest*)request;
  if (side->unpaired)
    stop_waiting(side);
  if (side->partner)
    side->partner->partner = NULL;
  object_release(side->data.type);
  free(side->partitions);
  free(side->held.items);
  free(side);
}

static const RequestType side_type = {.start = start, .destroy = destroy, .explain = explain};

int partitioned_create(const Buffer* partition, int partitions, int peer, int tag, Comm* comm, bool sends,
                       Request** request)
{
  PartitionedRequest* side = NEW(PartitionedRequest);
  request_init(&side->request, &side_type, process_current(), comm);
  side->sends = sends;
  side->peer = peer;
  side->tag = tag;
  side->data =
      buffer_of(partition->base, partition->count * partitions, object_retain(partition->type), partition->owner);
  side->count = partitions;
  side->partitions = NEW_ARRAY(Partition, partitions);
  if (peer != MPI_PROC_NULL) {
    OBSERVE(partitioned_made, &side->request, &side->data, partitions, sends);
    find_partner(side);
  }
  *request = &side->request;
  return MPI_SUCCESS;
}

static int check_partition(Request* request, bool sends, int partition)
{
  const PartitionedRequest* side = (const PartitionedRequest*)request;
  int error = MPI_SUCCESS;
  if (request->type != &side_type || side->sends != sends)
    error = error_raise(MPI_ERR_REQUEST, "the request is not a partitioned %s", sends ? "send" : "receive");
  else if (partition < 0 || partition >= side->count)
    error = error_raise(MPI_ERR_ARG, "there is no partition %d among %d", partition, side->count);
  else if (sends && (request->state == REQUEST_INACTIVE || side->partitions[partition].ready))
    error =
        error_raise(MPI_ERR_REQUEST, "partition %d is ready already, or the request has not been started", partition);
  if (error)
    error_blame(request->subject);
  return error;
}

static int partition_ready(int partition, Request* request)
{
  PartitionedRequest* side = (PartitionedRequest*)request;
  int error = check_partition(request, true, partition);
  if (error || side->peer == MPI_PROC_NULL)
    return error;
  processor_spend_packing(MIN(buffer_scattered_size(&side->data), partition_size(side)));
  side->partitions[partition].ready = true;
  OBSERVE(partition_ready, request, partition);
  VECTOR_PUSH(&side->held, partition);
  if (both_started(side))
    send_held(side);
  return MPI_SUCCESS;
}

int partition_ready_range(int low, int high, Request* request)
{
  int error = MPI_SUCCESS;
  for (int partition = low; !error && partition <= high; partition++)
    error = partition_ready(partition, request);
  return error;
}

int partition_ready_list(int length, const int* partitions, Request* request)
{
  int error = MPI_SUCCESS;
  for (int i = 0; !error && i < length; i++)
    error = partition_ready(partitions[i], request);
  return error;
}

/* An empty partition has no bytes to wait for, so it has arrived when the sender's at the same place is ready. */
static bool has_arrived(const Request* request, int partition)
{
  if (!request || request->state != REQUEST_ACTIVE)
    return true;
  const PartitionedRequest* side = (const PartitionedRequest*)request;
  const PartitionedRequest* sender = side->partner;
  if (partition_size(side) > 0)
    return side->partitions[partition].missing == 0;
  return both_started(side) && sender->partitions[(int64_t)partition * sender->count / side->count].ready;
}

int partition_arrived(Request* request, int partition, bool* arrived)
{
  int error = request ? check_partition(request, false, partition) : MPI_SUCCESS;
  if (error)
    return error;
  if (!has_arrived(request, partition))
    bench_poll();
  *arrived = has_arrived(request, partition);
  OBSERVE_IF(*arrived && request && request->observed, partition_arrived, request, partition);
  return MPI_SUCCESS;
}

#include "mpi/rma/operation.h"

#include "base/option.h"
#include "base/pool.h"
#include "mpi/rma/active.h"
#include "protocol/flow_control.h"
#include "protocol/processor.h"
#include "protocol/wire.h"
#include "runtime/shuffle.h"

#include <assert.h>
#include <string.h>

OPTION(keeps_order, .name = "orrery/rma/ordered", .type = OPTION_FLAG, .preset = "yes",
       .help = "An origin's operations on one target of a window take effect in the order they were issued, as on most "
               "networks. With no, only accumulates and atomics do, which is all that the standard promises.");
OPTION(atomic_rate, .name = "orrery/rma/atomic-rate", .type = OPTION_REAL, .preset = "1e7",
       .help = "Accumulates and atomics that one target serves in a second, one after another; 0 for no limit. The "
               "preset is an assumed rate of an RDMA adapter, not a measurement.");
OPTION(accumulate_rate, .name = "orrery/rma/accumulate-bandwidth", .type = OPTION_REAL, .unit = UNIT_BYTES_PER_SECOND,
       .preset = "10GBps",
       .help = "How fast a target combines the data of an accumulate; 0 for no limit. The preset is an assumed "
               "memory rate of one core.");
OPTION(software_time, .name = "orrery/rma/software-time", .type = OPTION_REAL, .unit = UNIT_SECONDS, .preset = "0",
       .help = "What a target's processor spends on each operation from another host, in a library that has no RDMA.");

typedef struct RmaOperation {
  Link at_target; /* in the target's `unserved`, and later perhaps in its `reading` */
  Link early;
  RmaTarget* target;
  Request* request;
  Op* op;
  Buffer at_origin; /* gets the result, or has data that was not copied; else it has no type */
  Buffer memory;
  MPI_Count size;
  MPI_Count data_size;
  char* payload;  /* a copy of the data, followed by that of the comparand */
  char* snapshot; /* of the target's memory, for the reply */
  EventLink* link;
  void* observed; /* see mpi/core/observer.h */
  unsigned fence;
  bool writes : 1;
  bool fetches : 1;
  bool compares : 1;
  bool arrived : 1;
  bool reserved : 1;     /* its payload counts for flow control */
  bool acknowledged : 1; /* its epoch learns of its effect only from the target */
  bool locally_done : 1;
} RmaOperation;

static Pool operations = POOL_OF(RmaOperation);

static MPI_Count payload_size(const RmaOperation* operation)
{
  return operation->compares ? 2 * operation->data_size : operation->data_size;
}

static void complete_locally(RmaOperation* operation)
{
  if (operation->locally_done)
    return;
  operation->locally_done = true;
  Win* origin = operation->target->origin;
  assert(operation->target->pending.local.count > 0);
  latch_count_down(&operation->target->pending.local);
  latch_count_down(&origin->pending.local);
  if (operation->request)
    request_complete(operation->request);
}

static void unreserve(RmaOperation* operation)
{
  if (operation->reserved)
    flow_control_unreserve(win_rank(operation->target->origin), payload_size(operation));
  operation->reserved = false;
}

static void finish(void* data)
{
  RmaOperation* operation = data;
  complete_locally(operation);
  target_remote_done(operation->target);
  OBSERVE_IF(operation->observed, rma_ended, operation->observed);
  if (operation->payload)
    block_give(operation->payload, payload_size(operation));
  if (operation->snapshot)
    block_give(operation->snapshot, operation->size);
  object_release(operation->at_origin.type);
  object_release(operation->memory.type);
  pool_give(&operations, operation);
}

static void travel(RmaOperation* operation, const Win* from, const Win* to, MPI_Count size, SimCallback arrived)
{
  operation->link = instr_link_begin(size ? LINK_ONE_SIDED : LINK_INTERNAL, win_rank(from), win_rank(to), size);
  wire_send(win_rank(from), win_rank(to), size, arrived, operation);
}

static FLATTENED void reply_arrived(void* data)
{
  RmaOperation* operation = data;
  Rank* origin = win_rank(operation->target->origin);
  instr_link_end(operation->link);
  OBSERVE_IF(operation->observed, rma_copying, operation->observed, false);
  if (operation->snapshot) {
    buffer_unpack(&operation->at_origin, 0, operation->size, operation->snapshot);
  } else {
    list_remove(&operation->target->reading, &operation->at_target);
    buffer_copy(&operation->at_origin, &operation->memory, operation->size);
  }
  OBSERVE_IF(operation->observed, rma_copying, operation->observed, true);
  double unpacking = processor_packing_time(origin, MIN(buffer_scattered_size(&operation->at_origin), operation->size));
  if (unpacking > 0)
    processor_after(origin, unpacking, finish, operation);
  else
    finish(operation);
}

static void take_snapshot(RmaOperation* operation)
{
  operation->snapshot = block_take(operation->size);
  buffer_pack(&operation->memory, 0, operation->size, operation->snapshot);
}

/* A large get is copied only once, when its reply arrives, unless its origin writes to the target before then. No other
 * rank may change its source in that time. */
static void read_memory(RmaOperation* operation)
{
  if (operation->op || transmission_detaches(operation->size))
    take_snapshot(operation);
  else
    list_append(&operation->target->reading, &operation->at_target);
}

static void write_memory(const RmaOperation* operation)
{
  MPI_Count size = operation->data_size;
  if (operation->compares && !buffers_are_absent && memcmp(operation->snapshot, operation->payload + size, size) != 0)
    return;
  for (Link* get; (get = list_pop(&operation->target->reading));)
    take_snapshot(LIST_ITEM(get, RmaOperation, at_target));
  if (operation->op)
    op_accumulate(operation->op, operation->payload, size, &operation->memory);
  else if (operation->payload)
    buffer_unpack(&operation->memory, 0, size, operation->payload);
  else
    buffer_copy(&operation->memory, &operation->at_origin, size);
  rank_notify(operation->target->win->object.owner->rank);
}

static FLATTENED void take_effect(void* data)
{
  RmaOperation* operation = data;
  const Win *origin = operation->target->origin, *target = operation->target->win;
  OBSERVE_IF(operation->observed, rma_took_effect, operation->observed);
  if (operation->fetches)
    read_memory(operation);
  if (operation->writes)
    write_memory(operation);
  unreserve(operation);
  if (operation->fetches) {
    travel(operation, target, origin, operation->size, reply_arrived);
  } else if (operation->acknowledged) {
    complete_locally(operation);
    wire_acknowledge(win_rank(target), win_rank(origin), finish, operation);
  } else {
    finish(operation);
  }
}

static bool is_ordered(const RmaOperation* operation)
{
  return operation->op || (keeps_order.flag && !shuffle_is_on);
}

static void end_service(void* data)
{
  RmaOperation* operation = data;
  operation->target->in_service -= is_ordered(operation);
  take_effect(operation);
}

static double work_at_target(const RmaOperation* operation)
{
  int passes = operation->writes + operation->fetches;
  const Rank* target = win_rank(operation->target->win);
  bool is_emulated = software_time.real > 0 && win_rank(operation->target->origin)->host != target->host;
  return (is_emulated ? software_time.real : 0) +
         processor_packing_time(target, passes * MIN(buffer_scattered_size(&operation->memory), operation->size));
}

/* A put or get of contiguous memory takes effect at once, unless its origin's earlier operations are still in service.
 */
static void serve(RmaOperation* operation)
{
  RmaTarget* target = operation->target;
  Process* process = target->win->object.owner;
  bool follows = is_ordered(operation) && target->in_service > 0;
  double work = work_at_target(operation);
  if (!operation->op && !follows && work == 0) {
    take_effect(operation);
    return;
  }
  double date = work > 0 ? processor_queue(process->rank, work) : sim_now;
  if (follows)
    date = MAX(date, target->served_until);
  if (operation->op)
    date = process->atomics_busy_until =
        MAX(process->atomics_busy_until, date) + (atomic_rate.real > 0 ? 1 / atomic_rate.real : 0) +
        (accumulate_rate.real > 0 ? (double)operation->size / accumulate_rate.real : 0);
  if (is_ordered(operation)) {
    target->in_service++;
    target->served_until = date;
  }
  sim_at(date, end_service, operation);
}

/* A small operation can overtake a large one on the network, but is served after it. Serving the last may free the
 * target. */
static void admit(RmaOperation* operation)
{
  operation->arrived = true;
  if (!is_ordered(operation)) {
    serve(operation);
    return;
  }
  List* unserved = &operation->target->unserved;
  for (RmaOperation *first = LIST_ITEM(unserved->first, RmaOperation, at_target), *next; first && first->arrived;
       first = next) {
    next = LIST_ITEM(first->at_target.next, RmaOperation, at_target);
    list_pop(unserved);
    serve(first);
  }
}

static bool is_early(const RmaOperation* operation)
{
  return (int)(operation->fence - operation->target->win->fences) > 0;
}

static void reach_target(void* data)
{
  RmaOperation* operation = data;
  if (!is_early(operation)) {
    admit(operation);
    return;
  }
  unreserve(operation); /* the target may be waiting for the origin to go on */
  list_append(&operation->target->win->early, &operation->early);
}

static void request_arrived(void* data)
{
  RmaOperation* operation = data;
  instr_link_end(operation->link);
  if (UNLIKELY(shuffle_is_on))
    sim_after(shuffle_delay(), reach_target, operation);
  else
    reach_target(operation);
}

void operations_admit_early(Win* win)
{
  LIST_EACH_SAFE (RmaOperation, operation, &win->early, early) {
    if (is_early(operation))
      continue;
    list_remove(&win->early, &operation->early);
    instr_partner_came_at(win_rank(operation->target->origin), win_rank(win), sim_now);
    admit(operation);
  }
}

static Buffer hold(const Buffer* buffer)
{
  if (!buffer)
    return (Buffer){0};
  object_retain(buffer->type);
  return *buffer;
}

static void copy_payload(RmaOperation* operation, const RmaAccess* access)
{
  MPI_Count size = operation->data_size;
  flow_control_reserve(payload_size(operation));
  operation->reserved = true;
  operation->payload = block_take(payload_size(operation));
  buffer_pack(access->data, 0, size, operation->payload);
  if (access->compare)
    buffer_pack(access->compare, 0, size, operation->payload + size);
}

void operation_issue(RmaTarget* target, const RmaAccess* access, Request* request)
{
  Win* origin = target->origin;
  assert(origin->epoch != EPOCH_NONE && access->size > 0);
  assert(origin->epoch != EPOCH_LOCK || target->lock);
  assert(origin->epoch != EPOCH_START || target->started);
  MPI_Count data_size = access->data ? MIN(access->size, access->data->size) : 0;
  bool is_copied = access->data && (access->op || transmission_detaches(data_size)); /* all but a large put */
  assert(is_copied || !access->data || !access->result);
  RmaOperation* operation = pool_take(&operations);
  *operation = (RmaOperation){.target = target,
                              .request = request,
                              .op = access->op,
                              .at_origin = hold(access->data && !is_copied ? access->data : access->result),
                              .memory = hold(&access->memory),
                              .size = access->size,
                              .data_size = data_size,
                              .fence = origin->epoch == EPOCH_FENCE ? origin->fences : target->win->fences,
                              .writes = access->data != NULL,
                              .fetches = access->result != NULL,
                              .compares = access->compare != NULL,
                              .acknowledged = epoch_is_passive(origin)};
  if (UNLIKELY(mpi_observer))
    operation->observed = mpi_observer->rma_issued(origin, target->rank, access, request);
  target->pending.local.count++;
  target->pending.remote.count++;
  origin->pending.local.count++;
  origin->pending.remote.count++;
  if (is_ordered(operation))
    list_append(&target->unserved, &operation->at_target);

  if (is_copied)
    copy_payload(operation, access);
  MPI_Count size = payload_size(operation);
  processor_spend_packing(access->data ? MIN(buffer_scattered_size(access->data), size) : 0);
  processor_spend_overhead(processor_isend_kind(rank_current, win_rank(target->win)), size);
  if (!access->result && transmission_detaches(size))
    complete_locally(operation);
  travel(operation, origin, target->win, size, request_arrived);
}

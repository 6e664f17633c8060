#include "mpi/coll/stage.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/option.h"
#include "base/pool.h"
#include "instr/events.h"
#include "mpi/core/errhandler.h"
#include "mpi/core/error.h"
#include "mpi/core/observer.h"
#include "mpi/p2p/matching.h"
#include "protocol/processor.h"
#include "protocol/progress.h"
#include "runtime/memory/folded.h"
#include "runtime/timing/bench.h"

#include <assert.h>

OPTION(reduction_rate, .name = "orrery/reduction-rate", .type = OPTION_REAL, .unit = UNIT_BYTES_PER_SECOND,
       .preset = "0",
       .help = "How many bytes of one operand a rank reduces in a second, in a collective with a predefined operation. "
               "With 0, as in SMPI, reducing takes no time.");

/* The state of so many ranks stays in the processor's last cache. */
enum { MOST_CACHED_RANKS = 4096 };

static Pool collectives = POOL_OF(Collective);
static Pool stages = POOL_OF(Stage);

static void release_spare(Stage* stage)
{
  if (stage->spare.base && !stage->collective->folded)
    block_give(stage->spare.base, stage->spare.size);
}

PackedData stage_allocate(Stage* stage, MPI_Count size)
{
  release_spare(stage);
  stage->spare = (PackedData){.size = size};
  if (!stage->collective->phantom && size > 0)
    stage->spare.base = UNLIKELY(stage->collective->folded) ? folded_scratch(size) : block_take(size);
  return stage->spare;
}

static PackedData packed_of_dense(const Buffer* buffer)
{
  return (PackedData){address_add(buffer->base, buffer->type->true_lower_bound), buffer->size, buffer->owner};
}

static bool is_same_memory(const Buffer* buffer, PackedData packed)
{
  return buffer->type->dense && packed_of_dense(buffer).base == packed.base;
}

PackedData stage_room_for(Stage* stage, Buffer buffer)
{
  return buffer.type->dense ? packed_of_dense(&buffer) : stage_allocate(stage, buffer.size);
}

NOINLINE void stage_copy_buffer(const Stage* stage, const Buffer* to, const Buffer* from)
{
  Rank* rank = stage->collective->request.object.owner->rank;
  MPI_Count size = MIN(to->size, from->size);
  buffer_copy(to, from, size);
  double seconds =
      processor_packing_time(rank, MIN(buffer_scattered_size(from), size) + MIN(buffer_scattered_size(to), size));
  if (UNLIKELY(seconds > 0))
    stage->collective->packed_at = processor_queue(rank, seconds);
}

void stage_load(const Stage* stage, PackedData to, Buffer from)
{
  Buffer target = stage_buffer(stage, to);
  if (!is_same_memory(&from, to))
    stage_copy_buffer(stage, &target, &from);
}

void stage_store(const Stage* stage, Buffer to, PackedData from)
{
  Buffer source = stage_buffer(stage, from);
  if (!is_same_memory(&to, from))
    stage_copy_buffer(stage, &to, &source);
}

void stage_copy(const Stage* stage, PackedData to, PackedData from)
{
  stage_load(stage, to, stage_buffer(stage, from));
}

void stage_push(Collective* collective, const Stage* callee)
{
  Stage* stage = pool_take(&stages);
  *stage = *callee;
  stage->collective = collective;
  stage->caller = collective->stage;
  stage->shares_memory = stage->caller && stage->caller->shares_memory;
  collective->stage = stage;
}

/* Short blocks are erroneous, but other libraries take them, and a program may not look at the rest. The
 * algorithms of reductions offer more room than they need, and agreement.c compares their sizes. */
static COLD void warn_of_short_blocks(const Collective* collective)
{
  static bool warned[COLLECTIVE_COUNT];
  if (collective->phantom || collective->op || collective->request.status.error || warned[collective->operation])
    return;
  warned[collective->operation] = true;
  log_warning("%s on rank %d received %lld bytes fewer than its counts and types describe; the standard wants each "
              "block sent to be as large as the block that receives it",
              collective_name(collective->operation), collective->request.object.owner->rank->id,
              (long long)collective->missing);
}

static void finish(void* data)
{
  Collective* collective = data;
  int disagreement = agreement_error(collective->comm, collective->number);
  if (disagreement)
    collective->request.status.error = disagreement;
  if (UNLIKELY(collective->missing > 0))
    warn_of_short_blocks(collective);
  request_complete(&collective->request);
}

/* Runs stages until one has to wait. A message may complete inside the call that posts it; `pending` is one higher
 * while a stage runs, so that such a completion does not call this function again. */
static NOINLINE void advance(void* data)
{
  Collective* collective = data;
  for (collective->pending = 1; collective->pending == 1;) {
    Stage* stage = collective->stage;
    if (!stage) {
      if (UNLIKELY(collective->packed_at > sim_now))
        sim_at(collective->packed_at, finish, collective);
      else
        finish(collective);
      return;
    }
    if (stage->step(stage)) {
      collective->stage = stage->caller;
      release_spare(stage);
      pool_give(&stages, stage);
    }
  }
  collective->pending--;
}

static void settle_one(void* data)
{
  Collective* collective = data;
  assert(collective->pending > 0);
  if (--collective->pending > 0)
    return;
  if (collective->completion.blocking)
    advance(collective);
  else
    progress_step(collective->request.object.owner->rank, advance, collective);
}

static FLATTENED void message_done(Completion* completion, const Status* status)
{
  Collective* collective = CONTAINER_OF(completion, Collective, completion);
  collective->missing -= status->bytes;
  if (UNLIKELY(status->error))
    collective->request.status.error =
        error_raise_for(collective->request.object.owner, status->error,
                        "rank %d sent more data than this rank's arguments have room for", status->source);
  settle_one(collective);
}

static Address address_of(const Stage* stage, Subcontext subcontext, int peer)
{
  const Collective* collective = stage->collective;
  return (Address){collective->comm,
                   subcontext,
                   peer,
                   collective->tag,
                   .shares_memory = stage->shares_memory,
                   .footprint = collective->footprint};
}

static void post_send(Stage* stage, Subcontext subcontext, int peer, Buffer data)
{
  Address to = address_of(stage, subcontext, peer);
  stage->collective->pending++;
  message_send(&to, &data, &stage->collective->completion);
}

static void expect(const Stage* stage, ExpectedPlace receive)
{
  const Collective* collective = stage->collective;
  const Process* process = collective->comm->object.owner;
  ExpectedPlace* places = expectation_of(process->rank->id)->places;
  places[0] = receive;
  places[1] = expected_place(process->rank, offsetof(Rank, main_thread));
  places[2] = expected_place(process, offsetof(Process, handles));
  places[3] = expected_place(process->mailbox, sizeof(Mailbox));
  places[4] =
      expected_place(&collective->completion, offsetof(Collective, first_step) - offsetof(Collective, completion));
  places[5] = expected_place(stage, sizeof *stage);
  places[6] = expected_place(collective->comm, offsetof(Comm, side));
}

void stage_expect_partner(const Stage* stage, int member)
{
  if (rank_count() <= MOST_CACHED_RANKS)
    return;
  const Comm* comm = stage->collective->comm;
  expectation_of(comm->object.owner->rank->id)->partner =
      group_member(comm->group, team_comm_rank(&stage->team, member)) + 1;
}

static void post_receive(Stage* stage, Subcontext subcontext, int peer, Buffer data)
{
  Address from = address_of(stage, subcontext, peer);
  stage->collective->pending++;
  stage->collective->missing += data.size;
  ExpectedPlace receive = message_receive(&from, &data, &stage->collective->completion);
  if (rank_count() > MOST_CACHED_RANKS)
    expect(stage, receive);
}

static Subcontext team_subcontext(const Stage* stage)
{
  const Comm* comm = stage->collective->comm;
  return comm->peers == comm->group ? SUBCONTEXT_COLLECTIVE : SUBCONTEXT_LOCAL;
}

FLATTENED void stage_send(Stage* stage, int member, PackedData data)
{
  post_send(stage, team_subcontext(stage), team_comm_rank(&stage->team, member), stage_buffer(stage, data));
}

FLATTENED void stage_receive(Stage* stage, int member, PackedData data)
{
  post_receive(stage, team_subcontext(stage), team_comm_rank(&stage->team, member), stage_buffer(stage, data));
}

FLATTENED void stage_send_peer(Stage* stage, int peer, Buffer data)
{
  post_send(stage, SUBCONTEXT_COLLECTIVE, peer, data);
}

FLATTENED void stage_receive_peer(Stage* stage, int peer, Buffer data)
{
  post_receive(stage, SUBCONTEXT_COLLECTIVE, peer, data);
}

static void combine(const Stage* stage, PackedData result, PackedData operand, bool operand_is_later)
{
  const Collective* collective = stage->collective;
  bool swapped = operand_is_later && !collective->op->commutative;
  Buffer in = stage_buffer(stage, swapped ? result : operand);
  Buffer inout = stage_buffer(stage, swapped ? operand : result);
  op_combine(collective->op, collective->type, buffer_run(&in, 0, result.size), buffer_run(&inout, 0, result.size),
             result.size);
  if (swapped)
    stage_copy(stage, result, operand);
}

/* One with a user's operation, which has to run on its rank. */
typedef struct DeferredReduction {
  DeferredCall call;
  Stage* stage;
  PackedData result;
  PackedData operand;
  bool operand_is_later;
} DeferredReduction;

static Pool deferred_reductions = POOL_OF(DeferredReduction);

static void combine_in_task(DeferredCall* call)
{
  DeferredReduction reduction = *CONTAINER_OF(call, DeferredReduction, call);
  pool_give(&deferred_reductions, call);
  combine(reduction.stage, reduction.result, reduction.operand, reduction.operand_is_later);
  bench_settle(); /* the result exists only when the user's code has taken its time */
  settle_one(reduction.stage->collective);
}

FLATTENED bool stage_combine(Stage* stage, PackedData result, PackedData operand, bool operand_is_later)
{
  Collective* collective = stage->collective;
  if (result.size == 0 || collective->phantom)
    return true;
  if (collective->op->invoke) {
    DeferredReduction* reduction = pool_take(&deferred_reductions);
    *reduction = (DeferredReduction){{.run = combine_in_task}, stage, result, operand, operand_is_later};
    collective->pending++;
    rank_defer(collective->request.object.owner->rank, &reduction->call);
    return false;
  }
  combine(stage, result, operand, operand_is_later);
  if (reduction_rate.real == 0)
    return true;
  collective->pending++;
  sim_after((double)result.size / reduction_rate.real, settle_one, collective);
  return false;
}

/* `count` is that of the blocks, if they have one size. */
static MPI_Count size_of_blocks(const Blocks* blocks, int count)
{
  MPI_Count size = blocks->counts ? 0 : blocks->first.size * count;
  for (int i = 0; blocks->counts && i < blocks->length; i++)
    size += blocks->counts[i] ? blocks_at(blocks, i).size : 0;
  return size;
}

static MPI_Count bytes_of(const Blocks* blocks)
{
  return blocks->in_place || !blocks_are_given(blocks) ? 0 : size_of_blocks(blocks, 1);
}

static COLD void report_part(const Collective* collective)
{
  const Comm* comm = collective->comm;
  if (collective->operation < COLLECTIVE_NEIGHBOR && !comm_is_inter(comm))
    instr_collective((CollectivePart){comm->body->context, comm->rank, collective->root, bytes_of(&collective->send),
                                      bytes_of(&collective->receive)});
}

static int start(Request* request)
{
  Collective* collective = (Collective*)request;
  if (UNLIKELY(collective->refused))
    return agreement_error(collective->comm, collective->number);
  collective->missing = 0;
  collective->completion.blocking = request->blocking;
  if (UNLIKELY(instr_reads_collectives()) && request->blocking)
    report_part(collective);
  if (collective->first_step)
    stage_push(collective,
               &(Stage){.step = collective->first_step, .team = team_of(collective->comm), .root = collective->root});
  advance(collective);
  return MPI_SUCCESS;
}

static void destroy(Request* request)
{
  Collective* collective = (Collective*)request;
  blocks_release(&collective->send);
  blocks_release(&collective->receive);
  object_release(collective->op);
  object_release(collective->type);
  if (collective->starts)
    free(collective->starts);
  pool_give(&collectives, collective);
}

static void explain(const Request* request, struct Explanation* explanation)
{
  const Collective* collective = (const Collective*)request;
  agreement_explain(collective->comm, collective->number, explanation);
}

static void keep_blocks(Blocks* kept, const Blocks* given)
{
  *kept = given ? *given : (Blocks){0};
  blocks_retain(kept);
}

/* Whether the call fails without sending anything. With a fatal handler it does. A rank that handles errors still sends
 * its messages if their pattern is the same, so that the others do not wait for ever. */
static bool is_refused(const Comm* comm, Verdict verdict)
{
  if (LIKELY(verdict == AGREED))
    return false;
  const Errhandler* handler = errhandler_of(&comm->object);
  return verdict == DISAGREED_IN_PATTERN || handler == &errors_are_fatal || handler == &errors_abort;
}

static Verdict enter(Comm* comm, Signature signature, unsigned* number)
{
  /* The groups of an intercommunicator give different arguments, and charges may differ in size. */
  if (comm_is_inter(comm) || signature.operation == COLLECTIVE_INTERNAL)
    signature = (Signature){.operation = signature.operation, .root = MPI_PROC_NULL};
  return agreement_enter(comm, &signature, number);
}

static float footprint_of(const Collective* collective)
{
  CollectiveKind kind = collective->operation;
  int peers = collective->comm->peers->size;
  bool sends_each = kind == COLLECTIVE_ALLTOALL || kind == COLLECTIVE_SCATTER;
  bool receives_each = kind == COLLECTIVE_ALLTOALL || kind == COLLECTIVE_ALLGATHER || kind == COLLECTIVE_GATHER;
  return (float)(size_of_blocks(&collective->send, sends_each ? peers : 1) +
                 size_of_blocks(&collective->receive, receives_each ? peers : 1)) /
         2;
}

static bool has_data(const Blocks* blocks)
{
  return blocks_are_given(blocks) && !blocks->in_place && (blocks->counts || blocks->first.size > 0);
}

static bool has_only_folded_data(const Collective* collective)
{
  const Blocks *send = &collective->send, *receive = &collective->receive;
  return (has_data(send) || has_data(receive)) && (!has_data(send) || is_folded(send->first.base)) &&
         (!has_data(receive) || is_folded(receive->first.base));
}

Request* collective_create(Comm* comm, const CollectivePlan* plan)
{
  static const RequestType type = {.start = start, .destroy = destroy, .explain = explain, .collective = true};
  Collective* collective = pool_take(&collectives);
  request_init(&collective->request, &type, comm->object.owner, comm);
  collective->completion.done = message_done;
  collective->comm = comm;
  collective->stage = NULL;
  collective->packed_at = 0;
  collective->operation = plan->signature.operation;
  collective->refused = is_refused(comm, enter(comm, plan->signature, &collective->number));
  /* Messages of different operations never meet, even if the ranks disagree. */
  collective->tag = (int)((collective->number * COLLECTIVE_COUNT + plan->signature.operation) & INT32_MAX);
  collective->phantom = plan->signature.operation == COLLECTIVE_INTERNAL;
  collective->op = object_retain(plan->op);
  collective->type = object_retain(plan->type);
  collective->first_step = plan->empty ? NULL : plan->first_step;
  collective->root = plan->signature.root;
  collective->starts = plan->starts;
  keep_blocks(&collective->send, plan->send);
  keep_blocks(&collective->receive, plan->receive);
  collective->folded = UNLIKELY(folded_block_count > 0) && has_only_folded_data(collective);
  collective->footprint = footprint_of(collective);
  OBSERVE(collective_made, collective);
  return &collective->request;
}

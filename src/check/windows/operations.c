#include "check/windows/operations.h"

#include "base/pool.h"
#include "check/operation.h"
#include "check/program/accesses.h"
#include "check/races/buffer_use.h"
#include "check/rules/overlap.h"
#include "check/rules/signature.h"
#include "check/windows/epochs.h"
#include "mpi/datatype/cursor.h"

/* An accumulate of more elements than this passes order on through the whole window. */
enum { MOST_CELLS = 8 };
enum { DATA, COMPARE, RESULT, USE_COUNT };

typedef struct CheckedOperation {
  Operation request; /* if it has one */
  int references;
  CheckedWin* target;
  Outstanding* outstanding; /* NULL once it is complete at the origin */
  Link at_origin;
  Link early;
  Access* access;
  Buffer memory; /* this and the uses hold references to their types */
  BufferUse uses[USE_COUNT];
  Clock issued; /* of one that is early or passive */
  Clock fetched;
  unsigned fence;
  Epoch epoch;
  bool passive;
  bool fetches;
} CheckedOperation;

static const Rule type_mismatch = {FINDING_MISMATCH, "the types at the origin and at the target differ",
                                   "give both the same predefined types, in the same order"};

static const Rule outside_epoch = {FINDING_RMA_RACE, "a thread may end an epoch before another's one-sided call in it",
                                   "order the threads, with a barrier, taskwait or join before the epoch ends"};

static Pool operations = POOL_OF(CheckedOperation), outstandings = POOL_OF(Outstanding), cells = POOL_OF(Clock);

static void release(CheckedOperation* operation)
{
  if (--operation->references > 0)
    return;
  for (int i = 0; i < USE_COUNT; i++)
    object_release(operation->uses[i].buffer.type);
  object_release(operation->memory.type);
  access_release(operation->access);
  clock_clear(&operation->issued);
  clock_clear(&operation->fetched);
  pool_give(&operations, operation);
}

Outstanding* outstanding_find(CheckedWin* origin, int rank)
{
  return origin->latest && origin->latest->rank == rank ? origin->latest : map_get(&origin->outstanding, rank, 0);
}

Outstanding* outstanding_get(CheckedWin* origin, int rank)
{
  Outstanding* outstanding = outstanding_find(origin, rank);
  if (!outstanding) {
    *(outstanding = pool_take(&outstandings)) = (Outstanding){.rank = rank};
    map_put(&origin->outstanding, rank, 0, outstanding);
  }
  return origin->latest = outstanding;
}

/* Once its result is there, an operation has read the target, and an accumulate has written it too. */
static void complete_at_origin(CheckedOperation* operation)
{
  if (!operation->outstanding)
    return;
  list_remove(&operation->outstanding->local, &operation->at_origin);
  operation->outstanding = NULL;
  strand_acquire(strand_current(), &operation->fetched);
  for (int i = 0; i < USE_COUNT; i++)
    buffer_use_end(&operation->uses[i]);
  if (operation->fetches && !operation->access->done.time)
    operation->access->done = strand_stamp(strand_current());
  release(operation);
}

typedef struct Completing {
  CheckedWin* origin;
  Completeness completeness;
} Completing;

/* A flush leaves alone what another thread may issue only after it. The end of an epoch may not. */
static bool is_completed(const Access* access, const Completing* completing)
{
  if (LIKELY(!access->issued.time) || clock_knows(&strand_current()->known, access->issued))
    return true;
  if (completing->completeness != COMPLETE_WITH_EPOCH)
    return false;
  Site site = site_current();
  finding_report(&outside_epoch, &access->site, &site, "nothing orders the first call before the second");
  return true;
}

static void complete_target(void* value, void* context)
{
  Outstanding* outstanding = value;
  const Completing* completing = context;
  CheckedWin* origin = completing->origin;
  if (completing->completeness == COMPLETE_AT_WAIT) {
    LIST_EACH (CheckedOperation, operation, &outstanding->local, at_origin)
      if (operation->fetches) /* its target may end the epoch before the data is here */
        operation->access->done = strand_stamp(strand_current());
    while (!list_is_empty(&outstanding->remote))
      access_enlist(LIST_ITEM(outstanding->remote.first, Access, link),
                    &window_member(origin, outstanding->rank)->exposed);
    return;
  }
  LIST_EACH_SAFE (CheckedOperation, operation, &outstanding->local, at_origin)
    if (is_completed(operation->access, completing))
      complete_at_origin(operation);
  if (completing->completeness != COMPLETE_BY_LOCAL_FLUSH)
    LIST_EACH_SAFE (Access, access, &outstanding->remote, link)
      if (is_completed(access, completing)) {
        access->done = strand_stamp(strand_current());
        access_enlist(access, NULL);
      }
  if (list_is_empty(&outstanding->local) && list_is_empty(&outstanding->remote) && !outstanding->lock) {
    origin->latest = NULL;
    pool_give(&outstandings, map_remove(&origin->outstanding, outstanding->rank, 0));
  }
}

void operations_complete(CheckedWin* origin, int rank, Completeness completeness)
{
  Completing completing = {origin, completeness};
  Outstanding* outstanding = rank < 0 ? NULL : outstanding_find(origin, rank);
  if (outstanding)
    complete_target(outstanding, &completing);
  else if (rank < 0)
    map_each(&origin->outstanding, complete_target, &completing);
}

static void request_started(UNUSED Operation* operation, UNUSED Request* request) {}

static void request_completed(Operation* operation, UNUSED Request* request, UNUSED bool waited)
{
  complete_at_origin((CheckedOperation*)operation);
}

static void request_abandoned(UNUSED Operation* operation, UNUSED bool by_user) {}

static void request_destroyed(Operation* operation)
{
  release((CheckedOperation*)operation);
}

static int8_t phase_of(const Buffer* memory)
{
  const Datatype* element = memory->type->element;
  MPI_Count size = element->extent;
  uint64_t phase = span_of(memory).start % size;
  if (memory->type->dense)
    return (int8_t)phase;
  Cursor cursor = cursor_at(memory->type, GRAIN_BYTES, 0, memory->size);
  Run run;
  for (int runs = 0; runs < MOST_RUNS && cursor_next(&cursor, &run); runs++)
    if ((uintptr_t)address_add(memory->base, run.offset) % size != phase)
      return PHASE_UNKNOWN;
  return (int8_t)phase;
}

static void compare_types(const Buffer* own, const RmaAccess* access, const Site* site)
{
  SignatureDifference difference;
  if (own && signatures_differ(own->type, access->memory.type, MIN(own->size, access->memory.size), &difference))
    finding_report(&type_mismatch, site, NULL, "at byte %lld of the data, the origin has %s and the target %s",
                   (long long)difference.position, difference.names[0], difference.names[1]);
}

/* Only so much of the target's memory is touched as the origin has data for. */
static Buffer touched_memory(const RmaAccess* access)
{
  Buffer memory = access->memory;
  memory.size = access->size;
  if (memory.type->dense)
    memory =
        buffer_of(address_add(memory.base, memory.type->true_lower_bound), memory.size, datatype_byte, memory.owner);
  object_retain(memory.type);
  return memory;
}

static Access* target_access(const CheckedWin* origin, const RmaAccess* access, Site site)
{
  Access* own = access_new(ROLE_TARGET, access->data != NULL, site);
  own->owner = origin->body->number;
  if (checked_current()->is_concurrent)
    own->issued = strand_stamp(strand_current());
  if ((own->atomic = access->op != NULL)) {
    own->op = access->op;
    own->element = access->memory.type->element;
    own->phase = phase_of(&access->memory);
  }
  return own;
}

/* Whatever the kind of its epoch, an operation reaches the target only after that has opened it. */
static void reach_target(CheckedOperation* operation, const Clock* origin_clock)
{
  CheckedWin* target = operation->target;
  const Clock* opened = epochs_note_access(target, operation->access, operation->epoch, operation->fence);
  memory_access(operation->access, &operation->memory, (Past){origin_clock, opened, &target->atomicity});
}

static void begin_uses(CheckedOperation* operation, const RmaAccess* access)
{
  /* The standard asks only that the result lies apart from the data. */
  bool compares_apart = access->compare && access->compare->base != access->result->base;
  const Buffer* buffers[USE_COUNT] = {access->data, compares_apart ? access->compare : NULL, access->result};
  for (int i = 0; i < USE_COUNT; i++) {
    if (!buffers[i])
      continue;
    BufferUse* use = &operation->uses[i];
    *use = buffer_use_of(buffers[i], i == RESULT);
    object_retain(use->buffer.type);
    buffer_use_begin(use, ROLE_ORIGIN, true);
  }
}

void* check_rma_issued(Win* win, int rank, const RmaAccess* access, Request* request)
{
  static const OperationType type = {request_started, request_completed, request_abandoned, request_destroyed};
  CheckedWin* origin = win->observed;
  Site site = site_current();
  compare_types(access->data, access, &site);
  compare_types(access->result, access, &site);
  if (access->data && !access->memory.type->dense)
    overlap_check(&access->memory);
  CheckedOperation* operation = pool_take(&operations);
  *operation = (CheckedOperation){.references = request ? 3 : 2,
                                  .target = window_member(origin, rank),
                                  .outstanding = outstanding_get(origin, rank),
                                  .access = target_access(origin, access, site),
                                  .memory = touched_memory(access),
                                  .fence = origin->fences,
                                  .epoch = win->epoch,
                                  .passive = epoch_is_passive(win),
                                  .fetches = access->result != NULL};
  list_append(&operation->outstanding->local, &operation->at_origin);
  if (!access->result)
    access_enlist(operation->access, &operation->outstanding->remote);
  if (request) {
    operation_attach(&operation->request, &type, request);
    operation->request.active = true;
  }
  epochs_note_issue(origin, operation->passive, request != NULL);
  begin_uses(operation, access);

  bool is_early = win->epoch == EPOCH_FENCE && (int)(origin->fences - operation->target->fences) > 0;
  if (is_early || (operation->passive && access->data))
    operation->issued = release_current();
  if (is_early) {
    operation->references++;
    list_append(&operation->target->early, &operation->early);
  } else {
    reach_target(operation, &strand_current()->known);
  }
  return operation;
}

void operations_admit(CheckedWin* target)
{
  LIST_EACH_SAFE (CheckedOperation, operation, &target->early, early)
    if ((int)(operation->fence - target->fences) <= 0) {
      list_remove(&target->early, &operation->early);
      reach_target(operation, &operation->issued);
      release(operation);
    }
}

static Clock* cell_at(CheckedWin* window, uint64_t address)
{
  Clock* cell = map_get(&window->cells, address, 0);
  if (!cell) {
    *(cell = pool_take(&cells)) = (Clock){0};
    map_put(&window->cells, address, 0, cell);
  }
  return cell;
}

/* The bytes from one cell of an accumulate to the next, or 0 if it has too many. */
static uint64_t cell_step(const CheckedOperation* operation)
{
  MPI_Count step = operation->access->element->extent;
  return operation->memory.type->dense && operation->memory.size <= MOST_CELLS * step ? step : 0;
}

static void fetch_order(CheckedOperation* operation)
{
  CheckedWin* target = operation->target;
  Span span = span_of(&operation->memory);
  uint64_t step = cell_step(operation);
  clock_join(&operation->fetched, step ? &target->bulk : &target->arrived);
  if (!step)
    clock_add(&operation->fetched, target->arrivals);
  for (uint64_t address = span.start; step && address < span.end; address += step) {
    const Clock* cell = map_get(&target->cells, address, 0);
    if (cell)
      clock_join(&operation->fetched, cell);
  }
}

/* The operation's own stamp is among the target's arrivals, since its origin may learn of its end only later. */
static void leave_order(CheckedOperation* operation)
{
  CheckedWin* target = operation->target;
  if (!target->arrivals.time)
    target->arrivals.strand = strand_number_new();
  target->arrivals.time++;
  operation->access->visible = target->arrivals;
  Span span = span_of(&operation->memory);
  uint64_t step = cell_step(operation);
  for (uint64_t address = span.start; address < span.end; address = step ? address + step : span.end) {
    Clock* cell = step ? cell_at(target, address) : &target->bulk;
    clock_add(cell, target->arrivals);
    clock_join(cell, &operation->issued);
  }
}

void check_rma_took_effect(void* observed)
{
  CheckedOperation* operation = observed;
  const Access* access = operation->access;
  if (!operation->passive)
    return;
  if (access->atomic && access->writes)
    leave_order(operation);
  if (access->atomic && operation->fetches) /* with its own order in it, the origin can take that as it is */
    fetch_order(operation);
  if (!access->writes)
    return;
  CheckedWin* target = operation->target;
  clock_join(&target->arrived, &operation->issued);
  if (!target->is_written)
    list_append(&checked_rank(win_rank(target->win))->written_windows, &target->written);
  target->is_written = true;
}

void check_rma_copying(void* operation, bool done)
{
  buffer_use_copying(&((CheckedOperation*)operation)->uses[RESULT], done);
}

void check_rma_ended(void* operation)
{
  release(operation);
}

void operations_learn_by_polling(CheckedWin* window)
{
  strand_acquire(strand_current(), &window->arrived);
  clock_add(&strand_current()->known, window->arrivals);
}

void operations_learn_arrived(CheckedRank* rank)
{
  for (CheckedWin* window; (window = LIST_ITEM(list_pop(&rank->written_windows), CheckedWin, written));) {
    window->is_written = false;
    if (window->polls)
      operations_learn_by_polling(window);
    else if (!program_is_instrumented)
      strand_acquire(strand_current(), &window->arrived);
  }
}

void operations_learn_at(CheckedWin* window, uint64_t address)
{
  const Clock* cell = map_get(&window->cells, address, 0);
  if (cell)
    strand_acquire(strand_current(), cell);
  strand_acquire(strand_current(), &window->bulk);
}

void operations_leave_at(CheckedWin* window, uint64_t address)
{
  release_current_into(cell_at(window, address));
}

static void free_cell(void* cell)
{
  clock_clear(cell);
  pool_give(&cells, cell);
}

void operations_clear(CheckedWin* window)
{
  operations_complete(window, -1, COMPLETE_WITH_EPOCH);
  accesses_complete(&window->exposed, strand_stamp(strand_current()));
  for (Link* link; (link = list_pop(&window->early));)
    release(LIST_ITEM(link, CheckedOperation, early));
  if (window->is_written)
    list_remove(&checked_current()->written_windows, &window->written);
  map_clear(&window->cells, free_cell);
  clock_clear(&window->bulk);
  clock_clear(&window->arrived);
}

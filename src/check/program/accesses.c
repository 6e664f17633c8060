#include "check/program/accesses.h"

#include "check/threads/threads.h"
#include "check/windows/operations.h"
#include "runtime/run.h"

#include <assert.h>

bool program_is_instrumented;
ProgramState program_state;
EXPORT extern ProgramState orrery_check_state_1 __attribute__((alias("program_state")));
int program_batch_count;

static_assert(BATCH_COUNT == 1 << 8, "program_batch_for keeps 8 bits of its hash");

/* Once a loop is known to spin, it gives way every few turns. */
enum { ATOMIC_SPIN_REPEATS = 1 << 16, TURNS_FOR_A_POLL = 16 };

static Batch* open_batches[BATCH_COUNT];
static const void* spinning_site;

void program_watch(uint64_t start, uint64_t end, int change)
{
  uint64_t first = start / SHADOW_PAGE, pages = start < end ? (end - 1) / SHADOW_PAGE - first + 1 : 0;
  for (uint64_t i = 0; i < MIN(pages, WATCH_TABLE_SIZE); i++)
    program_state.watched[(first + i) % WATCH_TABLE_SIZE] += change;
}

/* The standard lets a rank watch its window for an accumulate, if it calls MPI_Win_sync as it does. */
static bool is_poll(const Batch* batch)
{
  const Exposure* exposure = memory_exposure_in(batch->rank, batch->page, batch->page + SHADOW_PAGE);
  return !batch->writes && exposure && exposure->window->polls;
}

static void end_run(Batch* batch)
{
  if (batch->run_end > batch->run_start)
    bitmap_mark(&batch->bytes, batch->run_start - batch->page, batch->run_end - batch->page);
  batch->run_start = batch->run_end = 0;
}

static void compare(Batch* batch, bool atomic)
{
  end_run(batch);
  CheckedRank* rank = batch->rank;
  uint64_t start = batch->page, end = start + SHADOW_PAGE;
  bool is_kept = (rank->is_concurrent && rank->threads->budget > 0) || memory_exposure_in(rank, start, end) ||
                 memory_is_shared(start, end);
  if (!is_kept && !interval_first(&rank->memory.segments, start, end))
    return;
  Site site = {batch->call, batch->site, rank->rank->id, batch->thread->number};
  Access* access = access_new(ROLE_PROGRAM, batch->writes, site);
  access->done = is_kept ? strand_stamp(batch->strand) : (Stamp){0};
  access->atomic = atomic || is_poll(batch);
  memory_access_page(rank, access, start, &batch->bytes, (Past){.clock = &batch->strand->known});
  access_release(access);
}

void program_commit_batches(void)
{
  int count = program_batch_count;
  program_batch_count = 0;
  for (int i = 0; i < count; i++) {
    compare(open_batches[i], false);
    open_batches[i]->site = NULL;
  }
}

static bool is_followed(void)
{
  return mpi_observer && bench_in_user_code && run_owns_this_thread() && rank_current &&
         checked_current()->reductions == 0 && !(checked_current()->threads && checked_thread()->in_runtime);
}

static void open_batch(Batch* batch, uint64_t page, bool writes, const char* call, const void* site)
{
  *batch = (Batch){.site = site,
                   .page = page,
                   .thread = thread_current(),
                   .rank = checked_current(),
                   .strand = strand_current(),
                   .call = call,
                   .writes = writes};
  batch->stores = program_state.stores;
  batch->repeats = site == spinning_site ? SPIN_REPEATS - TURNS_FOR_A_POLL : 0;
}

static void leave_user_code(void)
{
  checker_enter();
  CheckedRank* rank = checked_current();
  if (!list_is_empty(&rank->written_windows))
    operations_learn_arrived(rank);
}

void program_access_range(const void* address, size_t size, bool writes, const char* call, const void* site)
{
  if (!is_followed())
    return;
  leave_user_code();
  for (uint64_t start = (uintptr_t)address, end = start + size, next; start < end; start = next) {
    uint64_t page = start & -(uint64_t)SHADOW_PAGE;
    next = MIN(end, page + SHADOW_PAGE);
    if (!program_watches(page))
      continue;
    Batch* batch = program_batch_for(site, page);
    if (batch->site != site || batch->page != page || batch->thread != thread_current() || batch->writes != writes) {
      if (batch->site)
        compare(batch, false);
      else
        open_batches[program_batch_count++] = batch;
      open_batch(batch, page, writes, call, site);
    }
    bitmap_mark(&batch->bytes, start - page, next - page);
  }
  checker_leave(true);
}

/* What finds a loop without calls (runtime/timing/spin.h) cannot follow one through the hooks. */
static void give_way(void)
{
  bench_end();
  program_commit();
  bench_settle();
  bench_poll();
  bench_begin();
}

static int marked_bytes(const Bitmap* bitmap)
{
  int count = 0;
  for (int word = 0; word < BITMAP_WORDS; word++)
    count += __builtin_popcountll(bitmap->words[word]);
  return count;
}

/* A loop spins if it reads one word that another may write again and again, and stores nothing. */
static COLD void note_repeats(Batch* batch)
{
  enum { WORD = 8 };
  bool has_stored = batch->stores != program_state.stores;
  uint64_t start = batch->page, end = start + SHADOW_PAGE;
  batch->stores = program_state.stores;
  batch->repeats = 0;
  bool spins =
      !has_stored && is_followed() && marked_bytes(&batch->bytes) <= WORD &&
      (batch->rank->is_concurrent || memory_exposure_in(batch->rank, start, end) || memory_is_shared(start, end));
  spinning_site = spins ? batch->site : NULL;
  if (spins)
    give_way();
}

static void access_elsewhere(uint64_t address, size_t size, bool writes, const void* site)
{
  uint64_t page = address & -(uint64_t)SHADOW_PAGE;
  Batch* batch = program_batch_for(site, page);
  if (UNLIKELY(batch->site != site || batch->page != page || batch->thread != thread_current() ||
               address & (size - 1))) {
    program_access_range((const void*)address, size, writes, writes ? "a store" : "a load", site);
    return;
  }
  end_run(batch);
  batch->run_start = batch->run_end = address + size;
  uint64_t *word = &batch->bytes.words[address % SHADOW_PAGE / 64], bits = (((uint64_t)1 << size) - 1) << address % 64;
  bool is_repeat = !writes && *word & bits;
  *word |= bits;
  if (is_repeat && UNLIKELY(++batch->repeats >= SPIN_REPEATS))
    note_repeats(batch);
}

void program_prepare(void)
{
  program_state.elsewhere = access_elsewhere;
  program_state.running = &thread_running;
}

/* A loop spins if it finds the same value again and again. It may store it in a variable each time. */
static bool is_spinning(Spin* spin, const volatile void* address, size_t size)
{
  uint64_t found = 0;
  memcpy(&found, (const void*)address, size);
  bool is_repeat =
      address == spin->address && found == spin->value && program_state.stores - spin->stores <= 1 &&
      (program_state.stores == spin->stores || program_state.stored_at == spin->stored_at || spin->repeats == 0);
  uint64_t stored_at = program_state.stores == spin->stores ? spin->stored_at : program_state.stored_at;
  uint64_t repeats = is_repeat ? spin->repeats + 1 : 0;
  *spin = (Spin){address, found, repeats, program_state.stores, stored_at};
  return repeats >= ATOMIC_SPIN_REPEATS && repeats % TURNS_FOR_A_POLL == 0;
}

void program_access_atomically(const volatile void* address, size_t size, bool reads, bool writes, const void* site)
{
  uint64_t start = (uintptr_t)address, page = start & -(uint64_t)SHADOW_PAGE;
  if (!program_watches(page) || !is_followed())
    return;
  CheckedRank* rank = checked_current();
  Exposure* shared = memory_shared_exposure_at(start);
  Exposure* home = shared ? shared : memory_exposure_in(rank, start, start + 1);
  Spin* spin = rank->threads ? &checked_thread()->spin : &rank->spin;
  if ((home || rank->is_concurrent) && reads && is_spinning(spin, address, size)) {
    give_way();
    spin->stores = program_state.stores;
  }
  leave_user_code();
  program_commit();
  if (home && reads)
    operations_learn_at(home->window, start);
  else if (reads)
    threads_acquire((const void*)address);
  Batch batch;
  open_batch(&batch, page, writes, writes ? "an atomic store" : "an atomic load", site);
  bitmap_mark(&batch.bytes, start - page, MIN(start - page + size, SHADOW_PAGE));
  compare(&batch, true);
  if (home && writes)
    operations_leave_at(home->window, start);
  else if (writes)
    threads_release((const void*)address);
  checker_leave(true);
}

void program_synchronise(const void* object, bool acquires, bool releases)
{
  if (!is_followed())
    return;
  checker_enter();
  if (acquires)
    threads_acquire(object);
  if (releases)
    threads_release(object);
  checker_leave(true);
}

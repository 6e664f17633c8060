#include "runtime/timing/warming.h"

#include "base/memory.h"
#include "base/option.h"
#include "runtime/memory/footprint.h"
#include "runtime/memory/page_watch.h"
#include "runtime/threads/thread.h"
#include "runtime/timing/site.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

OPTION(warms, .name = "orrery/warm-caches", .type = OPTION_FLAG, .preset = "yes",
       .help = "Fetch a rank's data into this machine's caches before its code is timed, if other ranks have run since "
               "it last did.");

enum {
  CACHE_LINE = 64,
  /* The frames nearest to the call, which any stretch needs. */
  NEAR_STACK = 1 << 10,
  /* Learning a working set would disturb a stretch more than fetching this much in vain costs. */
  SMALL_FOOTPRINT = 256 << 10,
  CHUNK = 32 << 10,
  MOST_CHUNKS = 256,
  MOST_RANGES = 512,
  /* A working set is learnt in the stretches whose number at the site is a power of this. */
  RELEARNING = 16
};

/* In bytes a second: the most that code can use from the nearest caches, and a little more than memory delivers.
 * Fetching what the second allows takes about as long as the stretch. */
static const double use_rate = 64e9, fetch_rate = 16e9;
/* The working set of a shorter stretch is not worth learning. */
static const double shortest_learnt = 2e-6;

typedef struct Extent {
  char* start;
  size_t size;
} Extent;

typedef struct WorkingSet {
  uint64_t stretches;
  uint64_t next_learnt;
  uint32_t fetched_in;   /* the rank's resumption */
  double touched_before; /* by the rank, up to the end of the last stretch here */
  size_t bytes;          /* SIZE_MAX if it is too large to be learnt */
  int count;
  Extent* chunks;
} WorkingSet;

/* A core's share of this machine's caches. */
static size_t cache_bytes;

/* Not on the heap, which the handlers of faults must not touch. */
static struct {
  WorkingSet* set; /* NULL unless the open stretch is watched */
  Extent ranges[MOST_RANGES];
  int range_count;
  Extent chunks[MOST_CHUNKS];
  int chunk_count;
} watched;

void warming_prepare(void)
{
  enum { USUAL_CACHE = 2 << 20 };
  long own = sysconf(_SC_LEVEL2_CACHE_SIZE), shared = sysconf(_SC_LEVEL3_CACHE_SIZE);
  cache_bytes = MAX(MAX(own, 0) + MAX(shared, 0) / sysconf(_SC_NPROCESSORS_ONLN), USUAL_CACHE);
  if (warms.flag)
    footprint_start();
}

/* A prefetch never faults, so memory that is gone or was never touched does no harm. */
static void fetch(const char* start, size_t size)
{
  for (size_t offset = 0; offset < size; offset += CACHE_LINE)
    __builtin_prefetch(start + offset);
}

static void fetch_range(FootprintRange range, UNUSED void* context)
{
  fetch(range.start, range.size);
}

/* The least that a stretch must take to be worth fetching that much. */
static double seconds_for(size_t bytes)
{
  return (double)bytes / (bytes <= SMALL_FOOTPRINT ? use_rate : fetch_rate);
}

static bool is_worth_fetching(size_t bytes, double expected_seconds)
{
  return bytes <= cache_bytes && seconds_for(bytes) <= expected_seconds;
}

/* A site with a few long stretches among many short ones expects too much. So its stretches must pay for what is
 * fetched for them, but for one fetch by each thread. */
static bool can_afford(Site* site, size_t bytes)
{
  if (site->overfetched > thread_id_count() * seconds_for(bytes))
    return false;
  site->overfetched += seconds_for(bytes);
  return true;
}

/* What the rank has touched since may have pushed a working set out of a core's own caches too. */
static bool would_be_cached(const StretchState* state, const WorkingSet* set, size_t footprint)
{
  return footprint <= cache_bytes || state->touched - set->touched_before + (double)set->bytes <= (double)cache_bytes;
}

static WorkingSet* working_set_of(const StretchState* state)
{
  return state->site->threads ? site_thread(state->site)->working_set : NULL;
}

static bool is_due_for_learning(const WorkingSet* set, size_t footprint, double expected_seconds)
{
  return footprint > SMALL_FOOTPRINT && expected_seconds >= shortest_learnt &&
         !is_worth_fetching(footprint, expected_seconds) && (!set || set->stretches >= set->next_learnt);
}

void warming_fetch(StretchState* state, double expected_seconds, const char* stack, size_t in_stack)
{
  if (!warms.flag || state->is_warm)
    return;
  if (expected_seconds * use_rate < FOOTPRINT_PAGE * 4) {
    fetch(stack, state->is_first ? MIN(in_stack, NEAR_STACK) : 0);
    return;
  }
  size_t footprint = footprint_size();
  WorkingSet* set = working_set_of(state);
  bool is_unknown = !set && is_due_for_learning(set, footprint, expected_seconds) && footprint <= cache_bytes;
  if ((is_unknown || is_worth_fetching(footprint, expected_seconds)) && can_afford(state->site, footprint)) {
    footprint_each(fetch_range, NULL);
    state->is_warm = true;
  } else if (set && set->fetched_in != state->resumptions && would_be_cached(state, set, footprint)) {
    for (int i = set->count; i-- > 0;) /* what is needed first comes last, and so stays nearest */
      fetch(set->chunks[i].start, set->chunks[i].size);
    set->fetched_in = state->resumptions;
  }
  bool needs_all = in_stack <= cache_bytes && (double)in_stack <= expected_seconds * use_rate;
  state->is_warm &= needs_all;
  fetch(stack, needs_all ? in_stack : MIN(in_stack, NEAR_STACK));
}

static bool note_touch(char* address, UNUSED const void* instruction)
{
  const Extent* range = watched.ranges;
  while (range < watched.ranges + watched.range_count && (size_t)(address - range->start) >= range->size)
    range++;
  if (range == watched.ranges + watched.range_count)
    return false;
  size_t offset = (size_t)(address - range->start) / CHUNK * CHUNK;
  Extent chunk = {range->start + offset, MIN(range->size - offset, CHUNK)};
  page_watch_release(chunk.start, chunk.size);
  watched.chunks[watched.chunk_count++] = chunk;
  if (watched.chunk_count == MOST_CHUNKS)
    page_watch_end();
  return true;
}

static void release_ranges(void)
{
  for (int i = 0; i < watched.range_count; i++)
    page_watch_release(watched.ranges[i].start, watched.ranges[i].size);
}

static void list_range(FootprintRange range, UNUSED void* context)
{
  if (watched.range_count < MOST_RANGES)
    watched.ranges[watched.range_count++] = (Extent){range.start, range.size};
}

static void protect_ranges(void)
{
  watched.range_count = watched.chunk_count = 0;
  footprint_each(list_range, NULL);
  for (int i = 0; i < watched.range_count; i++)
    page_watch_protect(watched.ranges[i].start, watched.ranges[i].size);
}

void warming_watch(StretchState* state, double expected_seconds)
{
  static const PageWatcher watcher = {note_touch, release_ranges};
  /* A stretch that could go through the caches many times hardly notices that they began cold. */
  bool is_long = expected_seconds * fetch_rate > 4.0 * MOST_CHUNKS * CHUNK;
  if (!warms.flag || state->resumptions < 2 || is_long ||
      !is_due_for_learning(working_set_of(state), footprint_size(), expected_seconds))
    return;
  /* Start-up code and interpreters pass through thousands of sites that they hardly come back to. */
  ThreadSite* own = site_thread(state->site);
  if (own->cold_in != state->resumptions && isfinite(expected_seconds))
    own->cold_seconds += (float)expected_seconds;
  own->cold_in = state->resumptions;
  if (own->cold_seconds < page_watch_mean_cost())
    return;
  WorkingSet** set = &own->working_set;
  if (!*set)
    *set = NEW(WorkingSet);
  (*set)->next_learnt = RELEARNING * ((*set)->stretches + 1);
  watched.set = *set;
  if (!page_watch_begin(&watcher, protect_ranges))
    watched.set = NULL;
}

static void keep_chunks(WorkingSet* set)
{
  bool is_whole = watched.chunk_count < MOST_CHUNKS;
  set->count = is_whole ? watched.chunk_count : 0;
  free(set->chunks);
  set->chunks = memory_copy(watched.chunks, set->count * sizeof(Extent));
  set->bytes = is_whole ? 0 : SIZE_MAX;
  for (int i = 0; i < set->count; i++)
    set->bytes += set->chunks[i].size;
}

void warming_note_stretch(StretchState* state, double seconds)
{
  if (UNLIKELY(watched.set))
    keep_chunks(watched.set);
  watched.set = NULL;
  state->site->overfetched = MAX(state->site->overfetched - seconds, 0);
  if (seconds < SHORT_STRETCH_SECONDS)
    return;
  WorkingSet* set = working_set_of(state);
  state->touched += MIN(seconds * fetch_rate, set ? (double)set->bytes : (double)cache_bytes);
  if (set) {
    set->stretches++;
    set->touched_before = state->touched;
  }
}

/* Where the ranks are when a run cannot go on, or is stopped. Ranks at one place in the code are told together, so
 * that the report fits a screen however many there are. The run is ending, so nothing is freed. */
#include "base/log.h"
#include "base/map.h"
#include "base/units.h"
#include "bindings/diagnosis/calls.h"
#include "runtime/diagnosis/explanation.h"
#include "runtime/diagnosis/python.h"
#include "runtime/diagnosis/source.h"
#include "runtime/memory/address.h"
#include "runtime/run.h"

#include <string.h>

enum { MOST_PLACES = 10, MOST_VARIANTS = 4, CYCLE_ENDS = 4 };

typedef VECTOR(int) Ids;

typedef VECTOR(const Thread*) Threads; /* by rank, and then by number */

/* The threads at one place that make the call with the same arguments. */
typedef struct Variant {
  char* call;
  Threads threads;
} Variant;

typedef struct Report {
  bool explains;
  int places;
  bool lacks_lines;
} Report;

static const char* describe(const Ids* ids)
{
  return describe_ranks(ids->items, ids->count);
}

static int compare_numbers(const void* one, const void* other)
{
  return *(const int*)one - *(const int*)other;
}

/* "ranks 0-3", or "threads 1-7 of ranks 0-3". */
static const char* describe_threads(const Threads* threads)
{
  Ids ids = {0}, numbers = {0};
  Map seen = {0};
  bool has_several = false;
  VECTOR_EACH (const Thread*, thread, threads) {
    if (ids.count == 0 || ids.items[ids.count - 1] != (*thread)->rank->id)
      VECTOR_PUSH(&ids, (*thread)->rank->id);
    if (!map_get(&seen, (*thread)->number, 0)) {
      map_put(&seen, (*thread)->number, 0, &seen);
      VECTOR_PUSH(&numbers, (*thread)->number);
    }
    has_several |= (*thread)->rank->has_threads;
  }
  if (!has_several)
    return describe(&ids);
  qsort(numbers.items, numbers.count, sizeof(int), compare_numbers);
  char* which = text_copy(describe(&numbers) + strlen("rank"));
  return text_format("thread%s of %s", which, describe(&ids));
}

/* NULL outside MPI. */
static const Frame* frame_of(const Thread* thread)
{
  return rank_address(thread->rank, thread->frame, sizeof(Frame));
}

static Explanation explain(const Thread* thread)
{
  Explanation explanation = {.awaited_id = -1};
  thread_explain(thread, &explanation);
  return explanation;
}

/* By the first of its threads that waits for one; else -1. */
static int rank_awaited_by(const Rank* rank)
{
  int id = -1;
  for (const Thread* thread = &rank->main_thread; thread && id < 0 && !rank->ended; thread = thread_next(thread))
    id = explain(thread).awaited_id;
  return id;
}

static void tell_notes(const Report* report, const Thread* thread)
{
  if (!report->explains)
    return;
  Explanation explanation = explain(thread);
  VECTOR_EACH (char*, note, &explanation.notes)
    log_note("    %s", *note);
}

/* Returns 0 if there are too many to tell one by one. */
static size_t find_variants(const Threads* place, Variant variants[MOST_VARIANTS])
{
  size_t count = 0;
  VECTOR_EACH (const Thread*, thread, place) {
    char* call = describe_call(frame_of(*thread));
    size_t index = 0;
    while (index < count && strcmp(variants[index].call, call) != 0)
      index++;
    if (index == MOST_VARIANTS)
      return 0;
    if (index == count)
      variants[count++] = (Variant){.call = call};
    VECTOR_PUSH(&variants[index].threads, *thread);
  }
  return count;
}

static void tell_place(void* value, void* context)
{
  const Threads* place = value;
  Report* report = context;
  if (++report->places > MOST_PLACES)
    return;
  const Thread* first = place->items[0];
  const Frame* frame = frame_of(first);
  if (!frame) {
    const void* site;
    const char* wait = thread_describe_wait(first, &site);
    const char* line = site ? source_line(site) : NULL;
    log_note("  %s: %s%s%s", describe_threads(place), wait, line ? " at " : "", line ? line : "");
    tell_notes(report, first);
    return;
  }
  char* where = describe_place(frame);
  report->lacks_lines |= !*where;
  Variant variants[MOST_VARIANTS];
  size_t count = find_variants(place, variants);
  for (size_t i = 0; i < count; i++) {
    log_note("  %s: %s%s", describe_threads(&variants[i].threads), variants[i].call, where);
    tell_notes(report, variants[i].threads.items[0]);
  }
  if (count == 0) {
    log_note("  %s: %s%s; for instance rank %d: %s", describe_threads(place), frame_name(frame), where, first->rank->id,
             variants[0].call);
    tell_notes(report, first);
  }
}

static void add_to_place(Map* places, const Thread* thread)
{
  const Frame* frame = frame_of(thread);
  const void* site = frame ? frame->site : NULL;
  const void* what = frame ? (const void*)frame->call : thread_describe_wait(thread, &site);
  if (!what)
    return;
  const char* line = frame && thread->number == 0 ? python_line(thread->rank) : NULL;
  uintptr_t where = line ? text_id(line) : (uintptr_t)site;
  Threads* place = map_get(places, (uintptr_t)what, where);
  if (!place)
    map_put(places, (uintptr_t)what, where, place = NEW(Threads));
  VECTOR_PUSH(place, thread);
}

static void tell_places(const Ids* running, bool explains)
{
  Map places = {0};
  VECTOR_EACH (const int, id, running)
    for (const Thread* thread = &rank_with_id(*id)->main_thread; thread; thread = thread_next(thread))
      add_to_place(&places, thread);
  Report report = {.explains = explains};
  map_each(&places, tell_place, &report);
  if (report.places > MOST_PLACES)
    log_note("  the other ranks are at %d more places", report.places - MOST_PLACES);
  if (report.lacks_lines && !python_is_present())
    log_note("  build the program with -g to see the source lines");
}

static void tell_cycle(const int* cycle, int length)
{
  char* text = text_copy("");
  for (int i = 0; i < length; i++) {
    if (i == CYCLE_ENDS && length > 2 * CYCLE_ENDS + 1) {
      text = text_format("%s... -> ", text);
      i = length - CYCLE_ENDS;
    }
    text = text_format("%s%d -> ", text, cycle[i]);
  }
  log_note("  each waits for the next: rank %s%d", text, cycle[0]);
}

/* Follows who waits for whom from one rank, until that ends or comes round. */
static void find_cycle(int start)
{
  int* step_of = NEW_ARRAY(int, rank_count()); /* counted from 1 */
  Ids path = {0};
  int id = start;
  for (; id >= 0 && !step_of[id]; id = rank_awaited_by(rank_with_id(id))) {
    VECTOR_PUSH(&path, id);
    step_of[id] = (int)path.count;
  }
  if (id >= 0)
    tell_cycle(&path.items[step_of[id] - 1], (int)path.count - step_of[id] + 1);
}

static void run_ended(RunEnding ending)
{
  if (ending == RUN_FAILED)
    return;
  Ids running = {0}, deserted = {0};
  for (int id = 0; id < rank_count(); id++) {
    const Process* process = process_with_id(id);
    if (!rank_with_id(id)->ended)
      VECTOR_PUSH(&running, id);
    else if (!process->finalized && (process->initialized || ending == RUN_DEADLOCKED))
      VECTOR_PUSH(&deserted, id);
  }
  if (ending == RUN_DEADLOCKED)
    log_error("deadlock after %s: %zu of %d ranks wait%s for ever", units_format(sim_now, UNIT_SECONDS).text,
              running.count, rank_count(), running.count == 1 ? "s" : "");
  tell_places(&running, ending == RUN_DEADLOCKED);
  if (ending == RUN_DEADLOCKED && running.count > 0)
    find_cycle(running.items[0]);
  if (deserted.count > 0 && running.count > 0)
    log_note("  %s ended without calling MPI_Finalize", describe(&deserted));
  else if (deserted.count > 0)
    log_warning("%s ended without calling MPI_Finalize", describe(&deserted));
}

RUN_OBSERVER(whereabouts, .run_ended = run_ended);

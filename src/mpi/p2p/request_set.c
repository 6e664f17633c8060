#include "mpi/p2p/request_set.h"

#include "base/memory.h"

#include <assert.h>

enum { WORD_BITS = 64 };

RequestSet* request_set_new(int count)
{
  RequestSet* set = NEW(RequestSet);
  *set = (RequestSet){.count = count,
                      .items = NEW_ARRAY(Request*, count),
                      .handles = NEW_ARRAY(intptr_t, count),
                      .complete_bits = NEW_ARRAY(uint64_t, count / WORD_BITS + 1)};
  for (int place = 0; place < count; place++)
    set->handles[place] = REQUEST_SET_UNKNOWN;
  return set;
}

static void free_if_unused(RequestSet* set)
{
  if (set->members > 0 || set->is_held)
    return;
  assert(set->active == 0 && set->complete == 0);
  free(set->items);
  free(set->handles);
  free(set->complete_bits);
  free(set->collected.items);
  free(set);
}

void request_set_release(RequestSet* set)
{
  set->is_held = false;
  set->collected.count = 0;
  free_if_unused(set);
}

/* `change` is 1 or -1. */
static void count_state(RequestSet* set, int place, RequestState state, int change)
{
  if (state == REQUEST_ACTIVE) {
    set->active += change;
  } else if (state == REQUEST_COMPLETE) {
    set->complete += change;
    set->complete_bits[place / WORD_BITS] ^= (uint64_t)1 << place % WORD_BITS;
  }
  assert(set->active >= 0 && set->complete >= 0 && set->active + set->complete <= set->members);
}

void request_set_join(RequestSet* set, int place, Request* request)
{
  assert(!request->set && !set->items[place]);
  request->set = set;
  request->place_in_set = place;
  set->items[place] = request;
  set->members++;
  count_state(set, place, request->state, +1);
}

NOINLINE void request_set_leave(Request* request)
{
  RequestSet* set = request->set;
  int place = request->place_in_set;
  assert(set->items[place] == request);
  count_state(set, place, request->state, -1);
  set->items[place] = NULL;
  set->handles[place] = REQUEST_SET_UNKNOWN;
  set->members--;
  request->set = NULL;
  free_if_unused(set);
}

NOINLINE void request_set_note(const Request* request, RequestState state)
{
  RequestSet* set = request->set;
  count_state(set, request->place_in_set, request->state, -1);
  count_state(set, request->place_in_set, state, +1);
  if (state == REQUEST_COMPLETE && set->next_completion.count > 0)
    latch_count_down(&set->next_completion);
  if (state == REQUEST_INACTIVE && set->is_held)
    VECTOR_PUSH(&set->collected, request->place_in_set);
}

int request_set_next_complete(const RequestSet* set, int place)
{
  while (set->complete > 0 && place < set->count) {
    uint64_t later = set->complete_bits[place / WORD_BITS] >> place % WORD_BITS;
    if (later)
      return place + __builtin_ctzll(later);
    place += WORD_BITS - place % WORD_BITS;
  }
  return set->count;
}

#include "sim/network/fairness.h"

#include "base/pool.h"

#include <assert.h>

typedef struct Member {
  Demand* demand;
  float share;
  uint32_t hop;
} Member;

/* Relative differences below this are not passed on. SimGrid's own solver works to 1e-5. */
static const double tolerance = 1e-7;

/* The channels that may be unfair, each under a level that is at most the lowest one it could change. */
static Agenda reviews;
/* Those that gained or lost members since the last solution, and may need a review. */
static VECTOR(Channel*) disturbed;
static VECTOR(Demand*) changed;

static bool is_overloaded(const Channel* channel)
{
  return channel->load > channel->capacity * (1 + tolerance);
}

/* Less load matters only to the demands that the channel holds back. */
static void note_relief(Channel* channel)
{
  if (channel->held_count > 0 && !channel->review.batch)
    agenda_add(&reviews, &channel->review, channel->level);
}

static void note_pressure(Channel* channel)
{
  if (!is_overloaded(channel)) {
    note_relief(channel);
    return;
  }
  double lowest = channel->capacity / channel->weight;
  if (channel->held_count > 0)
    lowest = MIN(lowest, channel->level);
  if (channel->review.batch && channel->review.batch->key <= lowest)
    return;
  agenda_remove(&channel->review);
  agenda_add(&reviews, &channel->review, lowest);
}

static void note_change(Demand* demand)
{
  if (!demand->changed)
    VECTOR_PUSH(&changed, demand);
  demand->changed = true;
}

static void set_bottleneck(Demand* demand, Channel* channel)
{
  assert(!demand->bottleneck || demand->bottleneck->held_count > 0);
  if (demand->bottleneck)
    demand->bottleneck->held_count--;
  demand->bottleneck = channel;
  if (channel)
    channel->held_count++;
}

Demand* fairness_member(const Channel* channel, uint32_t place)
{
  return channel->members[place].demand;
}

void fairness_close(Channel* channel)
{
  if (channel->members)
    block_give(channel->members, channel->member_room * sizeof(Member));
}

static COLD void make_room(Channel* channel)
{
  uint32_t room = channel->members ? 2 * channel->member_room : 4;
  Member* members = block_take(room * sizeof *members);
  for (uint32_t i = 0; i < channel->member_count; i++)
    members[i] = channel->members[i];
  fairness_close(channel);
  channel->members = members;
  channel->member_room = room;
}

static void disturb(Channel* channel)
{
  if (!channel->disturbed)
    VECTOR_PUSH(&disturbed, channel);
  channel->disturbed = true;
}

void fairness_add(Demand* demand)
{
  assert(demand->weight > 0 && demand->ceiling > 0);
  demand->level = demand->ceiling;
  demand->bottleneck = NULL;
  demand->changed = false;
  note_change(demand);

  double rate = demand->weight * demand->level;
  for (uint32_t i = 0; i < demand->hop_count; i++) {
    Hop* hop = &demand->hops[i];
    Channel* channel = hop->channel;
    if (channel->member_count == channel->member_room)
      make_room(channel);
    hop->place = channel->member_count++;
    channel->members[hop->place] = (Member){demand, hop->share, i};
    channel->load += hop->share * rate;
    channel->weight += hop->share * demand->weight;
    if (channel->held_count > 0 || is_overloaded(channel))
      disturb(channel);
  }
}

void fairness_reweigh(Demand* demand, double weight)
{
  double change = weight - demand->weight;
  demand->weight = weight;
  for (const Hop* hop = demand->hops; hop < demand->hops + demand->hop_count; hop++) {
    Channel* channel = hop->channel;
    channel->load += hop->share * change * demand->level;
    channel->weight += hop->share * change;
    if (channel->held_count > 0 || is_overloaded(channel))
      disturb(channel);
  }
}

void fairness_remove(Demand* demand)
{
  assert(!demand->changed);
  set_bottleneck(demand, NULL);
  double rate = demand->weight * demand->level;
  for (const Hop* hop = demand->hops; hop < demand->hops + demand->hop_count; hop++) {
    Channel* channel = hop->channel;
    assert(hop->place < channel->member_count && channel->members[hop->place].demand == demand);
    if (--channel->member_count == 0) {
      channel->load = channel->weight = 0;
      continue;
    }
    if (hop->place < channel->member_count) {
      Member moved = channel->members[hop->place] = channel->members[channel->member_count];
      moved.demand->hops[moved.hop].place = hop->place;
    }
    channel->load -= hop->share * rate;
    channel->weight -= hop->share * demand->weight;
    if (channel->held_count > 0)
      disturb(channel);
  }
}

/* The level at which the channel is full if the demands that it holds could rise, or INFINITY. Each pass settles the
 * members that stay below the last estimate, and shares the rest of the capacity among the others. */
static double full_level(const Channel* channel)
{
  double level = channel->capacity / channel->weight * (1 - tolerance);
  for (;;) {
    double spare = channel->capacity;
    double weight = 0;
    double lowest_reach = INFINITY;
    for (const Member* member = channel->members; member < channel->members + channel->member_count; member++) {
      const Demand* demand = member->demand;
      double reach = demand->bottleneck == channel ? demand->ceiling : demand->level;
      if (reach < level) {
        spare -= member->share * demand->weight * reach;
      } else {
        weight += member->share * demand->weight;
        lowest_reach = MIN(lowest_reach, reach);
      }
    }
    if (weight == 0)
      return INFINITY;
    level = MAX(level, spare / weight);
    if (level <= lowest_reach)
      return level;
  }
}

static void set_level(Demand* demand, double level, const Channel* cause)
{
  double change = (level - demand->level) * demand->weight;
  demand->level = level;
  note_change(demand);
  for (const Hop* hop = demand->hops; hop < demand->hops + demand->hop_count; hop++) {
    hop->channel->load += hop->share * change;
    if (hop->channel == cause)
      continue;
    if (change > 0)
      note_pressure(hop->channel);
    else
      note_relief(hop->channel);
  }
}

static void impose(Channel* channel, double level)
{
  channel->level = level;
  for (const Member* member = channel->members; member < channel->members + channel->member_count; member++) {
    Demand* demand = member->demand;
    if (demand->bottleneck != channel && demand->level <= level * (1 + tolerance))
      continue;
    set_bottleneck(demand, level < demand->ceiling ? channel : NULL);
    if (demand->level != MIN(level, demand->ceiling))
      set_level(demand, MIN(level, demand->ceiling), channel);
  }
}

static void review(Channel* channel)
{
  bool holds = channel->held_count > 0;
  if (!holds && !is_overloaded(channel))
    return;
  double level = full_level(channel);
  if (holds && fabs(level - channel->level) <= channel->level * tolerance)
    level = channel->level;

  /* Lowering can wait for its turn, by when lower channels may have made it needless. Raising cannot: they must see
   * how far these demands would go. */
  bool raises = holds && level > channel->level;
  if (!raises && level > agenda_first_key(&reviews) * (1 + tolerance))
    agenda_add(&reviews, &channel->review, level);
  else
    impose(channel, level);
}

/* What the next reviews will read, one step of channel, members and demands at a time. */
static void fetch_ahead(const Channel* next)
{
  const Channel* second = next ? LIST_ITEM(next->review.link.next, Channel, review.link) : NULL;
  if (!second)
    return;
  __builtin_prefetch(LIST_ITEM(second->review.link.next, Channel, review.link));
  __builtin_prefetch(second->review.link.next);
  __builtin_prefetch(second->members);
  for (uint32_t i = 0; i < MIN(next->member_count, 2); i++)
    __builtin_prefetch(next->members[i].demand);
}

/* Whether the demand overloads no channel, and is at its ceiling or held by a full one. Loads are running sums, so this
 * allows for far more than the tolerance. */
UNUSED static bool is_fair(const Demand* demand)
{
  const double slack = 1e-3;
  for (const Hop* hop = demand->hops; hop < demand->hops + demand->hop_count; hop++)
    if (hop->channel->load > hop->channel->capacity * (1 + slack))
      return false;
  const Channel* bottleneck = demand->bottleneck;
  if (!bottleneck)
    return demand->level == demand->ceiling;
  return demand->level > 0 && demand->level <= demand->ceiling &&
         bottleneck->load >= bottleneck->capacity * (1 - slack);
}

void fairness_solve(void (*report)(Demand* demand))
{
  enum { FETCHED_AHEAD = 8 };
  VECTOR_EACH (Channel*, channel, &disturbed) {
    if (channel + FETCHED_AHEAD < disturbed.items + disturbed.count)
      __builtin_prefetch(channel[FETCHED_AHEAD]);
    (*channel)->disturbed = false;
    note_pressure(*channel);
  }
  disturbed.count = 0;
  for (AgendaEntry* entry; (entry = agenda_pop(&reviews, INFINITY));) {
    fetch_ahead(LIST_ITEM(entry->link.next, Channel, review.link));
    review(CONTAINER_OF(entry, Channel, review));
  }
  VECTOR_EACH (Demand*, demand, &changed) {
    if (demand + FETCHED_AHEAD < changed.items + changed.count)
      __builtin_prefetch(demand[FETCHED_AHEAD]);
    (*demand)->changed = false;
    assert(is_fair(*demand));
    report(*demand);
  }
  changed.count = 0;
}

#include "check/order/clock.h"

#include "base/pool.h"

#include <assert.h>
#include <string.h>

enum { LEAF_BITS = 5, LEAF_TIMES = 1 << LEAF_BITS, BRANCH_BITS = 4, BRANCHES = 1 << BRANCH_BITS };

/* A node with one reference may be changed in place. NULL stands for zeroes. */
typedef struct ClockNode {
  uint32_t references;
  uint32_t height;  /* 0 for a leaf */
  uint64_t version; /* unique in the run, and new after each change */
  uint64_t covered; /* the version of a node that was found to be nowhere later than this one */
  union {
    uint32_t times[LEAF_TIMES];
    struct ClockNode* children[BRANCHES];
  };
} ClockNode;

static Pool nodes = POOL_OF(ClockNode);
static uint64_t versions;

static ClockNode* retain(ClockNode* node)
{
  if (node)
    node->references++;
  return node;
}

static ClockNode* node_new(uint32_t height)
{
  ClockNode* node = pool_take(&nodes);
  *node = (ClockNode){.references = 1, .height = height, .version = ++versions};
  return node;
}

static unsigned branch_of(uint32_t strand, uint32_t height)
{
  return strand >> (LEAF_BITS + BRANCH_BITS * (height - 1)) & (BRANCHES - 1);
}

static bool has_room(const ClockNode* node, uint32_t strand)
{
  return (uint64_t)strand >> (LEAF_BITS + BRANCH_BITS * node->height) == 0;
}

/* NOLINTBEGIN(misc-no-recursion): a tree is a few levels high */
static void release(ClockNode* node)
{
  if (!node || --node->references > 0)
    return;
  for (int i = 0; node->height > 0 && i < BRANCHES; i++)
    release(node->children[i]);
  pool_give(&nodes, node);
}

/* The functions below use up the reference to the node that they get first, and return one. */

static ClockNode* writable(ClockNode* node)
{
  if (node->references > 1) {
    node->references--;
    ClockNode* copy = pool_take(&nodes);
    *copy = *node;
    copy->references = 1;
    copy->covered = node->version;
    for (int i = 0; copy->height > 0 && i < BRANCHES; i++)
      retain(copy->children[i]);
    node = copy;
  }
  node->version = ++versions;
  return node;
}

static ClockNode* lifted(ClockNode* node)
{
  ClockNode* parent = node_new(node->height + 1);
  parent->children[0] = node;
  return parent;
}

static ClockNode* replaced(ClockNode* node, ClockNode* other)
{
  retain(other);
  release(node);
  return other;
}

static void raise_times(uint32_t* restrict times, const uint32_t* restrict others)
{
  for (int i = 0; i < LEAF_TIMES; i++)
    times[i] = MAX(times[i], others[i]);
}

static ClockNode* joined_leaves(ClockNode* node, ClockNode* other)
{
  uint32_t ahead = 0, behind = 0;
  for (int i = 0; i < LEAF_TIMES; i++) {
    ahead |= node->times[i] > other->times[i];
    behind |= node->times[i] < other->times[i];
  }
  if (!ahead) {
    other->covered = node->version;
    return replaced(node, other);
  }
  if (behind) {
    node = writable(node);
    raise_times(node->times, other->times);
  }
  node->covered = other->version;
  return node;
}

/* Both have one height. What `covered` remembers makes a barrier cheap: all ranks bring the same tree, and take the
 * same result. */
static ClockNode* joined(ClockNode* node, ClockNode* other)
{
  if (!other || node == other || (node && node->covered == other->version))
    return node;
  if (!node || other->covered == node->version)
    return replaced(node, other);
  if (node->height == 0)
    return joined_leaves(node, other);
  uint64_t version = node->version;
  bool is_other = true;
  unsigned differing = 0;
  for (int i = 0; i < BRANCHES; i++)
    differing |= (unsigned)(node->children[i] != other->children[i]) << i;
  for (; differing; differing &= differing - 1) {
    int i = __builtin_ctz(differing);
    ClockNode* child = joined(retain(node->children[i]), other->children[i]);
    if (child != node->children[i]) {
      node = writable(node);
      release(node->children[i]);
      node->children[i] = child;
    } else {
      release(child);
    }
    is_other &= node->children[i] == other->children[i];
  }
  if (is_other) {
    other->covered = version;
    return replaced(node, other);
  }
  node->covered = other->version;
  return node;
}

static ClockNode* raised(ClockNode* node, uint32_t height, Stamp stamp)
{
  node = node ? writable(node) : node_new(height);
  if (height == 0) {
    node->times[stamp.strand % LEAF_TIMES] = stamp.time;
  } else {
    ClockNode** child = &node->children[branch_of(stamp.strand, height)];
    *child = raised(*child, height - 1, stamp);
  }
  return node;
}
/* NOLINTEND(misc-no-recursion) */

uint32_t clock_time_of(const Clock* clock, uint32_t strand)
{
  const ClockNode* node = clock->tree;
  if (node && !has_room(node, strand))
    return 0;
  while (node && node->height > 0)
    node = node->children[branch_of(strand, node->height)];
  return node ? node->times[strand % LEAF_TIMES] : 0;
}

Clock clock_copy(const Clock* clock)
{
  assert(clock->latest.time != UINT32_MAX);
  return (Clock){retain(clock->tree), clock->latest};
}

void clock_drop_tree(Clock* clock)
{
  release(clock->tree);
  clock->tree = NULL;
}

void clock_add(Clock* into, Stamp stamp)
{
  if (stamp.time == 0 || clock_knows(into, stamp))
    return;
  if (into->latest.time == 0 || into->latest.strand == stamp.strand) {
    into->latest = stamp;
    return;
  }
  ClockNode* tree = into->tree ? into->tree : node_new(0);
  while (!has_room(tree, stamp.strand))
    tree = lifted(tree);
  into->tree = raised(tree, tree->height, stamp);
}

void clock_join(Clock* into, const Clock* other)
{
  assert(other->latest.time != UINT32_MAX);
  if (other->tree && other->tree != into->tree) {
    ClockNode* tree = retain(other->tree);
    while (into->tree && into->tree->height < tree->height)
      into->tree = lifted(into->tree);
    while (into->tree && into->tree->height > tree->height)
      tree = lifted(tree);
    into->tree = joined(into->tree, tree);
    release(tree);
  }
  clock_add(into, other->latest);
}

uint32_t strand_number_new(void)
{
  static uint32_t count;
  return count++;
}

Strand strand_new(void)
{
  return (Strand){.known.latest = {strand_number_new(), UINT32_MAX}, .time = 1};
}

/* Borrows the strand's tree. */
static Clock publish(Strand* strand)
{
  strand->time += strand->stamped;
  strand->stamped = false;
  return (Clock){strand->known.tree, {strand->known.latest.strand, strand->time - 1}};
}

Clock strand_release(Strand* strand)
{
  Clock clock = publish(strand);
  retain(clock.tree);
  return clock;
}

void strand_release_into(Strand* strand, Clock* into)
{
  Clock clock = publish(strand);
  clock_join(into, &clock);
}

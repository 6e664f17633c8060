#include "sim/network/node.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/pool.h"
#include "sim/platform/host.h"
#include "sim/platform/setting.h"

OPTION(local_time, .name = "node/local-time", .type = OPTION_PIECEWISE, .preset = "",
       .help = "The time of a lone transfer within a host, as pieces SIZE:SECONDS:SECONDS_PER_BYTE. It takes the place "
               "of the loopback link and the network's factors." SETTING_HELP);
OPTION(socket_time, .name = "node/socket-time", .type = OPTION_PIECEWISE, .preset = "",
       .help = "Takes the place of node/local-time between ranks of one socket." SETTING_HELP);
OPTION(numa_time, .name = "node/numa-time", .type = OPTION_PIECEWISE, .preset = "",
       .help = "Takes the place of node/socket-time between ranks of one NUMA domain." SETTING_HELP);
OPTION(cache_group_time, .name = "node/cache-group-time", .type = OPTION_PIECEWISE, .preset = "",
       .help = "Takes the place of node/numa-time between ranks that share a last cache." SETTING_HELP);
OPTION(remote_time, .name = "node/remote-time", .type = OPTION_PIECEWISE, .preset = "",
       .help = "The least time of a transfer to another host, however fast the links are, as pieces "
               "SIZE:SECONDS:SECONDS_PER_BYTE." SETTING_HELP);
OPTION(memory_bandwidth, .name = "node/memory-bandwidth", .type = OPTION_REAL, .unit = UNIT_BYTES_PER_SECOND,
       .preset = "0", .help = "What the transfers within a host get together; 0 means no limit." SETTING_HELP);
OPTION(cached_size, .name = "node/cached-size", .type = OPTION_REAL, .unit = UNIT_BYTES, .preset = "0",
       .help = "A point-to-point message whose sender waits, and of at most this size with its envelope, goes from "
               "cache to cache and takes no memory bandwidth." SETTING_HELP);
OPTION(cache_bandwidth, .name = "node/cache-bandwidth", .type = OPTION_REAL, .unit = UNIT_BYTES_PER_SECOND,
       .preset = "0",
       .help = "What the transfers within a host get together while their calls' buffers are in the caches. Unless it "
               "is 0, that holds for all transfers, which fall to node/memory-bandwidth between node/cached-size and "
               "twice that." SETTING_HELP);
OPTION(buffer_bandwidth, .name = "node/buffer-bandwidth", .type = OPTION_REAL, .unit = UNIT_BYTES_PER_SECOND,
       .preset = "0",
       .help = "The most that those transfers within a host get together which are copied twice: messages whose sender "
               "does not wait, and collectives in shared memory. 0 means no limit." SETTING_HELP);
OPTION(shared_time, .name = "node/shared-time", .type = OPTION_PIECEWISE, .preset = "",
       .help = "Takes the place of node/local-time in the collectives that work in shared memory." SETTING_HELP);
OPTION(message_rate, .name = "node/message-rate", .type = OPTION_REAL, .preset = "0",
       .help = "How many transfers to other hosts a host can start in a second; 0 means no limit." SETTING_HELP);

typedef struct Node {
  bool known;
  Piecewise local_times[LEVEL_COUNT];
  Piecewise remote_time;
  double memory_bandwidth;
  double cache_bandwidth;
  double buffer_bandwidth;
  Piecewise shared_time;
  double cached_size;
  double message_rate;
  SimShare memory;
  double card_free_at;
} Node;

/* A transfer, which has arrived when all of its parts have ended. */
typedef struct NodeTransfer {
  SimTransfer asked;
  LinkCrossing cross;
  SimCallback arrived;
  void* data;
  int parts;
} NodeTransfer;

bool nodes_are_modelled;

static const Option* const local_times[LEVEL_COUNT] = {&local_time, &socket_time, &numa_time, &cache_group_time};
static Node* nodes;
static Pool transfers = POOL_OF(NodeTransfer);

void nodes_prepare(void)
{
  nodes_are_modelled = setting_is_given(&remote_time) || setting_is_given(&memory_bandwidth) ||
                       setting_is_given(&message_rate) || setting_is_given(&cache_bandwidth) ||
                       setting_is_given(&buffer_bandwidth) || setting_is_given(&shared_time);
  for (HostLevel level = LEVEL_HOST; level < LEVEL_COUNT; level++)
    nodes_are_modelled |= setting_is_given(local_times[level]);
  if (nodes_are_modelled)
    nodes = NEW_ARRAY(Node, sim_host_count());
}

static COLD void read_settings(Node* node, const SimHost* host)
{
  *node = (Node){.known = true,
                 .remote_time = setting_of(&remote_time, host)->piecewise,
                 .memory_bandwidth = setting_of(&memory_bandwidth, host)->real,
                 .cache_bandwidth = setting_of(&cache_bandwidth, host)->real,
                 .buffer_bandwidth = setting_of(&buffer_bandwidth, host)->real,
                 .shared_time = setting_of(&shared_time, host)->piecewise,
                 .cached_size = setting_of(&cached_size, host)->real,
                 .message_rate = setting_of(&message_rate, host)->real,
                 .memory.servers = 1};
  for (HostLevel level = LEVEL_HOST; level < LEVEL_COUNT; level++) {
    Piecewise curve = setting_of(local_times[level], host)->piecewise;
    if (curve.count > 0 && !domain_level_is_given(host, level))
      log_fatal("%s is set on %s, but not %s", local_times[level]->name, host->name, domain_setting(level));
    node->local_times[level] = curve.count > 0 || level == LEVEL_HOST ? curve : node->local_times[level - 1];
  }
}

static Node* node_of(const SimHost* host)
{
  Node* node = &nodes[host->index];
  if (UNLIKELY(!node->known))
    read_settings(node, host);
  return node;
}

bool node_has_local_time(const SimHost* host)
{
  return node_of(host)->local_times[LEVEL_HOST].count > 0;
}

static const Piece* piece_of(const Piecewise* curve, double bytes)
{
  const Piece* piece = piecewise_find(curve, bytes);
  return piece || curve->count == 0 ? piece : curve->pieces;
}

/* NULL if the host has no such curve. */
static const Piece* regime_of(const SimHost* from, const SimHost* to, HostLevel shared, double bytes)
{
  const Node* node = node_of(from);
  return piece_of(from == to ? &node->local_times[shared] : &node->remote_time, bytes);
}

static void end_part(void* data)
{
  NodeTransfer* transfer = data;
  if (--transfer->parts > 0)
    return;
  transfer->arrived(transfer->data);
  pool_give(&transfers, transfer);
}

static void travel(void* data)
{
  NodeTransfer* transfer = data;
  const SimTransfer* asked = &transfer->asked;
  const Piece* regime = asked->shares_memory ? piece_of(&node_of(asked->from)->shared_time, asked->bytes) : NULL;
  if (regime || (regime = regime_of(asked->from, asked->to, asked->shared, asked->bytes))) {
    transfer->parts++;
    sim_after(regime->a + regime->b * asked->bytes - asked->head_start, end_part, transfer);
  }
  if (!regime || asked->from != asked->to) {
    transfer->parts++;
    transfer->cross(asked, end_part, transfer);
  }
}

/* Reserves the next moment at which the host's network card can start a transfer, and returns the time until then. */
static double wait_for_card(Node* node)
{
  double turn = MAX(sim_now, node->card_free_at);
  node->card_free_at = turn + 1 / node->message_rate;
  return turn - sim_now;
}

static double inverse(double bandwidth)
{
  return bandwidth > 0 ? 1 / bandwidth : 0;
}

/* For how long each byte of a transfer within the host keeps its memory busy. */
static double seconds_per_byte(const Node* node, const SimTransfer* asked)
{
  double missed = !(asked->cacheable && asked->bytes <= node->cached_size);
  if (node->cache_bandwidth > 0 && node->cached_size > 0)
    missed = MIN(MAX(MAX(asked->footprint, asked->bytes) / node->cached_size - 1, 0), 1);
  double seconds = missed * inverse(node->memory_bandwidth) + (1 - missed) * inverse(node->cache_bandwidth);
  return asked->is_buffered || asked->shares_memory ? MAX(seconds, inverse(node->buffer_bandwidth)) : seconds;
}

NOINLINE void node_transfer(const SimTransfer* asked, LinkCrossing cross, SimCallback arrived, void* data)
{
  Node* node = node_of(asked->from);
  bool local = asked->from == asked->to;
  NodeTransfer* transfer = pool_take(&transfers);
  *transfer = (NodeTransfer){*asked, cross, arrived, data, 0};
  double work = local ? asked->bytes * seconds_per_byte(node, asked) : 0;
  if (work > 0) {
    transfer->parts++;
    sim_share_submit(&node->memory, MAX(work - asked->head_start, 0), end_part, transfer);
  }
  double wait = !local && node->message_rate > 0 ? wait_for_card(node) : 0;
  if (wait > 0)
    sim_after(wait, travel, transfer);
  else
    travel(transfer);
}

double node_latency(const SimHost* from, const SimHost* to, HostLevel shared, double bytes, double on_links)
{
  const Piece* regime = regime_of(from, to, shared, bytes);
  if (!regime)
    return on_links;
  return from == to ? regime->a : MAX(regime->a, on_links);
}

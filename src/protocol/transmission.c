#include "protocol/transmission.h"

#include "base/map.h"
#include "base/option.h"
#include "protocol/endpoint.h"
#include "protocol/flow_control.h"
#include "protocol/rendezvous.h"

#include <assert.h>

OPTION(detached_threshold, .name = "smpi/send-is-detached-thresh", .type = OPTION_INTEGER, .unit = UNIT_BYTES,
       .preset = "65536", .help = "A sender does not wait for a message smaller than this. The preset is SMPI's.");
OPTION(eager_threshold, .name = "smpi/async-small-thresh", .type = OPTION_INTEGER, .unit = UNIT_BYTES, .preset = "0",
       .help = "A message smaller than this, whose sender does not wait, leaves before its receive is posted. "
               "The preset is SMPI's.");

static Map last_in_flight; /* of the users' eager messages, by sender and receiver */

bool transmission_detaches(int64_t size)
{
  return size < detached_threshold.integer;
}

static bool has_eager_size(const Transmission* transmission)
{
  return transmission->size < eager_threshold.integer;
}

static void arrive(void* data)
{
  Transmission* transmission = data;
  assert(transmission->departed && !transmission->arrived);
  transmission->arrived = true;
  if (transmission->matched)
    transmission->type->deliver(transmission);
}

/* An eager message does not arrive before the one that its sender sent to the same rank before it, as on a real
 * connection, though a smaller transfer would. */
static void arrive_in_order(void* data)
{
  Transmission* first = data;
  first->transferred = true;
  for (Transmission* next; first && first->transferred && !first->follows; first = next) {
    if ((next = first->follower))
      next->follows = false;
    else
      map_remove(&last_in_flight, (uintptr_t)first->from, (uintptr_t)first->to);
    arrive(first);
  }
}

static NOINLINE void line_up(Transmission* transmission)
{
  if (UNLIKELY(map_count(&last_in_flight) == 0))
    map_put(&last_in_flight, 0, 0, NULL); /* an empty map would free its table after each message */
  Transmission* last = map_remove(&last_in_flight, (uintptr_t)transmission->from, (uintptr_t)transmission->to);
  map_put(&last_in_flight, (uintptr_t)transmission->from, (uintptr_t)transmission->to, transmission);
  transmission->transferred = false;
  transmission->follower = NULL;
  if ((transmission->follows = last != NULL))
    last->follower = transmission;
}

static void depart(Transmission* transmission, double head_start, bool needs_handshake)
{
  assert(!transmission->departed && !transmission->throttled);
  bool of_user = transmission->traits & TRANSMISSION_OF_USER, ordered = of_user && has_eager_size(transmission);
  if (ordered)
    line_up(transmission);
  transmission->departed = true;
  WireMessage message = {transmission->from,
                         transmission->to,
                         transmission->size,
                         of_user && !transmission->detached,
                         head_start,
                         .footprint = transmission->footprint,
                         .is_buffered = transmission->detached,
                         .shares_memory = transmission->traits & TRANSMISSION_SHARED};
  if (UNLIKELY(needs_handshake))
    rendezvous_send(&message, ordered ? arrive_in_order : arrive, transmission);
  else
    wire_send_message(&message, ordered ? arrive_in_order : arrive, transmission);
}

void transmission_prefetch(int id)
{
  __builtin_prefetch(&endpoint_statuses[id]);
}

void transmission_begin(Transmission* transmission, const TransmissionType* type, Rank* from, Rank* to, int64_t size,
                        unsigned traits)
{
  bool detaches = transmission_detaches(size) && !(traits & TRANSMISSION_SYNCHRONOUS);
  bool throttled = detaches && !(traits & TRANSMISSION_BUFFERED) && !flow_control_has_room(to, size);
  *transmission = (Transmission){
      from,        to, size, .detached = detaches && !throttled, .traits = (uint8_t)traits, .throttled = throttled,
      .type = type};
}

void transmission_send_unmatched(Transmission* transmission)
{
  transmission->sent_at = sim_now;
  transmission->sent_unmatched = true;
  if (UNLIKELY(transmission->throttled)) {
    flow_control_throttle(transmission);
  } else if (transmission->detached) {
    flow_control_admit(transmission);
    if (has_eager_size(transmission))
      depart(transmission, 0, false);
  }
}

void transmission_release(Transmission* transmission)
{
  assert(transmission->throttled && !transmission->matched);
  transmission->throttled = false;
  transmission->detached = true;
  if (has_eager_size(transmission))
    depart(transmission, 0, false);
  transmission->type->detach(transmission);
}

static COLD void match_throttled(Transmission* transmission, double head_start)
{
  if (transmission->sent_unmatched)
    flow_control_withdraw(transmission);
  transmission->throttled = false;
  transmission->detached = true;
  depart(transmission, head_start, false);
  transmission->type->detach(transmission);
}

/* The receiver of a large message answers its envelope, while the data of a small one is acknowledged. */
static COLD void plan_acknowledgement(Transmission* transmission)
{
  double sent_at = transmission->sent_unmatched ? transmission->sent_at : sim_now;
  double answered_at = MAX(sim_now, sent_at + wire_latency(transmission->from, transmission->to));
  transmission->acknowledged_at = answered_at + wire_latency(transmission->to, transmission->from);
}

void transmission_match(Transmission* transmission, double head_start, bool receive_blocks)
{
  assert(!transmission->matched && head_start >= 0);
  transmission->matched = true;
  if (transmission->unexpected)
    flow_control_match(transmission);
  if (UNLIKELY(transmission->traits & TRANSMISSION_SYNCHRONOUS))
    plan_acknowledgement(transmission);

  bool both_block = receive_blocks && transmission->traits & TRANSMISSION_BLOCKING;
  if (transmission->arrived)
    transmission->type->deliver(transmission);
  else if (UNLIKELY(transmission->throttled))
    match_throttled(transmission, head_start);
  else if (!transmission->departed)
    depart(transmission, head_start, !both_block && !transmission_detaches(transmission->size));
}

void transmission_cancel(Transmission* transmission)
{
  assert(!transmission->detached && !transmission->matched);
  if (transmission->throttled)
    flow_control_withdraw(transmission);
}

bool transmission_acknowledge(Transmission* transmission, SimCallback acknowledged)
{
  assert(transmission->matched && transmission->arrived);
  if (transmission->unexpected)
    flow_control_deliver(transmission);
  if (LIKELY(!(transmission->traits & TRANSMISSION_SYNCHRONOUS)))
    return false;
  if (transmission_detaches(transmission->size))
    wire_acknowledge(transmission->to, transmission->from, acknowledged, transmission);
  else if (transmission->acknowledged_at > sim_now)
    sim_at(transmission->acknowledged_at, acknowledged, transmission);
  else
    return false;
  return true;
}

#include "protocol/wire.h"

#include "base/map.h"
#include "base/memory.h"
#include "sim/network/transfer.h"

/* The header of a storage request only chooses its latency factor. */
enum { ENVELOPE_BYTES = 16, STORAGE_HEADER_BYTES = 64 };

static HostLevel shared_level(const Rank* from, const Rank* to)
{
  return UNLIKELY(hosts_have_domains) && from->host == to->host
             ? domain_shared_level(from->host, from->cores.first, to->cores.first)
             : LEVEL_HOST;
}

void wire_send_message(const WireMessage* message, SimCallback arrived, void* data)
{
  sim_transfer(&(SimTransfer){message->from->host, message->to->host, (double)(message->size + ENVELOPE_BYTES),
                              message->cacheable, message->head_start, shared_level(message->from, message->to),
                              .receiver = message->to->id, .footprint = message->footprint,
                              .is_buffered = message->is_buffered, .shares_memory = message->shares_memory,
                              .to_itself = message->from == message->to},
               arrived, data);
}

void wire_send(Rank* from, Rank* to, int64_t size, SimCallback arrived, void* data)
{
  wire_send_message(&(WireMessage){from, to, .size = size}, arrived, data);
}

NOINLINE double wire_latency(const Rank* from, const Rank* to)
{
  if (UNLIKELY(from == to) && sim_lacks_loopback(from->host))
    return 0;
  return sim_latency(from->host, to->host, shared_level(from, to), ENVELOPE_BYTES);
}

NOINLINE double wire_envelope_arrival(const Rank* from, const Rank* to, double sent_at)
{
  static Map latest_arrivals; /* by sender and receiver */
  double arrival = sent_at + wire_latency(from, to);
  if (LIKELY(!sim_latencies_vary()))
    return arrival;
  double* latest = map_get(&latest_arrivals, from->id, to->id);
  if (!latest)
    map_put(&latest_arrivals, from->id, to->id, latest = NEW(double));
  return *latest = MAX(*latest, arrival);
}

void wire_acknowledge(const Rank* from, const Rank* to, SimCallback arrived, void* data)
{
  sim_after(wire_latency(from, to), arrived, data);
}

void wire_stream(SimHost* from, SimHost* to, double bytes, SimCallback arrived, void* data)
{
  sim_transfer(&(SimTransfer){from, to, .bytes = bytes}, arrived, data);
}

void wire_send_header(SimHost* from, SimHost* to, SimCallback arrived, void* data)
{
  sim_after(from && to ? sim_latency(from, to, LEVEL_HOST, STORAGE_HEADER_BYTES) : 0, arrived, data);
}

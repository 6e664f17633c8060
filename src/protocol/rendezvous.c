#include "protocol/rendezvous.h"

#include "base/pool.h"
#include "protocol/progress.h"

typedef struct Handshake {
  WireMessage message;
  SimCallback arrived;
  void* data;
} Handshake;

static Pool handshakes = POOL_OF(Handshake);

static void send_data(void* data)
{
  Handshake* handshake = data;
  wire_send_message(&handshake->message, handshake->arrived, handshake->data);
  pool_give(&handshakes, handshake);
}

static void await_sender(void* handshake)
{
  progress_step(((Handshake*)handshake)->message.from, send_data, handshake);
}

static void await_receiver(void* handshake)
{
  progress_step(((Handshake*)handshake)->message.to, await_sender, handshake);
}

NOINLINE void rendezvous_send(const WireMessage* message, SimCallback arrived, void* data)
{
  if (!progress_needs_calls(message->from) && !progress_needs_calls(message->to)) {
    wire_send_message(message, arrived, data);
    return;
  }
  double latency = wire_latency(message->from, message->to);
  Handshake* handshake = pool_take(&handshakes);
  *handshake = (Handshake){*message, arrived, data};
  handshake->message.head_start = MAX(latency, message->head_start);
  sim_after(latency - message->head_start, await_receiver, handshake);
}

/* The protocol of one two-sided message, from its send to its delivery. It knows ranks and a size; the user of this
 * module has the data, and does the matching.
 *
 * The sender of a small message is detached: it leaves a copy of the data and goes on. Any other waits for the
 * delivery. The data leaves when the message is matched, or at once if it is detached and small enough to be eager. A
 * receiver has room for only so many unexpected copies; beyond that a sender is throttled, and detached later
 * (flow_control.h).
 */
#pragma once

#include "runtime/rank.h"

#include <stdint.h>

typedef struct Transmission Transmission;

typedef struct TransmissionType {
  /* A sender that was throttled may go on now: copy its data, and tell it. */
  void (*detach)(Transmission* transmission);
  /* It is matched, and its data has arrived. Ends with transmission_acknowledge. */
  void (*deliver)(Transmission* transmission);
} TransmissionType;

enum {
  TRANSMISSION_OF_USER = 1, /* not part of a collective: eager ones keep their order, and large ones may be cached */
  TRANSMISSION_SYNCHRONOUS = 2, /* the sender waits until it knows of the match */
  TRANSMISSION_BUFFERED = 4,    /* the sender must not wait, so it is never throttled */
  TRANSMISSION_BLOCKING = 8,    /* the sender stays in its call until it is done */
  TRANSMISSION_SHARED = 16      /* a step of a collective through shared memory */
};

/* Its user may read the members up to `detached`. */
struct Transmission {
  Rank* from;
  Rank* to;
  int64_t size;
  double sent_at;  /* of a message that was not matched at once */
  float footprint; /* see WireMessage; its user may set it before it is sent */
  uint8_t traits;
  bool detached;

  bool throttled : 1;
  bool sent_unmatched : 1;
  bool unexpected : 1; /* it takes room at the receiver */
  bool matched : 1;
  bool departed : 1;
  bool arrived : 1;
  const TransmissionType* type;
  double acknowledged_at; /* of a large synchronous one */
  union {                 /* a throttled message has not departed */
    Link among_throttled;
    struct { /* of an eager message in flight */
      bool transferred;
      bool follows; /* one that has not arrived */
      Transmission* follower;
    };
  };
};

/* Whether data of that size is copied, so that its sender or origin goes on at once. */
bool transmission_detaches(int64_t size);

/* Makes one to the rank with that id quicker, soon after it. */
void transmission_prefetch(int id);
/* Chooses the protocol. If `detached` is then set, the caller copies the data. */
void transmission_begin(Transmission* transmission, const TransmissionType* type, Rank* from, Rank* to, int64_t size,
                        unsigned traits);
/* It is sent, and no receive takes it yet. */
void transmission_send_unmatched(Transmission* transmission);
/* A receive takes it, when it is sent or later. `head_start` is for how long both have been posted while the match
 * waited for the envelope. `receive_blocks` says that the receiver stays in its call until it is done. */
void transmission_match(Transmission* transmission, double head_start, bool receive_blocks);
/* Takes back one that is neither detached nor matched. */
void transmission_cancel(Transmission* transmission);
/* Ends a delivery. True if the sender has yet to hear of it; `acknowledged` then gets the transmission when it has. */
bool transmission_acknowledge(Transmission* transmission, SimCallback acknowledged);

/* For flow_control.c: lets a throttled sender go on. */
void transmission_release(Transmission* transmission);

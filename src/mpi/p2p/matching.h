/* Matching messages with receives, for the files of this room. What a message costs is in protocol/transmission.h.
 *
 * Messages match in the order in which their envelopes arrive. Only MPI_ANY_SOURCE can tell that from the order of
 * sending, so a mailbox normally matches a message when it is sent, and spares an event. While it has such a receive,
 * or a message that one has held up, each user's message is `on its way` until its envelope arrives. Neither way costs
 * simulated time: data that has waited for its envelope gets that time back as a head start. */
#pragma once

#include "instr/events.h"
#include "mpi/p2p/message.h"
#include "mpi/p2p/queue.h"
#include "protocol/transmission.h"

typedef struct Mailbox {
  Queue receives;
  Queue messages;
  int by_arrival; /* receives with MPI_ANY_SOURCE, plus messages on their way */
  uint64_t messages_sent;
  uint64_t bytes_sent;
  List on_their_way; /* PostedSends, by the link of their entry */
} Mailbox;

typedef struct PostedReceive {
  QueueEntry entry;
  Buffer data;
  Completion* completion;
  union {
    Mailbox* mailbox;        /* while it is queued */
    struct PostedSend* send; /* from its match until it completes; then NULL */
  };
  double posted_at;
  void* observed; /* of a user's receive: its request's */
  uint64_t link;  /* set when it completes: the number of its message in the stream of events, or 0 */
  bool queued;
  bool is_awaited;    /* see posted_receive_await */
  bool from_itself;   /* set when it is matched */
  bool from_detached; /* set when it completes: the receive overhead is due */
} PostedReceive;

enum { SEND_INLINE_BYTES = 32 };

/* A message from when it is sent until it is delivered, and its sender knows that if it needs to. */
typedef struct PostedSend {
  Transmission transmission;
  QueueEntry entry;
  union {
    SimTimer* envelope_timer; /* while it is on its way */
    PostedReceive* receive;   /* once it is matched */
  };
  Completion* completion; /* of its sender; stale once that is detached */
  EventLink* link;
  void* observed; /* see mpi/core/observer.h */
  enum {
    SEND_UNQUEUED,   /* not posted yet, or taken by a receive or a matched probe */
    SEND_ON_ITS_WAY, /* in the mailbox's list of that name */
    SEND_QUEUED,     /* among its `messages`, behind all that are sorted; its envelope may not have arrived */
    SEND_SORTED      /* among its `messages`, in the order of arrival */
  } place;
  enum {
    DATA_WITH_SENDER, /* that waits, or has yet to post it */
    DATA_INLINE,
    DATA_COPIED,
    DATA_DELIVERED, /* early: see posted_receive_await */
    DATA_NONE       /* to be moved */
  } data_place;
  union {
    Buffer data;
    char inline_copy[SEND_INLINE_BYTES];
    char* copy;
  };
} PostedSend;

static inline Envelope envelope_for(const Address* address, int source)
{
  return (Envelope){address->comm->body->context * (SUBCONTEXT_LOCAL + 1) + address->subcontext, source, address->tag};
}

static inline bool envelope_is_users(const Envelope* envelope)
{
  return envelope->context % (SUBCONTEXT_LOCAL + 1) == SUBCONTEXT_USER;
}

static inline int address_id(const Address* address)
{
  const Comm* comm = address->comm;
  return group_member(address->subcontext == SUBCONTEXT_LOCAL ? comm->group : comm->peers, address->peer);
}

static inline Rank* address_rank(const Address* address)
{
  return rank_with_id(address_id(address));
}

/* Fetches at once what a send to that rank would find one through another. */
void mailbox_prefetch(int id);

/* Makes a send. Posting it takes the data if its sender need not wait. A buffered one must be of a size that detaches,
 * and may have no completion. */
PostedSend* posted_send_new(const Address* to, const Buffer* data, SendMode mode, Completion* completion);
void posted_send_post(PostedSend* send);
/* Takes back a send whose sender waits, unless it is SEND_UNQUEUED. */
void posted_send_cancel(PostedSend* send);

/* The message that a receive would take, or NULL. Its envelope has arrived if the source is MPI_ANY_SOURCE. */
PostedSend* posted_send_find(const Address* from);
/* Takes such a message out of its queue. */
void posted_send_take(PostedSend* send);

/* The receive is the caller's, who has set its `data`, `completion` and `is_awaited`. It must stay until it completes.
 */
void posted_receive_post(PostedReceive* receive, const Address* from);
/* The same for a send that has been taken out of its queue. */
void posted_receive_post_for(PostedReceive* receive, PostedSend* send);
/* Its rank blocks until it completes. Unless the rank has threads, nothing can then see the buffer before the data is
 * due, so data that would be copied twice goes there at once. */
void posted_receive_await(PostedReceive* receive);
/* Takes back a receive that is still `queued`. */
void posted_receive_cancel(PostedReceive* receive);

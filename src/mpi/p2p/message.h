/* The sends and receives of collectives. They never block, so callbacks can post them: their overheads and packing join
 * the queue of the rank's processor. */
#pragma once

#include "mpi/core/comm.h"
#include "mpi/datatype/buffer.h"
#include "mpi/p2p/request.h"
#include "sim/network/expectation.h"

/* Messages match only within one subcontext of one communicator. */
typedef enum Subcontext {
  SUBCONTEXT_USER,
  SUBCONTEXT_COLLECTIVE,
  SUBCONTEXT_LOCAL /* collective traffic inside one group of an intercommunicator: peers are ranks of the own group */
} Subcontext;

/* The other end of a message. */
typedef struct Address {
  Comm* comm;
  Subcontext subcontext;
  int peer; /* not MPI_PROC_NULL */
  int tag;
  void* observed; /* of a user's send: its request's */
  /* Of a collective's send; see WireMessage. */
  bool shares_memory;
  float footprint;
} Address;

/* Told when a send's buffer may be reused, or a receive's buffer is filled, which may be before the call that posted it
 * returns. One completion can serve many messages. A message that is too long has MPI_ERR_TRUNCATE in its status. */
typedef struct Completion {
  void (*done)(struct Completion* completion, const Status* status);
  bool blocking; /* its rank stays in one call until then */
} Completion;

/* A ready send's receive is posted, so it goes as a standard one does. */
typedef enum SendMode { SEND_STANDARD, SEND_READY, SEND_SYNCHRONOUS, SEND_BUFFERED } SendMode;

/* The communicator and the buffer's type must live until the completion; the two structures are copied. */
void message_send(const Address* to, const Buffer* data, Completion* completion);
/* Returns where the receive is kept. */
ExpectedPlace message_receive(const Address* from, const Buffer* data, Completion* completion);

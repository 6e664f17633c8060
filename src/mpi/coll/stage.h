/* How collective algorithms are written and run.
 *
 * An algorithm is one step function. It posts a round of messages, or a reduction, or calls another algorithm, and
 * then yields; it goes on from there when all of that has ended. That happens in a callback, so the blocking,
 * nonblocking and persistent calls differ only in who waits for the request. Unless node/progress is `calls`, a
 * collective advances without its rank.
 *
 *   bool barrier_dissemination(Stage* stage)
 *   {
 *     const Team* team = &stage->team;
 *     STAGE_BEGIN;
 *     for (stage->round = 1; stage->round < team->size; stage->round *= 2) {
 *       ... post a send and a receive ...
 *       STAGE_YIELD;
 *     }
 *     STAGE_END;
 *   }
 *
 * Locals do not survive a yield: they are computed before STAGE_BEGIN, or kept in the stage. */
#pragma once

#include "mpi/coll/agreement.h"
#include "mpi/coll/blocks.h"
#include "mpi/coll/team.h"
#include "mpi/p2p/message.h"

typedef struct Stage Stage;
typedef struct Collective Collective;

/* Returns true when it has ended. */
typedef bool (*Algorithm)(Stage* stage);

/* One algorithm under way on one rank. Its caller sets the first five fields, as far as the algorithm uses them. */
struct Stage {
  Algorithm step;
  Team team;
  PackedData data;
  Cuts cuts;
  int root;

  bool shares_memory; /* within a host, its data and that of its callees needs no messages: see node/shared-time */
  int resume_at;
  int round;
  PackedData spare; /* from stage_allocate */
  Collective* collective;
  Stage* caller;
};

/* One rank's part in a collective call. */
struct Collective {
  Request request;
  Completion completion;
  Comm* comm;
  Stage* stage; /* the innermost */
  int pending;  /* what the stage waits for, and one more while it runs */
  int tag;
  unsigned number;
  int root;
  MPI_Count missing; /* bytes that its receives have room for, and have not got */
  CollectiveKind operation : 8;
  bool phantom;     /* it moves no data */
  bool folded;      /* all its buffers are of SMPI_SHARED_MALLOC, so its spare memory is too */
  bool refused;     /* the ranks disagree on it so much that it cannot run */
  float footprint;  /* half the bytes of the user's buffers, which the caches would have to hold */
  double packed_at; /* when its processor has packed and unpacked what it was given so far */
  Op* op;
  Datatype* type; /* of a reduction's items */

  Algorithm first_step; /* its stage has the local group as its team, and `root` */
  MPI_Count* starts;    /* allocated, for Cuts; or NULL */
  Blocks send;
  Blocks receive;
};

#define STAGE_BEGIN                                                                                                    \
  switch (stage->resume_at) {                                                                                          \
    case 0:
#define STAGE_END                                                                                                      \
  }                                                                                                                    \
  return true
#define STAGE_YIELD STAGE_YIELD_AT(__COUNTER__ + 1)
#define STAGE_YIELD_AT(place)                                                                                          \
  do {                                                                                                                 \
    stage->resume_at = (place);                                                                                        \
    return false;                                                                                                      \
    case (place):;                                                                                                     \
  } while (0)

/* Runs another algorithm to its end. The arguments initialise its Stage. */
#define STAGE_CALL(...)                                                                                                \
  do {                                                                                                                 \
    stage_push(stage->collective, &(Stage){.step = __VA_ARGS__});                                                      \
    STAGE_YIELD;                                                                                                       \
  } while (0)

/* These three post something, and yield until it is done. */
#define STAGE_AWAIT(post)                                                                                              \
  do {                                                                                                                 \
    post;                                                                                                              \
    STAGE_YIELD;                                                                                                       \
  } while (0)
#define STAGE_EXCHANGE(to, sent, from, received)                                                                       \
  STAGE_AWAIT((stage_receive(stage, from, received), stage_send(stage, to, sent)))
/* Reduces `operand`, which came from the member `from`, into `result`, in rank order. If `from` is the later member,
 * `operand` may be overwritten. */
#define STAGE_COMBINE(result, operand, from)                                                                           \
  do {                                                                                                                 \
    if (!stage_combine(stage, result, operand, (from) > stage->team.rank))                                             \
      STAGE_YIELD;                                                                                                     \
  } while (0)

void stage_push(Collective* collective, const Stage* callee);

/* For a step function that only chooses another. */
static inline bool stage_become(Stage* stage, Algorithm algorithm)
{
  stage->step = algorithm;
  return algorithm(stage);
}

static inline Buffer stage_buffer(const Stage* stage, PackedData packed)
{
  return (Buffer){packed.base, packed.size, packed.size, stage->collective->phantom ? datatype_phantom : datatype_byte,
                  packed.owner};
}

/* The size of the items of a reduction, between which alone its data may be cut. */
static inline MPI_Count stage_unit(const Stage* stage)
{
  return stage->collective->type ? stage->collective->type->size : 1;
}

static inline bool stage_commutes(const Stage* stage)
{
  return !stage->collective->op || stage->collective->op->commutative;
}

/* With a member of the team. */
void stage_send(Stage* stage, int member, PackedData data);
void stage_receive(Stage* stage, int member, PackedData data);
/* With a rank as the user would name it: of the remote group, in an intercommunicator. */
void stage_send_peer(Stage* stage, int peer, Buffer data);
void stage_receive_peer(Stage* stage, int peer, Buffer data);
/* Optional, and only for speed: the member that it will send to once its next receive is filled. */
void stage_expect_partner(const Stage* stage, int member);
/* True if it is done at once. */
bool stage_combine(Stage* stage, PackedData result, PackedData operand, bool operand_is_later);

/* Sets `stage->spare` to new memory that lasts until the stage ends or asks again, and returns it. */
PackedData stage_allocate(Stage* stage, MPI_Count size);
/* Copies as much as both buffers hold, and charges the packing of those that are not contiguous. */
void stage_copy_buffer(const Stage* stage, const Buffer* to, const Buffer* from);
void stage_copy(const Stage* stage, PackedData to, PackedData from);
/* Between a buffer of the user's and packed data, as far as both go. Nothing is copied if they are the same memory. */
void stage_load(const Stage* stage, PackedData to, Buffer from);
void stage_store(const Stage* stage, Buffer to, PackedData from);
/* Room for the packed data of a buffer: the buffer itself if it is dense, else from stage_allocate. */
PackedData stage_room_for(Stage* stage, Buffer buffer);

/* The arguments of collective_create. What a call lacks is left out. */
typedef struct CollectivePlan {
  Signature signature;
  Algorithm first_step;
  const Blocks* send;
  const Blocks* receive;
  Op* op;
  Datatype* type;
  MPI_Count* starts; /* taken over */
  bool empty;        /* no rank has data, so no message is sent */
} CollectivePlan;

/* An inactive request. If the ranks disagree on the call, it fails when it is started or when it ends. */
Request* collective_create(Comm* comm, const CollectivePlan* plan);

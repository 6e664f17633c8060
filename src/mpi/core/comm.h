/* The data of a communicator: one body for all its ranks, and a small part for each. The collective constructors are
 * in src/mpi/comm. */
#pragma once

#include "mpi/core/group.h"
#include "mpi/core/info.h"
#include "mpi/core/process.h"

typedef struct CommBody {
  Object object;
  uint64_t context;            /* never reused in a run */
  Group* groups[2];            /* the second only in an intercommunicator */
  Comm** members;              /* by seat (see comm_seat); NULL where a rank has no part yet, or none any more */
  unsigned* final_collectives; /* by seat: how many a rank had made when its part was freed */
  Object* cache;               /* a reference to whatever src/mpi/coll keeps for all the ranks */
} CommBody;

struct Comm {
  Object object; /* its owner is the rank's process */
  CommBody* body;
  Group* group;
  Group* peers; /* what ranks in calls refer to: the remote group of an intercommunicator, else `group` */
  int rank;
  int side;             /* the index of `group` in the body */
  unsigned collectives; /* how many this rank has made */
  unsigned meetings;
  Info* hints;                    /* NULL if none was given */
  Object* topology;               /* a reference, or NULL */
  Object* session;                /* a reference to the session it derives from, or NULL */
  struct SendBuffer* send_buffer; /* of MPI_Comm_attach_buffer */
};

/* Takes its own references to the groups. `second` is NULL but for an intercommunicator. */
CommBody* comm_body_new(Group* first, Group* second);
/* The part of `process`, which is rank `rank` of the body's group `side`. Takes its own reference to the body, and
 * inherits the error handler and session of `parent`, which may be NULL. */
Comm* comm_new(Process* process, CommBody* body, int side, int rank, const Comm* parent);
/* A communicator with the same groups and a new context. All ranks call it in the same order, but none waits and
 * nothing is charged. */
Comm* comm_fork(Comm* parent);

static inline bool comm_is_inter(const Comm* comm)
{
  return comm->body->groups[1] != NULL;
}

static inline Process* comm_peer(const Comm* comm, int rank)
{
  return process_with_id(group_member(comm->peers, rank));
}

/* Seats number the ranks of both groups: the first group's, then the second's. */
static inline int comm_seat(const Comm* comm)
{
  return comm->side ? comm->body->groups[0]->size + comm->rank : comm->rank;
}

static inline int comm_seat_count(const Comm* comm)
{
  return comm->group->size + (comm_is_inter(comm) ? comm->peers->size : 0);
}

/* Its name, or else a description such as "a communicator of 4 ranks", for messages. Valid until the next call. */
const char* comm_describe(const Comm* comm);

int comm_get_size(const Comm* comm, int* size);
int comm_get_rank(const Comm* comm, int* rank);
int comm_get_group(const Comm* comm, Group** group);
int comm_test_inter(const Comm* comm, bool* inter);
int comm_get_remote_size(const Comm* comm, int* size);
int comm_get_remote_group(const Comm* comm, Group** group);
int comm_compare(const Comm* a, const Comm* b, int* result);
int comm_set_info(Comm* comm, const Info* info);
int comm_get_info(const Comm* comm, Info** info);

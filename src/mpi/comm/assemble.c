#include "mpi/comm/assemble.h"

#include "base/map.h"
#include "base/option.h"
#include "mpi/coll/charge.h"
#include "mpi/core/meeting.h"

OPTION(context_size, .name = "orrery/context-mask-size", .type = OPTION_INTEGER, .unit = UNIT_BYTES, .preset = "260",
       .help = "The size of the allreduce that each new communicator costs. The preset is MPICH's mask of 2,048 "
               "contexts and its flag.");

Request* charge_context(Comm* comm)
{
  return charge_allreduce(comm, context_size.integer);
}

/* A rank's entry in the meeting of a division. The last to arrive fills in the second half. */
typedef struct Ballot {
  int color;
  int key;
  CommBody* body; /* a reference, or NULL */
  int rank;
} Ballot;

typedef struct Voter {
  int color, side, key, seat;
} Voter;

static int compare_voters(const void* left, const void* right)
{
  const Voter *a = left, *b = right;
  if (a->color != b->color)
    return a->color < b->color ? -1 : 1;
  if (a->side != b->side)
    return a->side - b->side;
  return a->key != b->key ? (a->key < b->key ? -1 : 1) : a->seat - b->seat;
}

/* Makes the communicator of one colour's voters, in their order. `ids` has room for them. */
static void build_part(const CommBody* parent, const Meeting* meeting, const Voter* voters, int count, int* ids)
{
  int sizes[2] = {0, 0};
  for (int i = 0; i < count; i++) {
    int side = voters[i].side;
    ids[i] = group_member(parent->groups[side], voters[i].seat - side * parent->groups[0]->size);
    ((Ballot*)meeting_entry(meeting, voters[i].seat))->rank = sizes[side]++;
  }
  if (parent->groups[1] && (sizes[0] == 0 || sizes[1] == 0))
    return;
  Group* first = group_listed(ids, sizes[0]);
  Group* second = parent->groups[1] ? group_listed(ids + sizes[0], sizes[1]) : NULL;
  CommBody* body = comm_body_new(first, second);
  for (int i = 0; i < count; i++)
    ((Ballot*)meeting_entry(meeting, voters[i].seat))->body = object_retain(body);
  object_release(body);
  object_release(first);
  object_release(second);
}

static void count_ballots(const CommBody* parent, const Meeting* meeting)
{
  Voter* voters = NEW_ARRAY(Voter, meeting->seats);
  int* ids = NEW_ARRAY(int, meeting->seats);
  int count = 0;
  for (int seat = 0; seat < meeting->seats; seat++) {
    const Ballot* ballot = meeting_entry(meeting, seat);
    if (ballot->color != MPI_UNDEFINED)
      voters[count++] = (Voter){ballot->color, seat >= parent->groups[0]->size, ballot->key, seat};
  }
  qsort(voters, (size_t)count, sizeof *voters, compare_voters);
  for (int first = 0, end = 0; first < count; first = end) {
    while (end < count && voters[end].color == voters[first].color)
      end++;
    build_part(parent, meeting, voters + first, end - first, ids);
  }
  free(ids);
  free(voters);
}

int comm_divide(Comm* comm, int color, int key, bool announced, Comm** part)
{
  Meeting* meeting = meeting_join(comm, &(Ballot){.color = color, .key = key}, sizeof(Ballot));
  if (meeting_is_full(meeting))
    count_ballots(comm->body, meeting);
  int error = announced ? request_run(charge_allgather(comm, sizeof color + sizeof key), NULL) : MPI_SUCCESS;
  if (!error)
    error = request_run(charge_context(comm), NULL);

  const Ballot* ballot = meeting_entry(meeting, comm_seat(comm));
  *part = ballot->body && !error ? comm_new(comm->object.owner, ballot->body, comm->side, ballot->rank, comm) : NULL;
  object_release(ballot->body);
  meeting_leave(meeting);
  return error;
}

Comm* comm_enter(CommBody* body, const Comm* parent)
{
  int side = group_rank_of(body->groups[0], rank_current->id) == MPI_UNDEFINED;
  return comm_new(process_current(), body, side, group_rank_of(body->groups[side], rank_current->id), parent);
}

Comm* comm_assemble(Occasion occasion, Group* first, Group* second, const Comm* parent)
{
  /* Groups are interned, so their addresses stand for their members. */
  uint64_t key[] = {occasion.kind, occasion.context, occasion.tag, (uintptr_t)second};
  int seats = first->size + (second ? second->size : 0);
  Meeting* meeting = meeting_join_named(hash_bytes(key, sizeof key), (uintptr_t)first, 0, seats, NULL, 0);
  if (!meeting->result) {
    meeting->result = comm_body_new(first, second);
    meeting->release_result = object_release;
  }
  Comm* comm = comm_enter(meeting->result, parent);
  meeting_leave(meeting);
  return comm;
}

int comm_establish(Comm* comm, Comm** result)
{
  int error = request_run(charge_context(comm), NULL);
  if (error)
    object_release(comm);
  else
    *result = comm;
  return error;
}

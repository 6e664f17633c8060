#include "mpi/core/comm.h"

#include "base/pool.h"
#include "mpi/core/attribute.h"
#include "mpi/core/error.h"
#include "mpi/core/group_sets.h"
#include "mpi/core/meeting.h"

#include <limits.h>
#include <stdio.h>

static Pool comms = POOL_OF(Comm);

static const Hint comm_hints[] = {{"mpi_assert_no_any_tag", "false"},
                                  {"mpi_assert_no_any_source", "false"},
                                  {"mpi_assert_exact_length", "false"},
                                  {"mpi_assert_allow_overtaking", "false"},
                                  {"mpi_assert_strict_persistent_collective_ordering", "false"},
                                  {"mpi_assert_memory_alloc_kinds", NULL},
                                  {0}};

static void destroy_body(Object* object)
{
  CommBody* body = (CommBody*)object;
  object_release(body->cache);
  object_release(body->groups[0]);
  object_release(body->groups[1]);
  free(body->members);
  free(body->final_collectives);
  free(body);
}

CommBody* comm_body_new(Group* first, Group* second)
{
  static const ObjectType body_type = {.kind = OBJECT_INTERNAL, .destroy = destroy_body};
  static uint64_t contexts;
  CommBody* body = NEW(CommBody);
  body->object = object_new(&body_type, NULL);
  body->context = ++contexts;
  body->groups[0] = object_retain(first);
  body->groups[1] = object_retain(second);
  int seats = first->size + (second ? second->size : 0);
  body->members = NEW_ARRAY(Comm*, seats);
  body->final_collectives = NEW_ARRAY(unsigned, seats);
  return body;
}

static void destroy(Object* object)
{
  Comm* comm = (Comm*)object;
  comm->body->members[comm_seat(comm)] = NULL;
  comm->body->final_collectives[comm_seat(comm)] = comm->collectives;
  if (comm == object->owner->parent)
    object->owner->parent = NULL;
  object_release(comm->hints);
  object_release(comm->topology);
  object_release(comm->session);
  object_release(comm->send_buffer);
  object_release(comm->body);
  pool_give(&comms, comm);
}

static const char* default_name(const Object* object)
{
  const Comm* comm = (const Comm*)object;
  const Process* owner = object->owner;
  if (comm->body == owner->rank->job->world->body)
    return "MPI_COMM_WORLD";
  return comm == owner->self ? "MPI_COMM_SELF" : comm == owner->parent ? "MPI_COMM_PARENT" : NULL;
}

static bool builtin_attribute(UNUSED Object* object, int key, void** value)
{
  static int tag_bound = INT_MAX, io = MPI_ANY_SOURCE, host = MPI_PROC_NULL, clock_is_global = 1, application, universe;
  switch (key) {
    case MPI_TAG_UB:
      *value = &tag_bound;
      return true;
    case MPI_IO:
      *value = &io;
      return true;
    case MPI_HOST:
      *value = &host;
      return true;
    case MPI_WTIME_IS_GLOBAL:
      *value = &clock_is_global;
      return true;
    case MPI_APPNUM:
      *value = rank_current->command ? (void*)&rank_current->command->number : &application;
      return true;
    case MPI_LASTUSEDCODE:
      *value = error_last_used_code();
      return true;
    case MPI_UNIVERSE_SIZE:
      universe = MAX(job_universe_size(), rank_current->job->size);
      *value = &universe;
      return true;
    default:
      return false;
  }
}

Comm* comm_new(Process* process, CommBody* body, int side, int rank, const Comm* parent)
{
  static const ObjectType comm_type = {OBJECT_COMM, destroy, default_name, builtin_attribute};
  Comm* comm = pool_take(&comms);
  *comm = (Comm){.object = object_new(&comm_type, process)};
  comm->body = object_retain(body);
  comm->group = body->groups[side];
  comm->peers = body->groups[1] ? body->groups[!side] : comm->group;
  comm->rank = rank;
  comm->side = side;
  if (parent) {
    comm->object.errhandler = object_retain(parent->object.errhandler);
    comm->session = object_retain(parent->session);
  }
  body->members[comm_seat(comm)] = comm;
  return comm;
}

Comm* comm_fork(Comm* parent)
{
  Meeting* meeting = meeting_join(parent, NULL, 0);
  if (!meeting->result) {
    meeting->result = comm_body_new(parent->body->groups[0], parent->body->groups[1]);
    meeting->release_result = object_release;
  }
  Comm* comm = comm_new(parent->object.owner, meeting->result, parent->side, parent->rank, parent);
  meeting_leave(meeting);
  return comm;
}

COLD const char* comm_describe(const Comm* comm)
{
  static char description[64];
  const char* name = object_name(&comm->object);
  if (*name)
    return name;
  snprintf(description, sizeof description, "%s of %d ranks",
           comm_is_inter(comm) ? "an intercommunicator" : "a communicator", comm_seat_count(comm));
  return description;
}

int comm_get_size(const Comm* comm, int* size)
{
  *size = comm->group->size;
  return MPI_SUCCESS;
}

int comm_get_rank(const Comm* comm, int* rank)
{
  *rank = comm->rank;
  return MPI_SUCCESS;
}

int comm_get_group(const Comm* comm, Group** group)
{
  *group = object_retain(comm->group);
  return MPI_SUCCESS;
}

int comm_test_inter(const Comm* comm, bool* inter)
{
  *inter = comm_is_inter(comm);
  return MPI_SUCCESS;
}

static int require_inter(const Comm* comm)
{
  return comm_is_inter(comm) ? MPI_SUCCESS : error_raise(MPI_ERR_COMM, "%s has no remote group", comm_describe(comm));
}

int comm_get_remote_size(const Comm* comm, int* size)
{
  *size = comm->peers->size;
  return require_inter(comm);
}

int comm_get_remote_group(const Comm* comm, Group** group)
{
  int error = require_inter(comm);
  if (!error)
    *group = object_retain(comm->peers);
  return error;
}

int comm_compare(const Comm* a, const Comm* b, int* result)
{
  int local, remote;
  group_compare(a->group, b->group, &local);
  group_compare(a->peers, b->peers, &remote);
  if (a == b)
    *result = MPI_IDENT;
  else if (local == MPI_UNEQUAL || remote == MPI_UNEQUAL)
    *result = MPI_UNEQUAL;
  else
    *result = local == MPI_IDENT && remote == MPI_IDENT ? MPI_CONGRUENT : MPI_SIMILAR;
  return MPI_SUCCESS;
}

int comm_set_info(Comm* comm, const Info* info)
{
  hints_accept(&comm->hints, info, comm_hints);
  return MPI_SUCCESS;
}

int comm_get_info(const Comm* comm, Info** info)
{
  *info = hints_report(comm->hints, comm_hints);
  info_put(*info, "mpi_memory_alloc_kinds", "mpi,system");
  return MPI_SUCCESS;
}

#include "mpi/comm/spawn.h"

#include "mpi/comm/intercomm.h"
#include "mpi/core/error.h"

static int check_commands(int count, const char* const* commands, const int* sizes, int* total)
{
  for (int i = 0; i < count; i++) {
    if (!commands[i] || sizes[i] < 0 || __builtin_add_overflow(*total, sizes[i], total))
      return error_raise(MPI_ERR_ARG, "command %d is a null pointer, or asks for %d processes", i, sizes[i]);
    if (!job_runs_command(commands[i]))
      return error_raise(MPI_ERR_UNSUPPORTED_OPERATION,
                         "\"%s\" is another program, but all ranks share one process and can only spawn their own",
                         commands[i]);
  }
  return *total > 0 ? MPI_SUCCESS : error_raise(MPI_ERR_ARG, "no process is asked for");
}

static int start_children(int count, const char* const* commands, char* const* const* arguments, const int* sizes,
                          Group* parents, CommBody** body)
{
  int total = 0;
  int error = check_commands(count, commands, sizes, &total);
  if (error)
    return error;
  Job* job = job_spawn(total, commands[0], arguments ? arguments[0] : NULL);
  if (!job)
    return error_raise(MPI_ERR_SPAWN,
                       "%d more ranks cannot be started: too many, or smpirun did not start this program", total);
  for (int i = 1, first = sizes[0]; i < count; first += sizes[i++])
    job_set_command(job, i, first, sizes[i], commands[i], arguments ? arguments[i] : NULL);
  job->world->parent = comm_body_new(parents, job->world->body->groups[0]);
  *body = object_retain(job->world->parent);
  return MPI_SUCCESS;
}

int comm_spawn(int count, const char* const* commands, char* const* const* arguments, const int* sizes, int root,
               Comm* comm, Comm** inter, int* codes, int failure)
{
  CommBody* body = NULL;
  int error = comm->rank == root ? start_children(count, commands, arguments, sizes, comm->group, &body) : MPI_SUCCESS;
  for (int i = 0, next = 0; error && error != MPI_ERR_ARG && codes && i < count; i++)
    for (int end = next + sizes[i]; next < end; next++)
      codes[next] = failure;
  error = leader_announce(comm, root, error, body, inter);
  for (int i = 0; !error && codes && i < (*inter)->peers->size; i++)
    codes[i] = MPI_SUCCESS;
  return error;
}

int comm_get_parent(Comm** parent)
{
  *parent = object_retain(process_current()->parent);
  return MPI_SUCCESS;
}

#include "mpi/core/process.h"

#include "mpi/core/comm.h"

Process* job_processes(Job* job)
{
  if (job->world)
    return process_with_id(job->first_id);
  Process* processes = NEW_LASTING(Process, job->size);
  for (int i = 0; i < job->size; i++) {
    processes[i].rank = rank_with_id(job->first_id + i);
    processes[i].rank->process = &processes[i];
  }
  Group* group = group_strided(job->first_id, 1, job->size);
  job->world = NEW(World);
  job->world->body = comm_body_new(group, NULL);
  object_release(group);
  return processes;
}

NOINLINE Comm* process_self(Process* process)
{
  if (!process->self) {
    Group* group = group_strided(process->rank->id, 1, 1);
    CommBody* body = comm_body_new(group, NULL);
    process->self = comm_new(process, body, 0, 0, NULL);
    process->self->object.predefined = true;
    object_release(body);
    object_release(group);
  }
  return process->self;
}

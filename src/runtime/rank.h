/* A rank: one simulated process of the user's program. */
#pragma once

#include "runtime/wait.h"
#include "sim/platform/domain.h"

/* Ranks that were started together: by smpirun, or by one spawn. Their ids are consecutive. */
typedef struct Job {
  int first_id;
  int size;
  int argc;
  char** argv;         /* as given, before any rank could change them */
  struct World* world; /* belongs to src/mpi */
} Job;

/* What some ranks of a job were started with instead of its own arguments, by MPI_Comm_spawn_multiple. */
typedef struct Command {
  int number;
  int argc;
  char** argv;
} Command;

/* Consecutive cores of a host. */
typedef struct CoreRange {
  int first;
  int count;
} CoreRange;

/* What a message needs of it is in its first cache line, and its main thread in the second. */
typedef struct __attribute__((aligned(64))) Rank {
  int id; /* unique in the run, from 0 */
  bool ended;
  bool has_deferred;
  bool has_threads; /* it has started some, now or earlier */
  SimHost* host;
  Job* job;
  const Command* command;    /* NULL if it has the job's */
  struct Process* process;   /* belongs to src/mpi */
  struct Endpoint* endpoint; /* belongs to src/protocol */
  WaitQueue pollers; /* its threads that look for anything new: a message, a completion, a write to its window */
  Thread main_thread;
  List deferred;
  CoreRange cores; /* where it lies on its host, if hosts_have_domains */
} Rank;

/* The rank and the thread whose stack is running. In a callback they are meaningless. */
extern Rank* rank_current;
extern Thread* thread_running;

static inline Thread* thread_current(void)
{
  return thread_running;
}

/* The rank's next thread by number that has not ended, or NULL. The main thread comes first, ended or not. */
Thread* thread_next(const Thread* thread);
/* What a thread outside MPI waits for, as in "waiting for a mutex", and where in the program; NULL if it is idle. */
const char* thread_describe_wait(const Thread* thread, const void** site);
/* Whether the threads that ranks start are simulated. Else they are real, and only a main thread may call MPI. */
bool threads_are_simulated(void);

/* Something has happened that the rank may be polling or probing for. */
static inline void rank_notify(Rank* rank)
{
  wait_wake_all(&rank->pollers);
}

int rank_count(void);
int rank_count_on(const SimHost* host);
/* How many of its host's cores the rank is given. */
int rank_cores(const Rank* rank);
/* The domain at that level which holds all the rank's cores, or -1 if none does. */
int rank_domain(const Rank* rank, HostLevel level);
/* A rank's threads take its NUMA domains in turn. */
int thread_numa_domain(const Thread* thread);
Rank* rank_with_id(int id);

/* Starts `size` more ranks of this program, placed after the existing ones. `arguments` are those after the
 * command's name and end with NULL. Returns NULL if this process cannot run `main` again. */
Job* job_spawn(int size, const char* name, char* const* arguments);
/* Gives other arguments to `size` ranks, from the job's `first`, that have not run yet. */
void job_set_command(Job* job, int number, int first, int size, const char* name, char* const* arguments);
/* Whether it names the program that is running, or a script whose #! line does. */
bool job_runs_command(const char* name);
/* How many ranks the hostfile or the platform has places for. */
int job_universe_size(void);

#include "runtime/rank.h"

#include "runtime/launch/placement.h"
#include "runtime/memory/segments.h"
#include "runtime/state.h"

Rank* rank_current;
Thread* thread_running;
ThreadState* thread_state;

static VECTOR(RankState*) ranks;
static RankState* first_ranks; /* those of the first job, which are found without a look at `ranks` */
static int first_rank_count;
static int* counts_by_host;

int rank_count(void)
{
  return (int)ranks.count;
}

int rank_count_on(const SimHost* host)
{
  return counts_by_host[sim_host_index(host)];
}

int rank_cores(const Rank* rank)
{
  return placement_cores(rank->host, rank_count_on(rank->host));
}

static int last_domain(const Rank* rank, HostLevel level)
{
  return domain_of_core(rank->host, level, rank->cores.first + rank->cores.count - 1);
}

int rank_domain(const Rank* rank, HostLevel level)
{
  if (!hosts_have_domains)
    return 0;
  int domain = domain_of_core(rank->host, level, rank->cores.first);
  return domain == last_domain(rank, level) ? domain : -1;
}

int thread_numa_domain(const Thread* thread)
{
  const Rank* rank = thread->rank;
  int first = domain_of_core(rank->host, LEVEL_NUMA, rank->cores.first);
  return first + thread->number % (last_domain(rank, LEVEL_NUMA) - first + 1);
}

Rank* rank_with_id(int id)
{
  return LIKELY(id < first_rank_count) ? &first_ranks[id].rank : &ranks.items[id]->rank;
}

void ranks_create(Job* job)
{
  RankState* members = NEW_LASTING(RankState, job->size);
  if (job->first_id == 0) {
    first_ranks = members;
    first_rank_count = job->size;
    counts_by_host = NEW_ARRAY(int, sim_host_count());
  }
  for (RankState* member = members; member < members + job->size; member++) {
    member->rank = (Rank){.id = rank_count(), .host = placement_host(rank_count()), .job = job};
    counts_by_host[sim_host_index(member->rank.host)]++;
    thread_state_open(&member->main, &member->rank.main_thread, &member->rank);
    libc_state_start(member);
    VECTOR_PUSH(&ranks, member);
  }
  for (RankState* member = members; hosts_have_domains && member < members + job->size; member++)
    member->rank.cores = placement_core_range(member->rank.id, rank_count_on(member->rank.host));
  memory_set_rank_count(rank_count());
  segments_set_rank_count(rank_count());
}

/* Its globals and its state in libc. */
static inline void put_in_place(RankState* to)
{
  static RankState* in_place;
  RankState* from = in_place;
  if (from == to)
    return;
  libc_state_save(from);
  segments_switch_to(to->rank.id);
  libc_state_restore(from, to);
  rank_variables_set(&to->place);
  streams_switch(from, to);
  in_place = to;
}

FLATTENED void thread_resume(void* thread)
{
  if (thread == thread_state)
    return;
  bench_switch(&((ThreadState*)thread)->bench);
  thread_state = thread;
  thread_running = thread_state->thread;
  if (LIKELY(!thread_state->needs_no_memory))
    put_in_place(thread_state->rank);
  rank_current = &thread_state->rank->rank;
}

FLATTENED void thread_prefetch(const void* thread, bool is_next)
{
  const ThreadState* state = thread;
  if (!is_next) {
    prefetch_lines((const char*)state - offsetof(RankState, main), offsetof(RankState, exit_handlers) / 64 + 1);
    return;
  }
  const Rank* rank = &state->rank->rank;
  prefetch_lines(state->thread->reason.subject, 4);
  prefetch_lines(rank->process, 2);
  segments_prefetch(rank->id);
}

void thread_switch_to(ThreadState* thread)
{
  thread_resume(thread);
  put_in_place(thread->rank);
}

bool thread_set_needs_memory(bool needs)
{
  bool needed = !thread_state->needs_no_memory;
  thread_state->needs_no_memory = !needs;
  if (needs)
    put_in_place(thread_state->rank);
  return needed;
}

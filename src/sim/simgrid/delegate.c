#include "sim/simgrid/delegate.h"

#include "base/log.h"
#include "base/pool.h"
#include "sim/kernel/thread_pointer.h"
#include "sim/platform/host.h"

typedef struct Activity {
  Link link;
  SimHost* from;
  SimHost* to; /* NULL for a computation */
  SimCallback done;
  void* data;
} Activity;

typedef struct Outage {
  const SimgridHost* host;
  double date;
} Outage;

static Pool activity_pool = POOL_OF(Activity);
static size_t under_way;
static List ended;
static VECTOR(Outage) outages;
static bool follows_profiles;
static double simgrid_now;
static SimRanksDescriber describe_ranks_on;

void sim_set_ranks_describer(SimRanksDescriber describer)
{
  describe_ranks_on = describer;
}

static char* ranks_on(const SimHost* host)
{
  return describe_ranks_on ? describe_ranks_on(host) : NULL;
}

static char* describe(const SimHost* host)
{
  char* ranks = ranks_on(host);
  return ranks ? text_format("host '%s' (%s)", host->name, ranks) : text_format("host '%s'", host->name);
}

static NORETURN void fail_transfer(const Activity* transfer, const char* kind, const char* name)
{
  log_fatal("at %.9f s, a transfer from %s to %s needs %s '%s', which the platform has turned off", sim_now,
            describe(transfer->from), describe(transfer->to), kind, name);
}

static void check_path(const Activity* transfer, const SimHost* from, const SimHost* to)
{
  if (!simgrid_host_is_on(to->simgrid))
    fail_transfer(transfer, "host", to->name);
  SimgridRoute route = simgrid_route(from->simgrid, to->simgrid);
  for (int i = 0; i < route.count; i++) {
    SimgridLinkFacts link = simgrid_link_facts(route.links[i]);
    if (!link.on)
      fail_transfer(transfer, "link", link.name);
  }
}

static void check_transfer(const Activity* transfer)
{
  if (!follows_profiles)
    return;
  check_path(transfer, transfer->from, transfer->to);
  check_path(transfer, transfer->to, transfer->from);
}

static void check_outages(void)
{
  VECTOR_EACH (Outage, outage, &outages) {
    const char* name = simgrid_host_name(outage->host);
    char* ranks = ranks_on(sim_host_named(name));
    if (ranks) {
      sim_now = MAX(sim_now, outage->date);
      log_fatal("at %.9f s, the platform turns off host '%s', which runs %s", outage->date, name, ranks);
    }
  }
  outages.count = 0;
}

static void note_ending(void* activity)
{
  list_append(&ended, &((Activity*)activity)->link);
}

static void note_outage(const SimgridHost* host, double date)
{
  VECTOR_PUSH(&outages, (Outage){host, date});
}

void delegate_prepare(bool has_profiles)
{
  follows_profiles = has_profiles;
  simgrid_listen(&(SimgridListener){note_ending, note_outage});
}

bool delegate_follows_profiles(void)
{
  return follows_profiles;
}

bool delegate_is_busy(void)
{
  return under_way > 0 || follows_profiles;
}

static void catch_up(void)
{
  if (simgrid_now < sim_now)
    simgrid_now = simgrid_advance(sim_now);
  check_outages();
}

static Activity* activity_new(SimHost* from, SimHost* to, SimCallback done, void* data)
{
  catch_up();
  Activity* activity = pool_take(&activity_pool);
  *activity = (Activity){.from = from, .to = to, .done = done, .data = data};
  under_way++;
  return activity;
}

/* SimGrid keeps its running context in a thread-local variable, so these three leave a simulated thread's. */
NOINLINE void delegate_transfer(SimHost* from, SimHost* to, double bytes, double latency_factor, SimCallback done,
                                void* data)
{
  void* thread = thread_pointer_set(NULL);
  Activity* transfer = activity_new(from, to, done, data);
  check_transfer(transfer);
  simgrid_start_transfer(from->simgrid, to->simgrid, bytes, latency_factor, transfer);
  thread_pointer_set(thread);
}

void delegate_compute(SimHost* host, double flops, SimCallback done, void* data)
{
  void* thread = thread_pointer_set(NULL);
  simgrid_start_computation(host->simgrid, flops, activity_new(host, NULL, done, data));
  thread_pointer_set(thread);
}

void delegate_set_pstate(SimHost* host, int pstate)
{
  void* thread = thread_pointer_set(NULL);
  if (follows_profiles)
    catch_up();
  simgrid_set_pstate(host->simgrid, pstate);
  thread_pointer_set(thread);
}

NOINLINE double delegate_advance(double date)
{
  if (!list_is_empty(&ended))
    return sim_now;
  if (under_way == 0 && date == INFINITY)
    return date;
  double reached = simgrid_advance(date);
  check_outages();
  if (reached < INFINITY)
    simgrid_now = reached;
  return MAX(sim_now, MIN(reached, date));
}

NOINLINE void delegate_fire(void)
{
  for (Activity* activity; (activity = LIST_ITEM(list_pop(&ended), Activity, link));) {
    if (activity->to)
      check_transfer(activity);
    under_way--;
    activity->done(activity->data);
    pool_give(&activity_pool, activity);
  }
}

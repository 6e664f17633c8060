#include "sim/kernel/clock.h"

#include "base/pool.h"
#include "sim/kernel/agenda.h"
#include "sim/kernel/events.h"
#include "sim/network/flow_engine.h"
#include "sim/network/model.h"
#include "sim/simgrid/delegate.h"

#include <assert.h>

struct SimTimer {
  AgendaEntry entry;
  SimCallback fire;
  void* data;
};

double sim_now;

static Agenda timers;
static double horizon = INFINITY;
static void (*reach_horizon)(void);
static Pool timer_pool = POOL_OF(SimTimer);

NOINLINE SimTimer* sim_at(double date, SimCallback fire, void* data)
{
  assert(date >= sim_now);
  SimTimer* timer = pool_take(&timer_pool);
  timer->fire = fire;
  timer->data = data;
  agenda_add(&timers, &timer->entry, date);
  return timer;
}

SimTimer* sim_after(double delay, SimCallback fire, void* data)
{
  return sim_at(sim_now + MAX(delay, 0), fire, data);
}

void sim_timer_cancel(SimTimer* timer)
{
  assert(timer->entry.batch);
  agenda_remove(&timer->entry);
  pool_give(&timer_pool, timer);
}

void sim_set_horizon(double date, void (*reached)(void))
{
  horizon = date;
  reach_horizon = reached;
}

static void fire_timers(void)
{
  for (AgendaEntry* entry; (entry = agenda_pop(&timers, sim_now));) {
    SimTimer timer = *CONTAINER_OF(entry, SimTimer, entry);
    pool_give(&timer_pool, CONTAINER_OF(entry, SimTimer, entry));
    timer.fire(timer.data);
  }
}

bool events_fire_next(void)
{
  assert(agenda_first_key(&timers) >= sim_now);
  for (bool has_fired = false; !has_fired && agenda_first_key(&timers) > sim_now;) {
    double date = flow_engine_next_date();
    date = MIN(date, agenda_first_key(&timers));
    bool delegates = delegate_is_busy();
    if (UNLIKELY(delegates))
      date = delegate_advance(date);
    if (date == INFINITY)
      return false;
    assert(date >= sim_now);
    sim_now = MIN(date, horizon);
    if (UNLIKELY(date > horizon))
      reach_horizon();
    if (UNLIKELY(delegates))
      delegate_fire();
    has_fired = flow_engine_fire() || delegates;
  }
  fire_timers();
  return true;
}

bool events_skip_to(double date)
{
  assert(date >= sim_now);
  if (agenda_first_key(&timers) <= date || delegate_is_busy() ||
      flow_engine_next_date() <= date + network_model.precision || date > horizon)
    return false;
  sim_now = date;
  return true;
}

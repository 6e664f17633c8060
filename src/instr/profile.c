#include "instr/profile.h"

#include "instr/stream.h"

RankProfile* profiles;

static bool keeps_tallies;

static void add_job(const Job* job)
{
  profiles = memory_resize(profiles, (size_t)job->first_id + job->size, sizeof *profiles);
  for (int id = job->first_id; id < job->first_id + job->size; id++)
    profiles[id] = (RankProfile){.started = sim_now};
}

static NOINLINE void add_to_tally(RankProfile* profile, const State* state)
{
  size_t number = state_type_number(state->type);
  while (profile->tallies.count < number)
    VECTOR_PUSH(&profile->tallies, (Tally){0});
  Tally* tally = &profile->tallies.items[number - 1];
  tally->count++;
  tally->bytes += MAX(state->bytes, 0);
  tally->seconds += sim_now - state->began;
  tally->late_seconds += state->partner_came - state->began;
}

static void read_state(const Event* event)
{
  RankProfile* profile = &profiles[event->rank->id];
  const State* state = event->state;
  if (event->depth == 0 && event->thread == 0) {
    profile->seconds[state->type->category] += sim_now - state->began;
    profile->late_seconds += state->partner_came - state->began;
  }
  if (keeps_tallies)
    add_to_tally(profile, state);
}

static void read_event(const Event* event)
{
  if (event->kind == EVENT_JOB_BEGAN)
    add_job(event->job);
  else
    profiles[event->rank->id].ended = sim_now;
}

void profile_subscribe(bool with_tallies)
{
  keeps_tallies = with_tallies;
  stream_subscribe(EVENT_STATE_ENDED, read_state);
  stream_subscribe(EVENT_JOB_BEGAN | EVENT_RANK_ENDED, read_event);
}

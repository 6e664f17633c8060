#include "runtime/timing/traffic.h"

#include "base/log.h"
#include "runtime/memory/footprint.h"
#include "runtime/memory/page_watch.h"
#include "runtime/state.h"
#include "runtime/timing/site.h"
#include "runtime/timing/speed.h"
#include "runtime/timing/traffic_sampler.h"
#include "sim/cpu/cpu.h"
#include "sim/platform/setting.h"

#include <math.h>

OPTION(cache_size, .name = "node/cache-size", .type = OPTION_REAL, .unit = UNIT_BYTES, .preset = "2MiB",
       .help = "One core's share of the host's caches. Data that fits in it takes none of node/stream-bandwidth. The "
               "preset is a round figure for a server." SETTING_HELP);
OPTION(stated_rate, .name = "orrery/memory-traffic", .type = OPTION_REAL, .unit = UNIT_BYTES_PER_SECOND,
       .keyword = "auto", .preset = "auto",
       .help = "The bytes that the program moves to and from memory for each second of its code on this machine, for "
               "node/stream-bandwidth. With auto they are estimated for each stretch of code.");

/* In bytes a second: the most that a core moves to and from memory, and to and from its last cache. Data that misses
 * the simulated cache may well lie in this machine's. */
static const double core_rate = 48e9, cached_rate = 160e9;
/* A shorter stretch than the first goes through less than a granule, and one shorter than the second through too little
 * for a warning. */
static const double shortest_watched = 10e-6, shortest_unseen = 1e-3;
/* Stretches whose times are within the first ratio do the same, and those within the second do the same kind of work.
 */
static const double same_ratio = 1.4, like_ratio = 3;
/* While watches find less than this many bytes a second, which no host's cores together would feel, a short stretch is
 * watched only when its site has run for so many times the cost. */
static const double slight_rate = 0.5e9, repayment = 50;

enum {
  RECORDS_OF_A_SITE = 4,
  CACHE_SLOTS = 1024,
  REWATCHING = 4,
  PATIENCE = 64,
  QUIET_WATCHES = 3,
  LOOKING_RANKS = 17
};

typedef struct TrafficRecord {
  double seconds;  /* 0 if there is no record */
  double coverage; /* the share of the stretch that was watched */
  double watches;  /* of such stretches so far; that of a part counts as a part */
  size_t granule;
  double repeated_bytes;
  int page_count;
  char** pages; /* in the order of their first touches */
} TrafficRecord;

typedef struct SiteTraffic {
  uint64_t stretches;
  uint64_t next_watched;
  double unwatched_seconds; /* since the latest watch */
  bool lacks_record;        /* for the latest stretch */
  TrafficRecord records[RECORDS_OF_A_SITE];
  int oldest;
} SiteTraffic;

/* A page is cached if less than the capacity has been missed since it was last touched. */
typedef struct CacheModel {
  double missed;
  struct {
    const char* page;
    double missed_before;
  } slots[CACHE_SLOTS];
} CacheModel;

typedef struct HostMemory {
  bool is_contended; /* its threads could need more than its bandwidth */
  double cache_bytes;
} HostMemory;

static bool has_warned;
static int fruitless_watches; /* of late */
static HostMemory* hosts;     /* NULL if computation is not measured */

void traffic_prepare(void)
{
  hosts = NEW_ARRAY(HostMemory, sim_host_count());
}

/* `obstacle` may be NULL. */
static COLD void warn_of(const char* obstacle)
{
  if (obstacle && !has_warned)
    log_warning("the program's memory traffic cannot be estimated, since %s. What is not seen counts as none; "
                "--cfg=%s:RATE states it",
                obstacle, stated_rate.name);
  has_warned |= obstacle != NULL;
}

/* A recording may be replayed on any host. */
static bool could_exceed(SimHost* host, int threads)
{
  return bench_listener || threads * fmax(core_rate, stated_rate.real) > sim_stream_bandwidth(host);
}

static void note_thread(Thread* thread)
{
  SimHost* host = thread->rank->host;
  if (!hosts || (sim_stream_bandwidth(host) == 0 && !bench_listener) || hosts[sim_host_index(host)].is_contended)
    return;
  hosts[sim_host_index(host)] =
      (HostMemory){could_exceed(host, thread_count_on(host)), setting_of(&cache_size, host)->real};
  if (stated_rate.is_keyword &&
      could_exceed(host, MAX(sim_host_cores(host), thread_count_on(host)))) /* threads come after their data */
    footprint_start();
}

static void note_ranks(Job* job)
{
  for (int id = job->first_id; id < job->first_id + job->size; id++)
    note_thread(&rank_with_id(id)->main_thread);
}

RUN_OBSERVER(memory_users, .job_began = note_ranks, .thread_began = note_thread);

static const HostMemory* own_host(void)
{
  return &hosts[sim_host_index(rank_current->host)];
}

static bool is_estimated(void)
{
  return own_host()->is_contended && stated_rate.is_keyword;
}

static bool exceeds_cache(void)
{
  return (double)footprint_size() > own_host()->cache_bytes;
}

static SiteTraffic* traffic_at(Site* site)
{
  return site->threads ? site_thread(site)->traffic : NULL;
}

static double ratio_between(double a, double b)
{
  return fmax(a, b) / fmin(a, b);
}

/* NULL if the site has none. */
static TrafficRecord* nearest_record(SiteTraffic* traffic, double seconds)
{
  TrafficRecord* nearest = NULL;
  for (TrafficRecord* record = traffic->records; record < traffic->records + RECORDS_OF_A_SITE; record++)
    if (record->seconds > 0 &&
        (!nearest || ratio_between(record->seconds, seconds) < ratio_between(nearest->seconds, seconds)))
      nearest = record;
  return nearest;
}

static double longest_record(const SiteTraffic* traffic)
{
  double longest = 0;
  for (int i = 0; traffic && i < RECORDS_OF_A_SITE; i++)
    longest = fmax(longest, traffic->records[i].seconds);
  return longest;
}

/* Whether the longest stretches of a site, which now take at least `seconds`, have been watched. They are even in a run
 * without time for watches. */
static bool is_known(SiteTraffic* traffic, double seconds)
{
  seconds = fmax(seconds, longest_record(traffic));
  const TrafficRecord* record = traffic ? nearest_record(traffic, seconds) : NULL;
  return record && ratio_between(record->seconds, seconds) <= like_ratio && record->watches >= 1;
}

/* Ranks mostly do the same at one site. Where several have found next to nothing, only a few more look. */
static bool is_quiet_for_others(const Site* site, double seconds)
{
  return fruitless_watches >= PATIENCE && site->quiet_watches >= QUIET_WATCHES &&
         seconds <= like_ratio * site->longest_quiet && rank_current->id % LOOKING_RANKS != 0;
}

static void note_finding(Site* site, double bytes, double seconds)
{
  bool is_quiet = bytes <= slight_rate * seconds;
  fruitless_watches = is_quiet ? MIN(fruitless_watches + 1, 2 * PATIENCE) : fruitless_watches / 2;
  site->quiet_watches = is_quiet ? site->quiet_watches + 1 : 0;
  site->longest_quiet = is_quiet ? fmaxf(site->longest_quiet, (float)seconds) : 0;
}

bool traffic_watch(StretchState* state, double expected_seconds, bool has_time)
{
  if (!is_estimated() || expected_seconds < shortest_watched || is_quiet_for_others(state->site, expected_seconds))
    return false;
  SiteTraffic* traffic = traffic_at(state->site);
  has_time &=
      fruitless_watches < PATIENCE || (traffic && traffic->unwatched_seconds > repayment * page_watch_mean_cost());
  bool is_due = has_time && (!traffic || traffic->lacks_record || traffic->stretches >= traffic->next_watched);
  is_due |= expected_seconds >= shortest_unseen && isfinite(expected_seconds) && !is_known(traffic, expected_seconds);
  return is_due && exceeds_cache() && sampler_start(own_host()->cache_bytes);
}

void traffic_tick(bool has_time)
{
  if (!is_estimated() || footprint_changers > 0)
    return;
  if (sampler_is_outgrown()) {
    page_watch_end();
    sampler_start(own_host()->cache_bytes);
  }
  if (page_watch_is_on())
    return;
  const Site* site = thread_state->bench.stretches.site;
  SiteTraffic* traffic = thread_state->id < site->thread_room ? site->threads[thread_state->id].traffic : NULL;
  double elapsed = 1e-9 * (double)stopwatch_elapsed();
  if ((fruitless_watches >= PATIENCE && elapsed < shortest_unseen) || is_quiet_for_others(site, elapsed))
    return;
  bool is_due = !is_known(traffic, elapsed);
  if (sampler_has_started() && (is_due || has_time))
    sampler_resume();
  else if (is_due && exceeds_cache())
    sampler_start(own_host()->cache_bytes);
}

/* The longest stretch keeps its record, since it matters most and its watch is never put off. */
static TrafficRecord* place_for_record(SiteTraffic* traffic)
{
  TrafficRecord* record = &traffic->records[traffic->oldest++ % RECORDS_OF_A_SITE];
  bool is_longest = record->seconds > 0 && record->seconds == longest_record(traffic);
  return is_longest ? &traffic->records[traffic->oldest++ % RECORDS_OF_A_SITE] : record;
}

static void keep_record(SiteTraffic* traffic, const Sampled* sampled, double seconds, double raw_seconds)
{
  double coverage = sampled->is_whole ? 1 : fmin(sampled->seconds / raw_seconds, 1);
  traffic->next_watched = REWATCHING * traffic->stretches;
  TrafficRecord* record = nearest_record(traffic, seconds);
  bool is_new = !record || ratio_between(record->seconds, seconds) > same_ratio;
  if (is_new)
    record = place_for_record(traffic);
  record->watches = (is_new ? 0 : record->watches) + fmax(coverage, 0.25);
  if (!is_new && coverage < record->coverage / 2)
    return;
  free(record->pages);
  *record = (TrafficRecord){.seconds = seconds,
                            .coverage = coverage,
                            .watches = record->watches,
                            .granule = sampled->granule,
                            .repeated_bytes = sampled->repeated_bytes,
                            .page_count = sampled->page_count,
                            .pages = memory_copy(sampled->pages, sampled->page_count * sizeof(char*))};
}

/* Returns the bytes that miss. */
static double play(CacheModel* cache, const TrafficRecord* record)
{
  double before = cache->missed;
  /* A part of a stretch has only its share of the cache. */
  double capacity = record->coverage * sampler_capacity(own_host()->cache_bytes, record->granule);
  for (int i = 0; i < record->page_count; i++) {
    const char* page = record->pages[i];
    __auto_type slot = &cache->slots[((uintptr_t)page * 0x9e3779b97f4a7c15 >> 32) % CACHE_SLOTS];
    if (slot->page != page || cache->missed - slot->missed_before >= capacity)
      cache->missed += (double)record->granule;
    slot->page = page;
    slot->missed_before = cache->missed;
  }
  cache->missed += record->repeated_bytes;
  return cache->missed - before;
}

static double estimate(StretchState* state, double seconds, double raw_seconds)
{
  Sampled sampled;
  bool was_watched = sampler_finish(&sampled);
  if (UNLIKELY(!footprint_sees_allocations) && seconds >= shortest_unseen)
    warn_of("its allocator or sanitizer comes before Orrery's library");
  if (seconds < SHORT_STRETCH_SECONDS || (!was_watched && !traffic_at(state->site) && !exceeds_cache()))
    return 0;
  SiteTraffic** place = &site_thread(state->site)->traffic;
  SiteTraffic* traffic = *place ? *place : (*place = NEW(SiteTraffic));
  traffic->stretches++;
  traffic->unwatched_seconds = was_watched ? 0 : traffic->unwatched_seconds + seconds;
  if (was_watched && (sampled.is_whole || sampled.seconds > 0))
    keep_record(traffic, &sampled, seconds, raw_seconds);

  const TrafficRecord* record = nearest_record(traffic, seconds);
  double ratio = record ? ratio_between(record->seconds, seconds) : INFINITY;
  traffic->lacks_record = ratio > same_ratio;
  if (!record && seconds >= shortest_watched && !has_warned)
    warn_of(page_watch_obstacle());
  if (!record)
    return 0;
  if (!state->cache)
    state->cache = NEW(CacheModel);
  double bytes = play(state->cache, record) / record->coverage;
  if (was_watched)
    note_finding(state->site, bytes, seconds);
  return fmin(ratio > same_ratio ? bytes * seconds / record->seconds : bytes, cached_rate * seconds);
}

double traffic_of_stretch(StretchState* state, double seconds, double raw_seconds)
{
  if (LIKELY(!own_host()->is_contended))
    return 0;
  return stated_rate.is_keyword ? estimate(state, seconds, raw_seconds) : stated_rate.real * seconds;
}

static bool replays_contention;

void traffic_note_contended_replay(void)
{
  replays_contention = true;
}

double traffic_of_replay(double seconds, double bytes)
{
  return stated_rate.is_keyword || replays_contention ? bytes : stated_rate.real * seconds;
}

#include "protocol/processor.h"

#include "base/pool.h"
#include "protocol/endpoint.h"
#include "sim/platform/setting.h"

#define OVERHEAD_FORMAT " as pieces SIZE:SECONDS:SECONDS_PER_BYTE." SETTING_HELP

OPTION(send_overhead, .name = "smpi/os", .type = OPTION_PIECEWISE, .preset = "",
       .help = "Processor time of a blocking send that does not wait for its message," OVERHEAD_FORMAT);
OPTION(isend_overhead, .name = "smpi/ois", .type = OPTION_PIECEWISE, .preset = "",
       .help = "Processor time of a nonblocking send," OVERHEAD_FORMAT);
OPTION(local_overhead, .name = "node/local-overhead", .type = OPTION_PIECEWISE, .preset = "",
       .help = "Takes the place of smpi/ois towards a rank of the same host," OVERHEAD_FORMAT);
OPTION(receive_overhead, .name = "smpi/or", .type = OPTION_PIECEWISE, .preset = "",
       .help = "Processor time of receiving a message that its sender did not wait for," OVERHEAD_FORMAT);
OPTION(pack_bandwidth, .name = "node/pack-bandwidth", .type = OPTION_REAL, .unit = UNIT_BYTES_PER_SECOND, .preset = "0",
       .help = "How fast a rank packs or unpacks data that is not contiguous; with 0 that takes no time." SETTING_HELP);

typedef struct QueuedWork {
  Processor* processor;
  SimCallback done;
  void* data;
} QueuedWork;

static Pool queued_work = POOL_OF(QueuedWork);
/* Most runs have neither, and then a message need not look at its ranks' processors. */
static bool any_has_overheads, any_was_busy;

Processor processor_on(const SimHost* host)
{
  const Option* options[OVERHEAD_KIND_COUNT] = {&send_overhead, &isend_overhead, &local_overhead, &receive_overhead};
  Processor processor = {.pack_bandwidth = setting_of(&pack_bandwidth, host)->real};
  for (int kind = 0; kind < OVERHEAD_KIND_COUNT; kind++) {
    processor.overheads[kind] = &setting_of(options[kind], host)->piecewise;
    processor.has_overheads |= processor.overheads[kind]->count > 0;
  }
  if (processor.overheads[OVERHEAD_LOCAL_ISEND]->count == 0)
    processor.overheads[OVERHEAD_LOCAL_ISEND] = processor.overheads[OVERHEAD_ISEND];
  any_has_overheads |= processor.has_overheads;
  return processor;
}

bool processor_has_overheads(const Rank* rank)
{
  return any_has_overheads && rank->endpoint->processor.has_overheads;
}

NOINLINE double processor_overhead(const Rank* rank, OverheadKind kind, int64_t size)
{
  const Piecewise* function = rank->endpoint->processor.overheads[kind];
  if (function->count == 0)
    return 0;
  const Piece* piece = piecewise_find(function, (double)size);
  if (!piece)
    piece = function->pieces;
  return piece->a + piece->b * (double)size;
}

double processor_packing_time(const Rank* rank, int64_t scattered_bytes)
{
  if (LIKELY(scattered_bytes == 0))
    return 0;
  double bandwidth = rank->endpoint->processor.pack_bandwidth;
  return bandwidth > 0 ? (double)scattered_bytes / bandwidth : 0;
}

void processor_spend_overhead(OverheadKind kind, int64_t size)
{
  if (UNLIKELY(processor_has_overheads(rank_current)))
    wait_sleep(processor_overhead(rank_current, kind, size));
}

void processor_spend_packing(int64_t scattered_bytes)
{
  double seconds = processor_packing_time(rank_current, scattered_bytes);
  if (UNLIKELY(seconds > 0))
    wait_sleep(seconds);
}

NOINLINE double processor_queue(Rank* rank, double seconds)
{
  Processor* processor = &rank->endpoint->processor;
  any_was_busy = true;
  return processor->busy_until = MAX(processor->busy_until, sim_now) + seconds;
}

static void end_work(void* data)
{
  QueuedWork work = *(QueuedWork*)data;
  pool_give(&queued_work, data);
  work.processor->queued--;
  work.done(work.data);
}

NOINLINE void processor_after(Rank* rank, double seconds, SimCallback done, void* data)
{
  QueuedWork* work = pool_take(&queued_work);
  *work = (QueuedWork){&rank->endpoint->processor, done, data};
  work->processor->queued++;
  sim_at(processor_queue(rank, seconds), end_work, work);
}

bool processor_is_idle(const Rank* rank)
{
  if (LIKELY(!any_was_busy))
    return true;
  const Processor* processor = &rank->endpoint->processor;
  return processor->queued == 0 && processor->busy_until <= sim_now;
}

#include "storage/cost.h"

#include "base/pool.h"
#include "instr/events.h"
#include "sim/network.h"

/* The size of a request or a reply, which chooses its latency factor. It takes no bandwidth. */
enum { HEADER_SIZE = 64 };

/* Calls back when all its parts have ended. */
typedef struct Gather {
  int pending;
  SimCallback done;
  void* data;
} Gather;

/* One request to one server: the request travels, the server works while the data flows, and the reply travels. */
typedef struct Visit {
  Gather* gather;
  SimHost* client;
  SimHost* server; /* NULL if no network lies between them */
  SimShare* queue;
  const Target* target; /* NULL for the metadata server */
  double began;
  double seconds; /* of the server's work, when it has nothing else to do */
  double contention;
  Direction direction;
  double bytes;
  int pending;
} Visit;

static Pool gathers = POOL_OF(Gather);
static Pool visits = POOL_OF(Visit);

static Gather* gather_new(SimCallback done, void* data)
{
  Gather* gather = pool_take(&gathers);
  *gather = (Gather){0, done, data};
  return gather;
}

static void gather_step(void* data)
{
  Gather* gather = data;
  if (--gather->pending > 0)
    return;
  gather->done(gather->data);
  pool_give(&gathers, gather);
}

static void visit_step(void* data)
{
  Visit* visit = data;
  if (--visit->pending > 0)
    return;
  Gather* gather = visit->gather;
  double reply = visit->server ? sim_latency(visit->server, visit->client, HEADER_SIZE) : 0;
  pool_give(&visits, visit);
  sim_after(reply, gather_step, gather);
}

static void move_data(Visit* visit, Direction direction, SimHost* from, SimHost* to)
{
  if (visit->direction != direction || !visit->server || visit->bytes == 0)
    return;
  visit->pending++;
  sim_transfer(from, to, visit->bytes, visit_step, visit);
}

static void end_service(void* data)
{
  const Visit* visit = data;
  const Target* target = visit->target;
  if (target)
    instr_disk_access(target->name, target->bandwidth[visit->direction], visit->bytes, visit->began);
  visit_step(data);
}

static void serve(void* data)
{
  Visit* visit = data;
  visit->began = sim_now;
  move_data(visit, READING, visit->server, visit->client);
  sim_share_submit(visit->queue, visit->seconds * (1 + visit->contention * visit->queue->job_count), end_service,
                   visit);
}

static void visit_start(Visit plan)
{
  Visit* visit = pool_take(&visits);
  *visit = plan;
  visit->server = visit->server == visit->client ? NULL : visit->server;
  visit->pending = 1;
  visit->gather->pending++;
  move_data(visit, WRITING, visit->client, visit->server);
  sim_after(visit->server ? sim_latency(visit->client, visit->server, HEADER_SIZE) : 0, serve, visit);
}

/* The time that it costs for `client` to write part of a stripe. */
static double take_stripe(StorageFile* file, int64_t stripe, SimHost* client)
{
  SimHost* last_writer = map_remove(&file->stripe_writers, stripe, 0);
  map_put(&file->stripe_writers, stripe, 0, client);
  return last_writer && last_writer != client ? file->system->lock_time : 0;
}

/* Only the first and last stripes of a write can be shared with another. */
static double lock_seconds(StorageFile* file, SimHost* client, int column, int64_t offset, int64_t end)
{
  double seconds = 0;
  const int64_t edges[] = {offset, end};
  for (size_t i = 0; i < COUNT_OF(edges) && file->system->lock_time > 0; i++) {
    int64_t stripe = edges[i] / file->striping.size;
    if (edges[i] % file->striping.size != 0 && stripe % file->striping.count == column)
      seconds += take_stripe(file, stripe, client);
  }
  return seconds;
}

static Visit plan_visit(Gather* gather, SimHost* client, Target* target, Direction direction, int64_t bytes)
{
  return (Visit){.gather = gather,
                 .client = client,
                 .server = target->host,
                 .queue = &target->queue,
                 .target = target,
                 .seconds = target->latency + (double)bytes / target->bandwidth[direction],
                 .direction = direction,
                 .bytes = (double)bytes};
}

static void visit_targets(Gather* gather, StorageFile* file, SimHost* client, Direction direction, int64_t offset,
                          int64_t end)
{
  Striping striping = file->striping;
  int64_t first = offset / striping.size;
  int64_t last = MIN((end - 1) / striping.size, first + striping.count - 1);
  for (int64_t stripe = first; stripe <= last; stripe++) {
    int column = (int)(stripe % striping.count);
    int64_t bytes = striping_bytes_before(striping, column, end) - striping_bytes_before(striping, column, offset);
    Visit visit = plan_visit(gather, client, storage_target(file, column), direction, bytes);
    if (direction == WRITING) {
      visit.seconds += lock_seconds(file, client, column, offset, end);
      visit.contention = file->system->contention;
    }
    visit_start(visit);
  }
}

static void charge_client(Gather* gather, const FileSystem* system, const SimHost* client, double bytes)
{
  if (system->client_bandwidth > 0) {
    gather->pending++;
    sim_after(bytes / system->client_bandwidth, gather_step, gather);
  }
  if (system->node_bandwidth > 0) {
    gather->pending++;
    sim_share_submit(system_node_queue(client), bytes / system->node_bandwidth, gather_step, gather);
  }
}

void storage_charge_access(StorageFile* file, SimHost* client, Direction direction, int64_t offset, int64_t size,
                           SimCallback done, void* data)
{
  Gather* gather = gather_new(done, data);
  if (file->system->shared) {
    visit_targets(gather, file, client, direction, offset, offset + size);
    charge_client(gather, file->system, client, (double)size);
  } else { /* each host uses the disk that it has at that path */
    Target* disk = system_locate(client, file->path).system->targets.items;
    visit_start(plan_visit(gather, client, disk, direction, size));
  }
}

void storage_charge_metadata(const char* path, SimHost* client, SimCallback done, void* data)
{
  FileSystem* system = system_locate(client, path).system;
  visit_start((Visit){.gather = gather_new(done, data),
                      .client = client,
                      .server = system->metadata_host,
                      .queue = &system->metadata_queue,
                      .seconds = system->metadata_time});
}

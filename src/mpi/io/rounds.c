#include "mpi/io/rounds.h"

#include "mpi/core/nodes.h"
#include "mpi/datatype/cursor.h"
#include "protocol/wire.h"
#include "sim/kernel/agenda.h"

/* What the ranks of one node have in a window. It travels as one transfer. */
typedef struct NodeContribution {
  int node;
  MPI_Count bytes;
} NodeContribution;

typedef struct Window {
  AgendaEntry entry; /* under its round */
  struct Rounds* rounds;
  int aggregator;   /* a rank */
  MPI_Offset start; /* of the part that holds data */
  MPI_Offset end;
  MPI_Count bytes;
  Extents runs; /* that have yet to be written, if holes are not read */
  VECTOR(NodeContribution) transfers;
  int travelling;
} Window;

/* Windows are numbered along the file. */
typedef struct Rounds {
  FileAccess* const* accesses;
  const NodeLayout* nodes;
  Direction direction;
  bool deals_stripes;
  bool skips_holes;
  MPI_Offset origin; /* of window 0 */
  MPI_Offset domain_size;
  MPI_Offset window_size;
  int64_t windows_per_domain;
  int* aggregators;
  int aggregator_count;
  int busy;             /* windows of this round */
  Agenda planned;       /* windows */
  Agenda waiting;       /* the ranks, by the window that has their next byte */
  AgendaEntry* entries; /* for each rank */
  MPI_Count* tally;     /* for each node: zero, except while a window is being planned */
  SimCallback done;
  void* data;
} Rounds;

static void start_round(Rounds* rounds);

static SimHost* host_of(const Rounds* rounds, int rank)
{
  return file_host(rounds->accesses[rank]->file);
}

static void end_window(void* data)
{
  Window* window = data;
  Rounds* rounds = window->rounds;
  free(window->transfers.items);
  free(window);
  if (--rounds->busy == 0)
    start_round(rounds);
}

static void access_file(Window* window, Direction direction, MPI_Offset start, MPI_Offset end, SimCallback then)
{
  const Rounds* rounds = window->rounds;
  file_charge_access(rounds->accesses[0]->file->body, host_of(rounds, window->aggregator), direction, start,
                     end - start, then, window);
}

static void write_whole(void* data)
{
  Window* window = data;
  access_file(window, WRITING, window->start, window->end, end_window);
}

static void write_next_run(void* data)
{
  Window* window = data;
  Extent run = extents_part(&window->runs, window->start, window->end);
  extents_erase(&window->runs, run.start, run.end);
  access_file(window, WRITING, run.start, run.end, window->runs.bytes > 0 ? write_next_run : end_window);
}

static void after_transfer(void* data)
{
  Window* window = data;
  if (--window->travelling > 0)
    return;
  if (window->rounds->direction == READING)
    end_window(window);
  else if (window->rounds->skips_holes)
    write_next_run(window);
  else if (window->bytes < window->end - window->start) /* the holes must keep what they hold */
    access_file(window, READING, window->start, window->end, write_whole);
  else
    write_whole(window);
}

static void exchange(void* data)
{
  Window* window = data;
  const Rounds* rounds = window->rounds;
  bool gathering = rounds->direction == WRITING;
  SimHost* host = host_of(rounds, window->aggregator);
  window->travelling = (int)window->transfers.count + 1;
  VECTOR_EACH (NodeContribution, transfer, &window->transfers) {
    SimHost* other = host_of(rounds, node_rank(rounds->nodes, transfer->node, 0));
    wire_stream(gathering ? other : host, gathering ? host : other, (double)transfer->bytes, after_transfer, window);
  }
  after_transfer(window);
}

static int64_t window_at(const Rounds* rounds, MPI_Offset offset)
{
  offset -= rounds->origin;
  return offset / rounds->domain_size * rounds->windows_per_domain + offset % rounds->domain_size / rounds->window_size;
}

static MPI_Offset window_end(const Rounds* rounds, int64_t number)
{
  MPI_Offset within = MIN((number % rounds->windows_per_domain + 1) * rounds->window_size, rounds->domain_size);
  return rounds->origin + number / rounds->windows_per_domain * rounds->domain_size + within;
}

static int64_t round_of(const Rounds* rounds, int64_t number)
{
  return rounds->deals_stripes ? number / rounds->aggregator_count : number % rounds->windows_per_domain;
}

static int aggregator_of(const Rounds* rounds, int64_t number)
{
  int64_t turn =
      rounds->deals_stripes ? rounds->origin / rounds->domain_size + number : number / rounds->windows_per_domain;
  return rounds->aggregators[turn % rounds->aggregator_count];
}

/* Queues the rank under the window of its next byte. A view for reading may overlap itself, and so lead back to a
 * window that is done; that byte is then charged to `earliest_window`. */
static void enqueue(Rounds* rounds, int rank, int64_t earliest_window)
{
  const FileAccess* access = rounds->accesses[rank];
  if (access->progress == access->region.end)
    return;
  int64_t number = window_at(rounds, region_offset(&access->region, access->progress));
  agenda_add(&rounds->waiting, &rounds->entries[rank], (double)MAX(number, earliest_window));
}

static void note_runs(Window* window, const Region* region, MPI_Count start, MPI_Count end)
{
  Cursor cursor = cursor_at(region->tile, GRAIN_BYTES, start, end - start);
  for (Run run; cursor_next(&cursor, &run);) {
    MPI_Offset offset = region->displacement + run.offset;
    extents_put(&window->runs, (Extent){.start = offset, .end = offset + run.size});
  }
}

static void plan_rank(Rounds* rounds, Window* window, int rank, MPI_Offset limit)
{
  FileAccess* access = rounds->accesses[rank];
  const Region* region = &access->region;
  MPI_Count position = access->progress;
  access->progress = region_search(region, position, limit);
  MPI_Offset start = region_offset(region, position);
  MPI_Offset end = region_offset_after(region, access->progress);
  window->start = MIN(window->start, start);
  window->end = MAX(window->end, MAX(end, start + 1));
  window->bytes += access->progress - position;
  if (rounds->skips_holes)
    note_runs(window, region, position, access->progress);
  if (rank == window->aggregator)
    return;
  int node = node_of(rounds->nodes, rank);
  if (rounds->tally[node] == 0)
    VECTOR_PUSH(&window->transfers, (NodeContribution){node, 0});
  rounds->tally[node] += access->progress - position;
}

static void plan_window(Rounds* rounds, int64_t number)
{
  Window* window = NEW(Window);
  *window = (Window){.rounds = rounds, .aggregator = aggregator_of(rounds, number), .start = INT64_MAX};
  for (AgendaEntry* entry; (entry = agenda_pop(&rounds->waiting, (double)number));) {
    int rank = (int)(entry - rounds->entries);
    plan_rank(rounds, window, rank, window_end(rounds, number));
    enqueue(rounds, rank, number + 1);
  }
  VECTOR_EACH (NodeContribution, transfer, &window->transfers) {
    transfer->bytes = rounds->tally[transfer->node];
    rounds->tally[transfer->node] = 0;
  }
  agenda_add(&rounds->planned, &window->entry, (double)round_of(rounds, number));
}

/* Stripes are planned a round at a time. Whole domains have to be planned at once, since a round takes from each. */
static void plan(Rounds* rounds)
{
  double key = agenda_first_key(&rounds->waiting);
  int64_t round = key < INFINITY ? round_of(rounds, (int64_t)key) : 0;
  for (; key < INFINITY && (!rounds->deals_stripes || round_of(rounds, (int64_t)key) == round);
       key = agenda_first_key(&rounds->waiting))
    plan_window(rounds, (int64_t)key);
}

static void finish(Rounds* rounds)
{
  free(rounds->aggregators);
  free(rounds->planned.heap.items);
  free(rounds->waiting.heap.items);
  free(rounds->entries);
  free(rounds->tally);
  rounds->done(rounds->data);
  free(rounds);
}

static void start_round(Rounds* rounds)
{
  plan(rounds);
  double round = agenda_first_key(&rounds->planned);
  if (round == INFINITY) {
    finish(rounds);
    return;
  }
  for (AgendaEntry* entry; (entry = agenda_pop(&rounds->planned, round));) {
    Window* window = CONTAINER_OF(entry, Window, entry);
    rounds->busy++;
    if (rounds->direction == WRITING)
      exchange(window);
    else
      access_file(window, READING, window->start, window->end, exchange);
  }
}

/* As cb_config_list has it: the first ranks of the first node, then those of the next. */
static void choose_aggregators(Rounds* rounds, int64_t per_node)
{
  const NodeLayout* nodes = rounds->nodes;
  rounds->aggregators = NEW_ARRAY(int, rounds->aggregator_count);
  for (int node = 0, chosen = 0; chosen < rounds->aggregator_count; node++)
    for (int seat = 0; seat < MIN(node_size(nodes, node), per_node) && chosen < rounds->aggregator_count; seat++)
      rounds->aggregators[chosen++] = node_rank(nodes, node, seat);
}

static int64_t divide_up(int64_t number, int64_t divisor)
{
  return number / divisor + (number % divisor > 0);
}

/* With Lustre's driver, domains are whole stripes. */
static void choose_domains(Rounds* rounds, int count)
{
  MPI_Offset start = INT64_MAX;
  MPI_Offset end = 0;
  for (int rank = 0; rank < count; rank++) {
    const Region* region = &rounds->accesses[rank]->region;
    if (region_size(region) == 0)
      continue;
    MPI_Offset first = region_offset(region, region->start);
    MPI_Offset last = region_offset_after(region, region->end);
    start = MIN(start, first);
    end = MAX(end, last);
  }
  const FileBody* body = rounds->accesses[0]->file->body;
  MPI_Offset grain = body->hints.driver == DRIVER_LUSTRE ? body->storage->striping.size : 1;
  rounds->origin = MIN(start, end) / grain * grain;
  MPI_Offset span = MAX(end - rounds->origin, 1);
  MPI_Offset least = span >> 50; /* the number of a window has to fit a double */
  rounds->domain_size =
      rounds->deals_stripes ? MAX(grain, least) : grain * divide_up(divide_up(span, rounds->aggregator_count), grain);
  rounds->window_size = rounds->deals_stripes ? rounds->domain_size : MAX(body->hints.window_size, least);
  rounds->windows_per_domain = divide_up(rounds->domain_size, rounds->window_size);
}

void rounds_run(FileAccess* const* accesses, int count, int aggregator_count, bool deals_stripes, SimCallback done,
                void* data)
{
  const File* file = accesses[0]->file;
  const NodeLayout* nodes = group_nodes(file->comm->group);
  Rounds* rounds = NEW(Rounds);
  *rounds = (Rounds){.accesses = accesses,
                     .nodes = nodes,
                     .direction = accesses[0]->direction,
                     .deals_stripes = deals_stripes,
                     .skips_holes = deals_stripes && file->body->hints.sieving_in_windows == SWITCH_DISABLE,
                     .aggregator_count = aggregator_count,
                     .entries = NEW_ARRAY(AgendaEntry, count),
                     .tally = NEW_ARRAY(MPI_Count, nodes->count),
                     .done = done,
                     .data = data};
  choose_aggregators(rounds, file->body->hints.aggregators_per_node);
  choose_domains(rounds, count);
  for (int rank = 0; rank < count; rank++) {
    accesses[rank]->progress = accesses[rank]->region.start;
    enqueue(rounds, rank, 0);
  }
  start_round(rounds);
}

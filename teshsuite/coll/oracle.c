/* Seeded trials of every collective against what the standard defines, in all three forms, with and without
 * MPI_IN_PLACE and gaps between the items, on the world, a shuffled copy of it and an intercommunicator.
 * Usage: oracle TRIALS */
#include "check.h"

#include <stdint.h>
#include <stdlib.h>

enum { MOST_RANKS = 64 };
static const uint64_t untouched = 0xdeadbeef;

/* What all ranks draw alike for one call. */
static struct {
  MPI_Comm comm;
  int inter, side, rank, size, peers;
  int form, count, in_place, root_side, root_rank, root, ordered;
  int send_gap, receive_gap;
} trial;

static MPI_Datatype types[2]; /* by gap */
static MPI_Op composition;

#define RUN(blocking, nonblocking, ...)                                                                                \
  do {                                                                                                                 \
    MPI_Request request = MPI_REQUEST_NULL;                                                                            \
    if (trial.form == 0)                                                                                               \
      MPI_##blocking(__VA_ARGS__, trial.comm);                                                                         \
    else if (trial.form == 1)                                                                                          \
      MPI_##nonblocking(__VA_ARGS__, trial.comm, &request);                                                            \
    else                                                                                                               \
      MPI_##blocking##_init(__VA_ARGS__, trial.comm, MPI_INFO_NULL, &request);                                         \
    finish(&request);                                                                                                  \
  } while (0)

static void finish(MPI_Request* request)
{
  for (int i = 0; trial.form == 2 && i < (trial.in_place ? 1 : 2); i++) {
    MPI_Start(request);
    MPI_Wait(request, MPI_STATUS_IGNORE);
  }
  if (trial.form == 2)
    MPI_Request_free(request);
  MPI_Wait(request, MPI_STATUS_IGNORE);
}

static uint64_t item(int side, int from, int to, int index)
{
  unsigned long long seed = ((side * 100ULL + from) * 100 + to) * 1000000 + index;
  return (uint64_t)draw(&seed, ~0U) << 32 | draw(&seed, ~0U) | 1;
}

/* Items are maps x -> low * x + high, whose composition is associative but not commutative. */
static uint64_t compose(uint64_t first, uint64_t second)
{
  uint32_t factor = (uint32_t)second;
  return (uint64_t)(uint32_t)(factor * (first >> 32) + (second >> 32)) << 32 | (uint32_t)(factor * first);
}

static void compose_all(void* in, void* inout, int* count, MPI_Datatype* type)
{
  int step = *type == types[0] ? 1 : 2;
  for (int i = 0; i < *count * step; i += step)
    ((uint64_t*)inout)[i] = compose(((uint64_t*)in)[i], ((uint64_t*)inout)[i]);
}

/* Blocks of items. Uneven ones lie in falling order, with an unused item between them. */
typedef struct Array {
  uint64_t *items, *expected;
  int step, length;
  MPI_Datatype type, all_types[MOST_RANKS];
  int counts[MOST_RANKS], starts[MOST_RANKS], byte_starts[MOST_RANKS];
} Array;

static int count_for(int uneven, int key)
{
  return uneven ? trial.count * (key % 3) / 2 + key % 2 : trial.count;
}

static Array array_new(int gap, int blocks, int uneven, int first_key)
{
  Array array = {.step = gap + 1, .type = types[gap]};
  for (int i = 0; i < blocks; i++) {
    int block = uneven ? blocks - 1 - i : i;
    array.counts[block] = count_for(uneven, first_key + block);
    array.starts[block] = array.length;
    array.byte_starts[block] = array.length * array.step * 8;
    array.all_types[block] = array.type;
    array.length += array.counts[block] + (uneven && blocks > 1);
  }
  array.length = array.length * array.step + 1;
  array.items = malloc(array.length * sizeof(uint64_t));
  array.expected = malloc(array.length * sizeof(uint64_t));
  for (int i = 0; i < array.length; i++)
    array.items[i] = array.expected[i] = untouched;
  return array;
}

static void expect(Array* array, int block, int side, int from, int to)
{
  for (int i = 0; i < array->counts[block]; i++)
    array->expected[(array->starts[block] + i) * array->step] = item(side, from, to, i);
}

static void fill(Array* array, int block, int to)
{
  expect(array, block, trial.side, trial.rank, to);
  for (int i = 0, at = array->starts[block] * array->step; i < array->counts[block]; i++, at += array->step)
    array->items[at] = array->expected[at];
}

static void verify(Array* array)
{
  for (int i = 0; i < array->length; i++)
    CHECK(array->items[i] == array->expected[i]);
  free(array->items);
  free(array->expected);
}

static int is_root(void)
{
  return trial.side == trial.root_side && trial.rank == trial.root_rank;
}

static int faces_root(void)
{
  return !trial.inter || trial.side != trial.root_side;
}

static int peer_side(void)
{
  return trial.side ^ trial.inter;
}

static void bcast(int unused)
{
  (void)unused;
  Array data = array_new(trial.rank % 2 ? trial.send_gap : trial.receive_gap, 1, 0, 0);
  if (is_root())
    fill(&data, 0, 0);
  else if (faces_root())
    expect(&data, 0, trial.root_side, trial.root_rank, 0);
  RUN(Bcast, Ibcast, data.items, trial.count, data.type, trial.root);
  verify(&data);
}

/* Gather, or with `to_all` allgather. */
static void gather_to(int to_all, int uneven)
{
  Array one = array_new(trial.send_gap, 1, uneven, trial.rank);
  Array all = array_new(trial.receive_gap, trial.peers, uneven, 0);
  int in_place = trial.in_place && (to_all || is_root());
  fill(in_place ? &all : &one, in_place ? trial.rank : 0, 0);
  for (int peer = 0; (to_all || is_root()) && peer < trial.peers; peer++)
    expect(&all, peer, peer_side(), peer, 0);
#define OWN in_place ? MPI_IN_PLACE : one.items, one.counts[0], one.type
  if (to_all && uneven)
    RUN(Allgatherv, Iallgatherv, OWN, all.items, all.counts, all.starts, all.type);
  else if (to_all)
    RUN(Allgather, Iallgather, OWN, all.items, trial.count, all.type);
  else if (uneven)
    RUN(Gatherv, Igatherv, OWN, all.items, all.counts, all.starts, all.type, trial.root);
  else
    RUN(Gather, Igather, OWN, all.items, trial.count, all.type, trial.root);
  verify(&one);
  verify(&all);
}

static void gather(int uneven)
{
  gather_to(0, uneven);
}

static void allgather(int uneven)
{
  gather_to(1, uneven);
}

static void scatter(int uneven)
{
  Array all = array_new(trial.send_gap, trial.peers, uneven, 0);
  Array one = array_new(trial.receive_gap, 1, uneven, trial.rank);
  int in_place = trial.in_place && is_root();
  for (int peer = 0; peer < trial.peers; peer++)
    fill(&all, peer, peer);
  if (faces_root() && !in_place)
    expect(&one, 0, trial.root_side, trial.root_rank, trial.rank);
  if (uneven)
    RUN(Scatterv, Iscatterv, all.items, all.counts, all.starts, all.type, OWN, trial.root);
  else
    RUN(Scatter, Iscatter, all.items, trial.count, all.type, OWN, trial.root);
  verify(&all);
  verify(&one);
}

static void alltoall(int variant)
{
  Array out = array_new(trial.send_gap, trial.peers, variant > 0, trial.rank);
  Array in = array_new(trial.receive_gap, trial.peers, variant > 0, trial.rank);
  for (int peer = 0; peer < trial.peers; peer++) {
    fill(trial.in_place ? &in : &out, peer, peer);
    expect(&in, peer, peer_side(), peer, trial.rank);
  }
  void* sent = trial.in_place ? MPI_IN_PLACE : out.items;
  if (variant == 0)
    RUN(Alltoall, Ialltoall, sent, trial.count, out.type, in.items, trial.count, in.type);
  else if (variant == 1)
    RUN(Alltoallv, Ialltoallv, sent, out.counts, out.starts, out.type, in.items, in.counts, in.starts, in.type);
  else
    RUN(Alltoallw, Ialltoallw, sent, out.counts, out.byte_starts, out.all_types, in.items, in.counts, in.byte_starts,
        in.all_types);
  verify(&out);
  verify(&in);
}

enum { REDUCE, ALLREDUCE, SCAN, EXSCAN, SCATTER_BLOCK, SCATTER_UNEVEN };

static void call_reduction(int kind, const void* operand, Array* result, const int* counts)
{
  MPI_Op op = trial.ordered ? composition : MPI_SUM;
  if (kind == REDUCE)
    RUN(Reduce, Ireduce, operand, result->items, trial.count, result->type, op, trial.root);
  else if (kind == ALLREDUCE)
    RUN(Allreduce, Iallreduce, operand, result->items, trial.count, result->type, op);
  else if (kind == SCAN)
    RUN(Scan, Iscan, operand, result->items, trial.count, result->type, op);
  else if (kind == EXSCAN)
    RUN(Exscan, Iexscan, operand, result->items, trial.count, result->type, op);
  else if (kind == SCATTER_BLOCK)
    RUN(Reduce_scatter_block, Ireduce_scatter_block, operand, result->items, counts[0], result->type, op);
  else
    RUN(Reduce_scatter, Ireduce_scatter, operand, result->items, counts, result->type, op);
}

static void reduction(int kind)
{
  if (trial.inter && (kind == SCAN || kind == EXSCAN))
    return;
  int counts[MOST_RANKS] = {0}, first = 0, kept = trial.count;
  if (kind >= SCATTER_BLOCK) { /* the two groups of an intercommunicator need one total */
    int part = (trial.count / 16 + 1) * (trial.inter ? trial.peers : 1);
    for (int i = 0; i < trial.size; i++)
      counts[i] = kind == SCATTER_BLOCK || (i ^ 1) >= trial.size ? part : i % 2 ? 2 * part : 0;
    for (int i = 0; i < trial.rank; i++)
      first += counts[i];
    kept = counts[trial.rank];
    trial.count = part * trial.size;
  }
  Array operand = array_new(trial.send_gap, 1, 0, 0), result = array_new(trial.send_gap, 1, 0, 0);
  int in_place = trial.in_place && (kind != REDUCE || is_root());
  fill(in_place ? &result : &operand, 0, 0);

  int ranks = kind == SCAN                  ? trial.rank + 1
              : kind == EXSCAN              ? trial.rank
              : kind != REDUCE || is_root() ? trial.peers
                                            : 0;
  for (int i = 0; ranks > 0 && i < kept; i++) {
    uint64_t value = item(peer_side(), 0, 0, first + i);
    for (int rank = 1; rank < ranks; rank++) {
      uint64_t next = item(peer_side(), rank, 0, first + i);
      value = trial.ordered ? compose(value, next) : value + next;
    }
    result.expected[i * result.step] = value;
  }
  call_reduction(kind, in_place ? MPI_IN_PLACE : operand.items, &result, counts);
  verify(&operand);
  verify(&result);
}

static const struct {
  void (*run)(int variant);
  int variants;
} collectives[] = {{bcast, 1}, {gather, 2}, {scatter, 2}, {allgather, 2}, {alltoall, 3}, {reduction, 6}};

static void run_trials(MPI_Comm comm, int side, int trials, unsigned long long* seed)
{
  trial.comm = comm;
  trial.side = side;
  MPI_Comm_test_inter(comm, &trial.inter);
  MPI_Comm_rank(comm, &trial.rank);
  MPI_Comm_size(comm, &trial.size);
  (trial.inter ? MPI_Comm_remote_size : MPI_Comm_size)(comm, &trial.peers);
  for (int i = 0; i < trials; i++)
    for (size_t which = 0; which < sizeof collectives / sizeof *collectives; which++)
      for (int variant = 0; variant < collectives[which].variants; variant++) {
        /* The last is large enough for a sender to wait for its receiver, where few ranks keep that quick. */
        const int counts[] = {0, 1, 2, 5, 37, 300, trial.size + trial.peers < 12 ? 9001 : 70};
        trial.count = counts[draw(seed, 7)];
        trial.form = (int)draw(seed, 3);
        trial.in_place = draw(seed, 3) == 0 && !trial.inter;
        trial.ordered = (int)draw(seed, 2);
        trial.send_gap = (int)draw(seed, 2);
        trial.receive_gap = (int)draw(seed, 2);
        trial.root_side = (int)draw(seed, 2) & trial.inter;
        trial.root_rank = (int)draw(seed, trial.root_side == side ? trial.size : trial.peers);
        trial.root = faces_root() ? trial.root_rank : is_root() ? MPI_ROOT : MPI_PROC_NULL;
        collectives[which].run(variant);
      }
  MPI_Barrier(comm);
}

int main(int argc, char** argv)
{
  int rank, size, trials = atoi(argv[1]);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  CHECK(size <= MOST_RANKS);
  types[0] = MPI_UINT64_T;
  MPI_Type_create_resized(MPI_UINT64_T, 0, 16, &types[1]);
  MPI_Type_commit(&types[1]);
  MPI_Op_create(compose_all, 0, &composition);

  unsigned long long seed = (unsigned long long)size;
  MPI_Comm shuffled, part, inter;
  run_trials(MPI_COMM_WORLD, 0, trials, &seed);
  MPI_Comm_split(MPI_COMM_WORLD, 0, rank * 5 % 7, &shuffled);
  run_trials(shuffled, 0, trials / 2, &seed);
  if (size > 1) {
    int side = rank % 3 == 1;
    MPI_Comm_split(MPI_COMM_WORLD, side, rank, &part);
    MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, !side, 0, &inter);
    run_trials(inter, side, trials / 2, &seed);
  }
  MPI_Finalize();
  return 0;
}

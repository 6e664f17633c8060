#include "sim/network/batch.h"

#include "base/pool.h"
#include "sim/network/expectation.h"

#include <string.h>

enum { LEAST_SORTED = 64, BUCKETS_FOR_A_TRANSFER = 4, FETCHED_AHEAD = 8 };

static Pool batches = POOL_OF(TransferBatch);

TransferBatch* batch_new(void)
{
  TransferBatch* batch = pool_take(&batches);
  batch->transfers = &batch->only;
  batch->count = 0;
  batch->room = 1;
  return batch;
}

static void replace_transfers(TransferBatch* batch, Transfer* transfers)
{
  if (batch->transfers != &batch->only)
    block_give(batch->transfers, batch->room * sizeof(Transfer));
  batch->transfers = transfers;
}

void batch_free(TransferBatch* batch)
{
  replace_transfers(batch, NULL);
  pool_give(&batches, batch);
}

TransferBatch* batch_at(Agenda* agenda, double key)
{
  const List* entries = &agenda_batch(agenda, key)->entries;
  if (list_is_empty(entries))
    agenda_add(agenda, &batch_new()->entry, key);
  return CONTAINER_OF(entries->last, TransferBatch, entry.link);
}

TransferBatch* batch_pop(Agenda* agenda, double limit)
{
  AgendaEntry* entry = agenda_pop(agenda, limit);
  return entry ? CONTAINER_OF(entry, TransferBatch, entry) : NULL;
}

NOINLINE void batch_grow(TransferBatch* batch)
{
  uint32_t room = 4 * batch->room;
  Transfer* transfers = block_take(room * sizeof *transfers);
  replace_transfers(batch, memcpy(transfers, batch->transfers, batch->count * sizeof *transfers));
  batch->room = room;
}

static NOINLINE void append(TransferBatch* batch, TransferBatch* later)
{
  for (uint32_t i = 0; i < later->count; i++)
    *batch_add(batch) = later->transfers[i];
  batch_free(later);
}

TransferBatch* batch_merge(TransferBatch* batch, TransferBatch* later)
{
  if (!batch)
    return later;
  append(batch, later);
  return batch;
}

static void sort_by_counting(TransferBatch* batch, int lowest, int highest)
{
  const Transfer *first = batch->transfers, *end = first + batch->count;
  int shift = 0;
  while ((size_t)(highest - lowest) >> shift >= BUCKETS_FOR_A_TRANSFER * (size_t)batch->count)
    shift++;
  size_t buckets = ((size_t)(highest - lowest) >> shift) + 1, bytes = (buckets + 1) * sizeof(uint32_t);
  uint32_t* starts = memset(block_take(bytes), 0, bytes);
  for (const Transfer* transfer = first; transfer < end; transfer++)
    starts[((transfer->receiver - lowest) >> shift) + 1]++;
  for (size_t i = 1; i < buckets; i++)
    starts[i] += starts[i - 1];
  Transfer* sorted = block_take(batch->room * sizeof *sorted);
  for (const Transfer* transfer = first; transfer < end; transfer++)
    sorted[starts[(transfer->receiver - lowest) >> shift]++] = *transfer;
  replace_transfers(batch, sorted);
  block_give(starts, bytes);
}

static NOINLINE void sort(TransferBatch* batch)
{
  int lowest = batch->transfers->receiver, highest = lowest;
  bool is_sorted = true;
  for (uint32_t i = 1; i < batch->count; i++) {
    int receiver = batch->transfers[i].receiver;
    is_sorted &= receiver >= highest;
    lowest = MIN(lowest, receiver);
    highest = MAX(highest, receiver);
  }
  if (!is_sorted)
    sort_by_counting(batch, lowest, highest);
}

void batch_sort(TransferBatch* batch)
{
  if (batch->count >= LEAST_SORTED)
    sort(batch);
}

void batch_arrive(TransferBatch* batch)
{
  for (const Transfer *transfer = batch->transfers, *end = transfer + batch->count; transfer < end; transfer++) {
    if (end - transfer > FETCHED_AHEAD) {
      prefetch_lines(transfer[FETCHED_AHEAD].data, 3);
      expectation_prefetch(transfer[FETCHED_AHEAD].receiver);
      expectation_prefetch_places(transfer[FETCHED_AHEAD / 2].receiver);
      expectation_prefetch_partner(transfer[FETCHED_AHEAD / 4].receiver);
    }
    transfer->arrived(transfer->data);
  }
  batch_free(batch);
}

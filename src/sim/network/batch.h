/* Inside the flow engine: transfers that have a date in common, in one array. */
#pragma once

#include "sim/kernel/clock.h"
#include "sim/network/route.h"

typedef struct Transfer {
  SimCallback arrived;
  void* data;
  Route* route;
  double volume; /* what is left to drain, in bytes divided by the bandwidth factor */
  int receiver;  /* see SimTransfer */
} Transfer;

/* The rate may be infinite. */
static inline void transfer_drain(Transfer* transfer, double rate, double elapsed)
{
  if (elapsed > 0)
    transfer->volume = MAX(0, transfer->volume - rate * elapsed);
}

typedef struct TransferBatch {
  AgendaEntry entry;
  Transfer* transfers;
  uint32_t count;
  uint32_t room;
  Transfer only; /* its room until it has more */
} TransferBatch;

TransferBatch* batch_new(void);
void batch_free(TransferBatch* batch);
/* The last of the agenda's batches with that key, which is made if there is none. */
TransferBatch* batch_at(Agenda* agenda, double key);
/* Removes and returns the first if its key is at most `limit`, else NULL. */
TransferBatch* batch_pop(Agenda* agenda, double limit);

void batch_grow(TransferBatch* batch);

/* The caller fills it in. */
static inline Transfer* batch_add(TransferBatch* batch)
{
  if (UNLIKELY(batch->count == batch->room))
    batch_grow(batch);
  return &batch->transfers[batch->count++];
}

/* Adds the second's transfers to the first, which may be NULL. Returns the one batch that is left. */
TransferBatch* batch_merge(TransferBatch* batch, TransferBatch* later);

/* Orders a large batch by receiver, as finely as linear time allows, and keeps the order of each receiver's. Ranks then
 * take their turns in the order in which they lie in memory, which the processor fetches ahead; and a batch looks the
 * same whatever order it was filled in. */
void batch_sort(TransferBatch* batch);

/* Calls back for each transfer, and frees the batch. */
void batch_arrive(TransferBatch* batch);

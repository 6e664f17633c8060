/* Priority queues that are quick when many entries have the same key, as the events of a parallel program do.
 * Entries of one key form a batch, in the order they came; only batches are kept in a heap. */
#pragma once

#include "base/list.h"
#include "base/vector.h"

#include <math.h>

typedef struct AgendaBatch {
  List entries;
  double key;
  struct Agenda* agenda;
  size_t place; /* in the heap */
} AgendaBatch;

/* A zeroed entry is in no agenda. */
typedef struct AgendaEntry {
  Link link;
  AgendaBatch* batch;
} AgendaEntry;

typedef struct AgendaNode {
  double key;
  size_t order; /* tells batches of one key apart */
  AgendaBatch* batch;
} AgendaNode;

/* A zeroed agenda is empty. */
typedef struct Agenda {
  VECTOR(AgendaNode) heap;
  AgendaBatch* latest; /* where the last entry went, if that batch still exists */
} Agenda;

AgendaBatch* agenda_batch_for(Agenda* agenda, double key);
void agenda_drop_batch(AgendaBatch* batch);

/* The batch that the next entry with that key joins. If it is empty, that entry must be added at once. */
static inline AgendaBatch* agenda_batch(Agenda* agenda, double key)
{
  return agenda->latest && agenda->latest->key == key ? agenda->latest : agenda_batch_for(agenda, key);
}

static inline void agenda_add(Agenda* agenda, AgendaEntry* entry, double key)
{
  entry->batch = agenda_batch(agenda, key);
  list_append(&entry->batch->entries, &entry->link);
}

/* Has no effect on an entry that is in no agenda. */
static inline void agenda_remove(AgendaEntry* entry)
{
  AgendaBatch* batch = entry->batch;
  if (!batch)
    return;
  entry->batch = NULL;
  list_remove(&batch->entries, &entry->link);
  if (list_is_empty(&batch->entries))
    agenda_drop_batch(batch);
}

/* INFINITY if the agenda is empty. */
static inline double agenda_first_key(const Agenda* agenda)
{
  return agenda->heap.count ? agenda->heap.items[0].key : INFINITY;
}

/* Removes and returns the first entry if its key is at most `limit`, else NULL. */
static inline AgendaEntry* agenda_pop(Agenda* agenda, double limit)
{
  if (!agenda->heap.count || agenda->heap.items[0].key > limit)
    return NULL;
  AgendaEntry* entry = CONTAINER_OF(agenda->heap.items[0].batch->entries.first, AgendaEntry, link);
  agenda_remove(entry);
  return entry;
}

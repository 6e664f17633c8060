#include "mpi/core/handle.h"

#include "base/log.h"
#include "base/pool.h"

#include <assert.h>
#include <string.h>

enum { FIRST_CAPACITY = 8 };

/* Handles that had places of their own have them in the larger table too. */
static COLD void grow(HandleTable* table)
{
  if (table->capacity == HANDLE_LIMIT / 2)
    log_fatal("a rank holds %d MPI handles at once, which is the limit", table->count);
  int capacity = MAX(2 * table->capacity, FIRST_CAPACITY);
  HandleSlot* slots = memset(block_take(capacity * sizeof *slots), 0, capacity * sizeof *slots);
  for (int i = 0; i < table->capacity; i++)
    if (table->slots[i].object)
      slots[table->slots[i].handle & (capacity - 1)] = table->slots[i];
  if (table->slots)
    block_give(table->slots, table->capacity * sizeof *slots);
  table->slots = slots;
  table->capacity = capacity;
}

static HandleSlot* claim_slot(HandleTable* table)
{
  if (2 * table->count == table->capacity)
    grow(table);
  HandleSlot* slot;
  do {
    table->latest = MAX((table->latest + 1) % HANDLE_LIMIT, HANDLE_FIRST);
    slot = &table->slots[table->latest & (table->capacity - 1)];
  } while (slot->object);
  slot->handle = table->latest;
  table->count++;
  return slot;
}

int handle_give(HandleTable* table, Object* object)
{
  if (object->handle) {
    handle_slot(table, object->handle)->holds++;
    return object->handle;
  }
  HandleSlot* slot = claim_slot(table);
  slot->object = object;
  slot->holds = 1;
  if (object->owner)
    object->handle = slot->handle;
  return slot->handle;
}

void handle_take_back(HandleTable* table, int handle)
{
  HandleSlot* slot = handle_slot(table, handle);
  Object* object = slot->object;
  if (--slot->holds == 0 && !object->owner)
    handle_retire(table, handle);
  object_release(object);
}

void handle_retire(HandleTable* table, int handle)
{
  HandleSlot* slot = handle_slot(table, handle);
  assert(slot);
  *slot = (HandleSlot){0};
  table->count--;
}

#include "mpi/core/handle.h"

#include "base/log.h"
#include "runtime/rank.h"

#include <limits.h>

static HandleSlot* claim_slot(HandleTable* table)
{
  if (table->first_free) {
    HandleSlot* slot = &table->slots.items[table->first_free - 1];
    table->first_free = slot->next_free;
    return slot;
  }
  int handle = HANDLE_FIRST + (int)table->slots.count;
  if (handle > HANDLE_INDEX_MASK)
    log_fatal("rank %d holds %zu MPI handles at once, which is the limit", rank_current->id, table->slots.count);
  VECTOR_PUSH(&table->slots, (HandleSlot){.handle = handle});
  return &table->slots.items[table->slots.count - 1];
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
  slot->object = NULL;
  slot->handle = (int)(((unsigned)handle + (1U << HANDLE_INDEX_BITS)) & INT_MAX);
  slot->next_free = table->first_free;
  table->first_free = (int)(slot - table->slots.items) + 1;
}

/* The integers by which a rank knows its objects. A stale or made-up one is recognised, never followed. */
#pragma once

#include "base/vector.h"
#include "mpi/core/object.h"

/* Smaller numbers are left to the predefined objects, which the bindings number. Above the index lies a count of
 * the slot's reuses, so that a freed handle does not come to mean a newer object. */
enum { HANDLE_FIRST = 4096, HANDLE_INDEX_BITS = 24, HANDLE_INDEX_MASK = (1 << HANDLE_INDEX_BITS) - 1 };

typedef struct HandleSlot {
  Object* object; /* NULL if the slot is free */
  int handle;
  union {
    int holds;     /* how often the user was given the handle and has not freed it */
    int next_free; /* index + 1 */
  };
} HandleSlot;

typedef struct HandleTable {
  VECTOR(HandleSlot) slots;
  int first_free; /* index + 1 */
} HandleTable;

static inline HandleSlot* handle_slot(const HandleTable* table, intptr_t handle)
{
  size_t index = (size_t)(handle & HANDLE_INDEX_MASK) - HANDLE_FIRST;
  return index < table->slots.count ? &table->slots.items[index] : NULL;
}

/* NULL unless the user holds `handle`. */
static inline Object* handle_find(const HandleTable* table, intptr_t handle)
{
  const HandleSlot* slot = handle_slot(table, handle);
  return slot && slot->handle == handle && slot->object && slot->holds > 0 ? slot->object : NULL;
}

/* Hands one of the caller's references to the user. An object of the rank's own always gets the same handle; a shared
 * one gets a new handle each time. */
int handle_give(HandleTable* table, Object* object);
/* The user gives up a handle, and the reference that went with it. */
void handle_take_back(HandleTable* table, int handle);
/* Frees the slot of an object that is being destroyed. */
void handle_retire(HandleTable* table, int handle);

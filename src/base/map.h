/* Hash maps from a pair of integers to a pointer. A zeroed Map is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Map {
  struct MapEntry* entries;
} Map;

/* NULL if the key is absent. */
void* map_get(const Map* map, uint64_t key, uint64_t subkey);
/* The key must be absent. */
void map_put(Map* map, uint64_t key, uint64_t subkey, void* value);
/* Returns the value that the key had, or NULL. */
void* map_remove(Map* map, uint64_t key, uint64_t subkey);
size_t map_count(const Map* map);
/* Visits the values in the order they were put. `visit` may remove the one it is given. */
void map_each(Map* map, void (*visit)(void* value, void* context), void* context);
/* Empties the map, passing each value to `release` unless that is NULL. */
void map_clear(Map* map, void (*release)(void* value));

uint64_t hash_bytes(const void* bytes, size_t size);

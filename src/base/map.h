/* Hash maps to a pointer, from a pair of integers or from a string of bytes. A zeroed map is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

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

typedef struct ByteMap {
  struct ByteMapEntry* entries;
} ByteMap;

/* Like the above. A key must have no padding, since all its bytes count. */
void* byte_map_get(const ByteMap* map, const void* key, size_t size);
/* Returns the map's copy of the key, which is aligned for any integer and lasts until it is removed. */
const void* byte_map_put(ByteMap* map, const void* key, size_t size, void* value);
void* byte_map_remove(ByteMap* map, const void* key, size_t size);

/* The two arguments for a key that is a string. */
#define TEXT_KEY(text) (text), strlen(text)

/* A number above 0 that stands for this text, and no other, for the rest of the run. */
uint64_t text_id(const char* text);

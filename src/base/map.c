#include "base/map.h"

#include "base/memory.h"
#include "base/pool.h"

#include <assert.h>

typedef struct MapKey {
  uint64_t key;
  uint64_t subkey;
} MapKey;

/* The highest bits of a product with an odd constant depend on every bit of the key. uthash uses the lowest bits of a
 * hash, so the high ones are folded into those. */
static uint64_t mix(uint64_t bits)
{
  bits *= 0x9e3779b97f4a7c15U;
  return bits ^ bits >> 32;
}

static unsigned hash_key(const MapKey* key)
{
  return (unsigned)mix(mix(mix(key->key) + key->subkey));
}

#define HASH_FUNCTION(key, size, hash) ((hash) = hash_key(key))
/* A map that is often empty makes its table each time. */
#define uthash_malloc(size) block_take(size)
#define uthash_free(block, size) block_give(block, size)
/* uthash stops growing a table whose keys spread badly, and each search then takes linear time. */
#define uthash_noexpand_fyi(table) assert(!"the hashes of a map's keys are not spread")
#include <uthash.h>

typedef struct MapEntry {
  MapKey key;
  void* value;
  UT_hash_handle hh;
} MapEntry;

static Pool entries = POOL_OF(MapEntry);

static MapEntry* find_entry(const Map* map, MapKey key)
{
  MapEntry* entry;
  HASH_FIND(hh, map->entries, &key, sizeof key, entry);
  return entry;
}

static void* remove_entry(Map* map, MapEntry* entry)
{
  void* value = entry->value;
  HASH_DEL(map->entries, entry);
  pool_give(&entries, entry);
  return value;
}

NOINLINE void* map_get(const Map* map, uint64_t key, uint64_t subkey)
{
  MapEntry* entry = find_entry(map, (MapKey){key, subkey});
  return entry ? entry->value : NULL;
}

NOINLINE void map_put(Map* map, uint64_t key, uint64_t subkey, void* value)
{
  MapEntry* entry = pool_take(&entries);
  entry->key = (MapKey){key, subkey};
  entry->value = value;
  HASH_ADD(hh, map->entries, key, sizeof entry->key, entry);
}

NOINLINE void* map_remove(Map* map, uint64_t key, uint64_t subkey)
{
  MapEntry* entry = find_entry(map, (MapKey){key, subkey});
  return entry ? remove_entry(map, entry) : NULL;
}

size_t map_count(const Map* map)
{
  return HASH_COUNT(map->entries);
}

void map_each(Map* map, void (*visit)(void* value, void* context), void* context)
{
  for (MapEntry *entry = map->entries, *next; entry; entry = next) {
    next = entry->hh.next;
    visit(entry->value, context);
  }
}

void map_clear(Map* map, void (*release)(void* value))
{
  while (map->entries) {
    void* value = remove_entry(map, map->entries);
    if (release)
      release(value);
  }
}

typedef struct ByteMapEntry {
  void* value;
  UT_hash_handle hh;
  uint64_t key[];
} ByteMapEntry;

static unsigned hash_bytes(const void* bytes, size_t size)
{
  unsigned hash;
  HASH_FNV(bytes, size, hash);
  return (unsigned)mix(hash);
}

static ByteMapEntry* find_bytes(const ByteMap* map, const void* key, size_t size)
{
  ByteMapEntry* entry;
  unsigned hash = hash_bytes(key, size);
  HASH_FIND_BYHASHVALUE(hh, map->entries, key, size, hash, entry);
  return entry;
}

void* byte_map_get(const ByteMap* map, const void* key, size_t size)
{
  ByteMapEntry* entry = find_bytes(map, key, size);
  return entry ? entry->value : NULL;
}

const void* byte_map_put(ByteMap* map, const void* key, size_t size, void* value)
{
  assert(!find_bytes(map, key, size));
  ByteMapEntry* entry = memory_allocate(sizeof *entry + size);
  entry->value = value;
  memcpy(entry->key, key, size);
  unsigned hash = hash_bytes(key, size);
  HASH_ADD_KEYPTR_BYHASHVALUE(hh, map->entries, entry->key, size, hash, entry);
  return entry->key;
}

void* byte_map_remove(ByteMap* map, const void* key, size_t size)
{
  ByteMapEntry* entry = find_bytes(map, key, size);
  if (!entry)
    return NULL;
  void* value = entry->value;
  HASH_DEL(map->entries, entry);
  free(entry);
  return value;
}

uint64_t text_id(const char* text)
{
  static ByteMap ids;
  uintptr_t id = (uintptr_t)byte_map_get(&ids, TEXT_KEY(text));
  if (!id) {
    id = HASH_COUNT(ids.entries) + 1;
    byte_map_put(&ids, TEXT_KEY(text), (void*)id);
  }
  return id;
}

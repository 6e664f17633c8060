#include "mpi/core/info.h"

#include "mpi/core/error.h"
#include "mpi/core/process.h"

#include <stdio.h>
#include <string.h>

/* Entries with a serial below this are found by a walk, and the others through the map. */
enum { WALKED_ENTRIES = 32 };

static void release_entry(Info* info, InfoEntry* entry)
{
  if (entry->serial >= WALKED_ENTRIES)
    byte_map_remove(&info->serials, TEXT_KEY(entry->key));
  free(entry->key);
  free(entry->value);
}

static void clear(Info* info)
{
  VECTOR_EACH (InfoEntry, entry, &info->entries)
    release_entry(info, entry);
  info->entries.count = 0;
}

static void destroy(Object* object)
{
  Info* info = (Info*)object;
  clear(info);
  free(info->entries.items);
  free(info);
}

static const ObjectType info_type = {.kind = OBJECT_INFO, .destroy = destroy};

Info info_environment = {.object = OBJECT_PREDEFINED(&info_type)};

Info* info_new(void)
{
  Info* info = NEW(Info);
  info->object = object_new(&info_type, process_current());
  return info;
}

static void append(Info* info, const char* key, const char* value)
{
  uintptr_t serial = info->entries.count ? info->entries.items[info->entries.count - 1].serial + 1 : 0;
  VECTOR_PUSH(&info->entries, (InfoEntry){text_copy(key), text_copy(value), serial});
  if (serial >= WALKED_ENTRIES)
    byte_map_put(&info->serials, TEXT_KEY(key), (void*)serial);
}

Info* info_copy(const Info* info)
{
  Info* copy = info_new();
  if (info)
    VECTOR_EACH (const InfoEntry, entry, &info->entries)
      append(copy, entry->key, entry->value);
  return copy;
}

static int compare_serial(const void* serial, const void* entry)
{
  uintptr_t wanted = (uintptr_t)serial, own = ((const InfoEntry*)entry)->serial;
  return (wanted > own) - (wanted < own);
}

static InfoEntry* find_entry(const Info* info, const char* key)
{
  if (!info)
    return NULL;
  for (size_t i = 0; i < info->entries.count && info->entries.items[i].serial < WALKED_ENTRIES; i++)
    if (strcmp(info->entries.items[i].key, key) == 0)
      return &info->entries.items[i];
  const void* serial = byte_map_get(&info->serials, TEXT_KEY(key));
  return serial ? bsearch(serial, info->entries.items, info->entries.count, sizeof(InfoEntry), compare_serial) : NULL;
}

const char* info_find(const Info* info, const char* key)
{
  const InfoEntry* entry = find_entry(info, key);
  return entry ? entry->value : NULL;
}

bool info_is_true(const Info* info, const char* key)
{
  const char* value = info_find(info, key);
  return value && strcmp(value, "true") == 0;
}

void info_put(Info* info, const char* key, const char* value)
{
  InfoEntry* entry = find_entry(info, key);
  if (!entry) {
    append(info, key, value);
    return;
  }
  char* old = entry->value;
  entry->value = text_copy(value);
  free(old);
}

void hints_accept(Info** kept, const Info* given, const Hint* hints)
{
  for (; given && hints->key; hints++) {
    const char* value = info_find(given, hints->key);
    if (value)
      info_put(*kept ? *kept : (*kept = info_new()), hints->key, value);
  }
}

Info* hints_report(const Info* kept, const Hint* hints)
{
  Info* report = info_new();
  for (; hints->key; hints++) {
    const char* value = info_find(kept, hints->key);
    if (value || hints->preset)
      append(report, hints->key, value ? value : hints->preset);
  }
  return report;
}

static void describe_environment(Info* info, const Rank* rank, int argc, char** argv)
{
  char text[MPI_MAX_INFO_VAL] = "";
  size_t length = 0;
  for (int i = 1; i < argc && length < sizeof text; i++)
    length += snprintf(text + length, sizeof text - length, "%s%s", i > 1 ? " " : "", argv[i]);
  if (argc > 0)
    append(info, "command", argv[0]);
  if (argc > 1)
    append(info, "argv", text);
  snprintf(text, sizeof text, "%d", rank->job->size);
  append(info, "maxprocs", text);
  append(info, "host", sim_host_name(rank->host));
}

COLD void info_describe_environment(const Process* process)
{
  clear(&info_environment);
  describe_environment(&info_environment, process->rank, process->rank->job->argc, process->rank->job->argv);
}

int info_create(Info** info)
{
  *info = info_new();
  return MPI_SUCCESS;
}

int info_create_env(int argc, char** argv, Info** info)
{
  const Job* job = rank_current->job;
  *info = info_new();
  describe_environment(*info, rank_current, argv ? argc : job->argc, argv ? argv : job->argv);
  return MPI_SUCCESS;
}

int info_dup(const Info* info, Info** copy)
{
  *copy = info_copy(info);
  return MPI_SUCCESS;
}

static int check_key(const char* key)
{
  if (!*key || strlen(key) >= MPI_MAX_INFO_KEY)
    return error_raise(MPI_ERR_INFO_KEY, "the key is %s", *key ? "longer than MPI_MAX_INFO_KEY" : "empty");
  return MPI_SUCCESS;
}

static int check_change(const Info* info, const char* key)
{
  return info->object.predefined ? error_raise(MPI_ERR_INFO, "MPI_INFO_ENV cannot be changed") : check_key(key);
}

int info_set(Info* info, const char* key, const char* value)
{
  int error = check_change(info, key);
  if (error)
    return error;
  if (strlen(value) > MPI_MAX_INFO_VAL)
    return error_raise(MPI_ERR_INFO_VALUE, "the value of \"%s\" is longer than MPI_MAX_INFO_VAL", key);
  info_put(info, key, value);
  return MPI_SUCCESS;
}

int info_delete(Info* info, const char* key)
{
  int error = check_change(info, key);
  if (error)
    return error;
  InfoEntry* entry = find_entry(info, key);
  if (!entry)
    return error_raise(MPI_ERR_INFO_NOKEY, "the key \"%s\" is not set", key);
  release_entry(info, entry);
  const InfoEntry* last = &info->entries.items[--info->entries.count];
  memmove(entry, entry + 1, (size_t)(last - entry) * sizeof *entry);
  return MPI_SUCCESS;
}

int info_get(const Info* info, const char* key, int length, char* value, bool* found)
{
  if (length < 0)
    return error_raise(MPI_ERR_ARG, "argument valuelen: %d is negative", length);
  const char* kept = info_find(info, key);
  if ((*found = kept != NULL))
    snprintf(value, (size_t)length + 1, "%s", kept);
  return check_key(key);
}

int info_get_string(const Info* info, const char* key, int* size, char* value, bool* found)
{
  if (*size < 0 || (*size > 0 && !value))
    return error_raise(MPI_ERR_ARG, "argument value: it cannot hold the %d characters of buflen", *size);
  const char* kept = info_find(info, key);
  if ((*found = kept != NULL))
    *size = snprintf(value, *size, "%s", kept) + 1;
  return check_key(key);
}

int info_get_value_length(const Info* info, const char* key, int* length, bool* found)
{
  const char* kept = info_find(info, key);
  if ((*found = kept != NULL))
    *length = (int)strlen(kept);
  return check_key(key);
}

int info_get_key_count(const Info* info, int* count)
{
  *count = (int)info->entries.count;
  return MPI_SUCCESS;
}

int info_get_key(const Info* info, int index, char* key)
{
  if (index < 0 || (size_t)index >= info->entries.count)
    return error_raise(MPI_ERR_ARG, "argument n: there is no key %d among %zu", index, info->entries.count);
  const char* kept = info->entries.items[index].key;
  memcpy(key, kept, strlen(kept) + 1);
  return MPI_SUCCESS;
}

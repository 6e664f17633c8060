#include "mpi/p2p/queue.h"

#include "base/memory.h"
#include "base/pool.h"

#include <assert.h>

enum { WALKED_ENTRIES = 24 };

/* A pattern says which fields of an envelope are replaced by wildcards. */
enum { EXACT = 0, WILD_SOURCE = 1, WILD_TAG = 2, PATTERN_COUNT = 4 };

/* A receive is filed under its own envelope. A message is filed under each pattern that has been searched for. */
typedef struct QueueIndex {
  Map buckets;       /* Lists of IndexRecords, oldest first */
  unsigned patterns; /* a bit for each pattern under which the entries are filed */
  uint64_t next_order;
} QueueIndex;

typedef struct IndexRecord {
  Link links[PATTERN_COUNT];
  List* buckets[PATTERN_COUNT];
  QueueEntry* entry;
  uint64_t order;
} IndexRecord;

static Pool records = POOL_OF(IndexRecord), buckets = POOL_OF(List);

static uint64_t bucket_key(const Envelope* envelope, int pattern)
{
  uint32_t source = pattern & WILD_SOURCE ? MPI_ANY_SOURCE : envelope->source;
  uint32_t tag = pattern & WILD_TAG ? MPI_ANY_TAG : envelope->tag;
  return (uint64_t)source << 32 | tag;
}

static void file_entry(QueueIndex* index, QueueEntry* entry, int pattern)
{
  if (!entry->record) {
    entry->record = pool_take(&records);
    entry->record->entry = entry;
    entry->record->order = index->next_order++;
  }
  uint64_t key = bucket_key(&entry->envelope, pattern);
  List* bucket = map_get(&index->buckets, entry->envelope.context, key);
  if (!bucket) {
    *(bucket = pool_take(&buckets)) = (List){0};
    map_put(&index->buckets, entry->envelope.context, key, bucket);
  }
  list_append(bucket, &entry->record->links[pattern]);
  entry->record->buckets[pattern] = bucket;
}

static void unfile_entry(QueueIndex* index, QueueEntry* entry, int pattern)
{
  List* bucket = entry->record->buckets[pattern];
  list_remove(bucket, &entry->record->links[pattern]);
  if (list_is_empty(bucket))
    pool_give(&buckets, map_remove(&index->buckets, entry->envelope.context, bucket_key(&entry->envelope, pattern)));
}

static void require_index(Queue* queue, int pattern)
{
  if (!queue->index)
    queue->index = NEW(QueueIndex);
  if (queue->index->patterns & 1U << pattern)
    return;
  queue->index->patterns |= 1U << pattern;
  LIST_EACH (QueueEntry, entry, &queue->entries, link)
    file_entry(queue->index, entry, pattern);
}

/* The oldest record in the bucket for `key`, in which records are linked by their entry `filed_as`. */
static const IndexRecord* oldest_filed(const QueueIndex* index, uint64_t context, uint64_t key, int filed_as)
{
  const List* bucket = map_get(&index->buckets, context, key);
  return bucket ? (const IndexRecord*)(bucket->first - filed_as) : NULL;
}

static NOINLINE void add_to_index(QueueIndex* index, QueueEntry* entry)
{
  for (int pattern = 0; pattern < PATTERN_COUNT; pattern++)
    if (index->patterns & 1U << pattern)
      file_entry(index, entry, pattern);
}

void queue_append(Queue* queue, QueueEntry* entry)
{
  entry->record = NULL;
  list_append(&queue->entries, &entry->link);
  if (UNLIKELY(queue->index))
    add_to_index(queue->index, entry);
}

static NOINLINE void remove_from_index(Queue* queue, QueueEntry* entry)
{
  for (int pattern = 0; pattern < PATTERN_COUNT; pattern++)
    if (queue->index->patterns & 1U << pattern)
      unfile_entry(queue->index, entry, pattern);
  pool_give(&records, entry->record);
  if (list_is_empty(&queue->entries)) {
    free(queue->index);
    queue->index = NULL;
  }
}

void queue_remove(Queue* queue, QueueEntry* entry)
{
  assert(!queue->index == !entry->record);
  list_remove(&queue->entries, &entry->link);
  if (UNLIKELY(queue->index))
    remove_from_index(queue, entry);
}

static NOINLINE QueueEntry* look_up_receive(Queue* receives, const Envelope* message)
{
  require_index(receives, EXACT);
  const IndexRecord* oldest = NULL;
  for (int pattern = 0; pattern < PATTERN_COUNT; pattern++) {
    const IndexRecord* record = oldest_filed(receives->index, message->context, bucket_key(message, pattern), EXACT);
    if (record && (!oldest || record->order < oldest->order))
      oldest = record;
  }
  return oldest ? oldest->entry : NULL;
}

static NOINLINE QueueEntry* look_up_message(Queue* messages, const Envelope* receive)
{
  int pattern = (receive->source == MPI_ANY_SOURCE ? WILD_SOURCE : 0) | (receive->tag == MPI_ANY_TAG ? WILD_TAG : 0);
  require_index(messages, pattern);
  const IndexRecord* record = oldest_filed(messages->index, receive->context, bucket_key(receive, pattern), pattern);
  return record ? record->entry : NULL;
}

QueueEntry* queue_find_receive(Queue* receives, const Envelope* message)
{
  assert(message->source != MPI_ANY_SOURCE && message->tag != MPI_ANY_TAG);
  int steps_left = receives->index ? 1 : WALKED_ENTRIES;
  LIST_EACH (QueueEntry, entry, &receives->entries, link) {
    if (envelope_matches(&entry->envelope, message))
      return entry;
    if (--steps_left == 0)
      return look_up_receive(receives, message);
  }
  return NULL;
}

QueueEntry* queue_find_message(Queue* messages, const Envelope* receive)
{
  int steps_left = messages->index ? 1 : WALKED_ENTRIES;
  LIST_EACH (QueueEntry, entry, &messages->entries, link) {
    if (envelope_matches(receive, &entry->envelope))
      return entry;
    if (--steps_left == 0)
      return look_up_message(messages, receive);
  }
  return NULL;
}

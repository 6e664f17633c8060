#include "runtime/libc/open_files.h"

#include "base/vector.h"
#include "runtime/libc/real.h"
#include "runtime/state.h"
#include "runtime/threads/real_threads.h"

#include <stdio.h>
#include <stdio_ext.h>

/* glibc's list of all streams. */
FILE* _IO_iter_begin(void);
void _IO_list_lock(void);
void _IO_list_unlock(void);
void _IO_link_in(FILE* stream);
void _IO_un_link(FILE* stream);

/* Among a stream's _flags, and its _flags2. */
enum { IS_LISTED = 0x80, NEEDS_LOCK = 0x80 };

__thread Opener open_files_opener __attribute__((tls_model("initial-exec")));
const Rank* (*open_files_owner_of)(int descriptor);

/* A rank's list goes through the field that libc's did, and ends here, so that the field tells its members from streams
 * that are in no list. libc's lock guards it. */
static char end_mark;
#define END_OF_LIST ((FILE*)(void*)&end_mark)

static FILE** list_of(RankState* rank)
{
  if (!rank->open_streams)
    rank->open_streams = END_OF_LIST;
  return &rank->open_streams;
}

/* libc lists a stream before it opens the file, and again afterwards. In between, those of all other ranks could come
 * to lie before it. */
void open_files_note_opening(void)
{
  _IO_list_lock();
  FILE* newest = _IO_iter_begin();
  if (newest && newest->_fileno == -1)
    _IO_un_link(newest);
  _IO_list_unlock();
}

FILE* open_files_add(FILE* stream)
{
  if (!stream)
    return NULL;
  _IO_un_link(stream);
  _IO_list_lock();
  FILE** list = list_of(thread_state->rank);
  stream->_chain = *list;
  *list = stream;
  _IO_list_unlock();
  return stream;
}

static bool remove_from(RankState* rank, FILE* stream)
{
  FILE** place = list_of(rank);
  while (*place != stream && *place != END_OF_LIST)
    place = &(*place)->_chain;
  if (*place == END_OF_LIST)
    return false;
  *place = stream->_chain;
  stream->_chain = NULL;
  return true;
}

/* Only a library that ranks share, or a real thread, closes a stream of another than the running rank. */
void open_files_remove(FILE* stream)
{
  if (stream->_flags & IS_LISTED || !stream->_chain || !thread_state)
    return;
  _IO_list_lock();
  bool is_removed = remove_from(thread_state->rank, stream);
  for (int id = 0; !is_removed && id < rank_count(); id++)
    is_removed = remove_from(rank_state(rank_with_id(id)), stream);
  _IO_list_unlock();
}

/* libc marks the streams in its own list when the first thread starts, and all that are opened later. */
COLD void open_files_need_locks(void)
{
  static bool is_done;
  if (is_done)
    return;
  is_done = true;
  _IO_list_lock();
  for (int id = 0; id < rank_count(); id++)
    for (FILE* stream = *list_of(rank_state(rank_with_id(id))); stream != END_OF_LIST; stream = stream->_chain)
      stream->_flags2 |= NEEDS_LOCK;
  _IO_list_unlock();
}

void open_files_hand_back(Rank* rank)
{
  for (FILE **list = list_of(rank_state(rank)), *stream; (stream = *list) != END_OF_LIST;) {
    *list = stream->_chain;
    if (threads_have_started || real_threads_exist()) /* one that will not run again may hold its lock */
      __fsetlocking(stream, FSETLOCKING_BYCALLER);
    _IO_link_in(stream);
  }
}

/* The lists may change while the rank is blocked, so its streams are picked first. libc still has those that were not
 * opened by a rank's own call. */
static int flush_streams(bool with_unowned)
{
  VECTOR(FILE*) picked = {0};
  int result = 0;
  bench_end();
  _IO_list_lock();
  for (FILE* stream = *list_of(thread_state->rank); stream != END_OF_LIST; stream = stream->_chain)
    if (__fpending(stream) > 0)
      VECTOR_PUSH(&picked, stream);
  for (FILE* stream = _IO_iter_begin(); stream; stream = stream->_chain) {
    if (__fpending(stream) == 0)
      continue;
    const Rank* owner = open_files_owner_of ? open_files_owner_of(stream->_fileno) : NULL;
    if (owner == rank_current)
      VECTOR_PUSH(&picked, stream);
    else if (!owner && with_unowned)
      result |= REAL(fflush)(stream);
  }
  _IO_list_unlock();
  bench_begin();
  VECTOR_EACH (FILE*, stream, &picked)
    result |= REAL(fflush)(*stream);
  free(picked.items);
  return result;
}

int open_files_flush(void)
{
  return flush_streams(true);
}

void open_files_flush_at_exit(void)
{
  flush_streams(false);
}

#include "runtime/libc/open_files.h"

#include "base/vector.h"
#include "runtime/libc/real.h"
#include "runtime/memory/heap_observer.h"
#include "runtime/memory/heap_use.h"
#include "runtime/timing/bench.h"

#include <gnu/libc-version.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>

/* glibc's list of all streams. */
extern FILE* _IO_list_all;
FILE* _IO_iter_begin(void);
void _IO_list_lock(void);
void _IO_list_unlock(void);
/* All of fclose but freeing the stream. */
int _IO_file_close_it(FILE* stream);

enum { IS_LISTED = 0x80 /* among a stream's flags */, SHORT_SEARCH = 32 };

__thread Opener open_files_opener __attribute__((tls_model("initial-exec")));
const OpenFiles* open_files;

/* The list may change while the rank is blocked, so its streams are picked first. The search for them passes those of
 * all ranks, and is not the program's work. */
static int flush_streams(bool with_untimed)
{
  VECTOR(FILE*) own = {0};
  int result = 0;
  int left = with_untimed ? INT_MAX : open_files->count_of(rank_current);
  bench_end();
  _IO_list_lock();
  for (FILE* stream = _IO_iter_begin(); stream && left > 0; stream = stream->_chain) {
    const Rank* owner = open_files->owner_of(stream->_fileno);
    left -= owner == rank_current;
    if (owner == rank_current && __fpending(stream) > 0)
      VECTOR_PUSH(&own, stream);
    else if (!owner && with_untimed && __fpending(stream) > 0)
      result |= REAL(fflush)(stream);
  }
  _IO_list_unlock();
  bench_begin();
  VECTOR_EACH (FILE*, stream, &own)
    result |= REAL(fflush)(*stream);
  free(own.items);
  return result;
}

int open_files_flush(void)
{
  return open_files ? flush_streams(true) : REAL(fflush)(NULL);
}

void open_files_flush_at_exit(void)
{
  if (open_files && open_files->count_of(rank_current) > 0)
    flush_streams(false);
}

/* Before version 2.40, fclose searches the list for the stream, past those of all ranks. So a stream that lies deep in
 * it is closed in place, and many are then taken out together; but not for an observer of the heap, which needs each
 * block freed by its rank. */

static size_t closed_in_place, listed_at_last_sweep;

static bool is_deep_in_list(const FILE* stream)
{
  int depth = 0;
  _IO_list_lock();
  for (const FILE* other = _IO_iter_begin(); other && other != stream && depth < SHORT_SEARCH; other = other->_chain)
    depth++;
  _IO_list_unlock();
  return depth == SHORT_SEARCH && strverscmp(gnu_get_libc_version(), "2.40") < 0;
}

static void free_closed_streams(void)
{
  closed_in_place = listed_at_last_sweep = 0;
  _IO_list_lock();
  for (FILE **place = &_IO_list_all, *stream; (stream = *place);) {
    if (stream->_flags & IS_LISTED || stream->_fileno != -1) {
      place = &stream->_chain;
      listed_at_last_sweep++;
    } else {
      *place = stream->_chain;
      REAL(fclose)(stream);
    }
  }
  _IO_list_unlock();
}

int open_files_close(FILE* stream)
{
  if (!(stream->_flags & IS_LISTED) || heap_observer || !is_deep_in_list(stream))
    return REAL(fclose)(stream);
  flockfile(stream);
  stream->_flags &= ~IS_LISTED;
  int result = _IO_file_close_it(stream);
  funlockfile(stream);
  if (heap_use_is_counted)
    heap_use_add(-(int64_t)malloc_usable_size(stream));
  if (++closed_in_place > SHORT_SEARCH + listed_at_last_sweep / 4) {
    bench_end(); /* this is not the program's work */
    free_closed_streams();
    bench_begin();
  }
  return result;
}

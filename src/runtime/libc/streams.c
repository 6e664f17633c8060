#include "runtime/libc/streams.h"

#include "runtime/libc/descriptors.h"
#include "runtime/libc/real.h"
#include "runtime/state.h"

#include <fcntl.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

/* Only a line that is longer than this can be cut by another rank's. */
enum { LINE_BYTES = 1 << 16 };

typedef struct Output {
  char* unfinished;
  size_t length;
} Output;

/* The bytes of libc's stdin: its descriptor, its buffer and its place in it. */
typedef struct Input {
  char bytes[sizeof(FILE)];
} Input;

struct Streams {
  Input* input; /* NULL for an empty one */
  Output outputs[2];
};

static FILE* standard[3];
static Input unread_input;
static int null_device;

int streams_number(const FILE* stream)
{
  for (int number = 0; stream && number < 3; number++)
    if (stream == standard[number])
      return number;
  return -1;
}

FILE* streams_at(int number)
{
  return standard[number];
}

static Streams* streams_of(RankState* rank)
{
  if (!rank->streams)
    rank->streams = NEW(Streams);
  return rank->streams;
}

static void start_input(int descriptor)
{
  memcpy((void*)standard[0], &unread_input, sizeof unread_input);
  standard[0]->_fileno = descriptor;
}

void streams_prepare(RankState* reader)
{
  static char buffers[2][LINE_BYTES];
  standard[0] = stdin;
  standard[1] = stdout;
  standard[2] = stderr;
  for (int i = 0; i < 2; i++) {
    REAL(fflush)(standard[i + 1]);
    REAL(setvbuf)(standard[i + 1], buffers[i], _IOLBF, LINE_BYTES);
  }
  null_device = descriptors_prepare();
  memcpy(&unread_input, (void*)stdin, sizeof unread_input);
  streams_of(reader)->input = memory_copy(&unread_input, sizeof unread_input);
}

static bool has_pending(const FILE* stream)
{
  return stream->_IO_write_ptr != stream->_IO_write_base;
}

static NOINLINE void take_streams(RankState* rank)
{
  Streams* streams = streams_of(rank);
  if (streams->input) {
    memcpy(streams->input, (void*)standard[0], sizeof(Input));
    start_input(null_device);
    standard[0]->_flags |= _IO_EOF_SEEN; /* so that libc makes no buffer for it */
  }
  for (int i = 0; i < 2; i++) {
    FILE* stream = standard[i + 1];
    if (has_pending(stream)) {
      Output* output = &streams->outputs[i];
      output->length = stream->_IO_write_ptr - stream->_IO_write_base;
      output->unfinished = memory_copy(stream->_IO_write_base, output->length);
      __fpurge(stream);
    }
  }
}

static NOINLINE void give_outputs(Streams* streams)
{
  for (int i = 0; i < 2; i++) {
    Output* output = &streams->outputs[i];
    if (output->unfinished) {
      fwrite(output->unfinished, 1, output->length, standard[i + 1]);
      free(output->unfinished);
      output->unfinished = NULL;
    }
  }
}

void streams_switch(RankState* from, RankState* to)
{
  if (from && (from->streams || has_pending(standard[1]) || has_pending(standard[2])))
    take_streams(from);
  descriptors_switch_to(to);
  if (!to->streams)
    return;
  if (to->streams->input)
    memcpy((void*)standard[0], to->streams->input, sizeof(Input));
  give_outputs(to->streams);
}

void streams_finish(RankState* rank, bool is_last)
{
  descriptors_switch_to(rank);
  if (rank->streams)
    give_outputs(rank->streams);
  for (int number = 1; number <= 2; number++) {
    FILE* stream = standard[number];
    if (!has_pending(stream))
      continue;
    if (!is_last && !descriptors_is_own(number))
      putc('\n', stream);
    REAL(fflush)(stream);
  }
}

/* What was written goes to the old file, and what is read comes from the new one. */
static void leave_file(int number)
{
  if (number != STDIN_FILENO) {
    REAL(fflush)(standard[number]);
    return;
  }
  Streams* streams = streams_of(rank_state(rank_current));
  if (!streams->input)
    streams->input = NEW(Input);
  start_input(STDIN_FILENO);
}

int streams_redirect(int number, int descriptor)
{
  if (fcntl(descriptor, F_GETFD) < 0)
    return -1;
  leave_file(number);
  return descriptors_replace(number, descriptor);
}

int streams_close(int number)
{
  leave_file(number);
  return descriptors_close(number);
}

void streams_share_among_threads(void)
{
  for (int number = 0; number < 3; number++)
    __fsetlocking(standard[number], FSETLOCKING_BYCALLER);
}

void streams_ignore_locks(void)
{
  extern FILE* _IO_list_all; /* NOLINT(bugprone-reserved-identifier): glibc's list of streams */
  for (FILE* stream = _IO_list_all; stream; stream = stream->_chain)
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
}

int streams_input_descriptor(void)
{
  return standard[STDIN_FILENO]->_fileno;
}

bool streams_is_shared(int number)
{
  return rank_count() > 1 && !descriptors_is_own(number);
}

#include "recording/text/lines.h"

#include "base/log.h"
#include "recording/format/writer.h"
#include "recording/text/constants.h"
#include "runtime/launch/command_line.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { PIECE_BYTES = 1536, SPARE_DESCRIPTORS = 64 };

static VECTOR(char*) paths; /* by rank, or one for all */
/* The lines of a file for all ranks, sorted into a stream for each: its number, and the line with a null. */
static Recording sorted;

void text_lines_refuse(const TextLines* lines, const char* format, ...)
{
  char problem[300];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem, sizeof problem, format, arguments);
  va_end(arguments);
  for (char* letter = problem; *letter; letter++)
    *letter = isprint((unsigned char)*letter) ? *letter : '?';
  log_fatal("%s:%" PRIu64 ": %s", lines->path, lines->number, problem);
}

static TextLines lines_in(const char* path)
{
  return (TextLines){path, .descriptor = -1};
}

static void release(TextLines* lines)
{
  if (lines->descriptor >= 0)
    close(lines->descriptor);
  free(lines->stream.block);
  lines->descriptor = -1;
  lines->stream = (StreamReader){0};
}

/* Adds to the start of a line that is left in the block. False at the end of the file. */
static bool read_piece(TextLines* lines)
{
  StreamReader* stream = &lines->stream;
  size_t left = (size_t)(stream->end - stream->at);
  if (left > 0)
    memmove(stream->block, stream->at, left);
  if (left > LARGEST_BLOCK / 2)
    text_lines_refuse(lines, "the next line is longer than the limit of %d MiB", LARGEST_BLOCK >> 21);
  if (2 * left >= lines->room)
    stream->block = memory_resize(stream->block, (lines->room = MAX(2 * lines->room, PIECE_BYTES)) + 1, 1);
  if (lines->descriptor < 0)
    lines->descriptor = open(lines->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  ssize_t count = lines->descriptor < 0
                      ? -1
                      : pread(lines->descriptor, stream->block + left, lines->room - left, (off_t)lines->offset);
  if (count < 0)
    log_fatal("cannot read the trace %s: %m", lines->path);
  static int descriptors;
  if (lines->descriptor >= (descriptors ? descriptors : (descriptors = getdtablesize())) - SPARE_DESCRIPTORS) {
    close(lines->descriptor);
    lines->descriptor = -1;
  }
  if (memchr(stream->block + left, '\0', (size_t)count))
    log_fatal("%s is neither a recording nor a text trace in UTF-8", lines->path);
  stream->at = stream->block;
  stream->end = stream->block + left + count;
  if (lines->offset == 0 && count >= 3 && memcmp(stream->at, "\xef\xbb\xbf", 3) == 0)
    stream->at += 3;
  for (uint8_t* end = stream->block; (end = memchr(end, '\r', (size_t)(stream->end - end))); end++)
    if (end + 1 < stream->end && end[1] != '\n')
      *end = '\n';
  lines->offset += (uint64_t)count;
  return count > 0;
}

static void note_comment(const TextLines* lines, const char* comment)
{
  static ByteMap told;
  if (strncmp(comment, TEXT_KEY(TEXT_LACKS)) != 0 || byte_map_get(&told, TEXT_KEY(comment)))
    return;
  byte_map_put(&told, TEXT_KEY(comment), &told);
  log_warning("%s lacks %.200s", lines->path, comment + strlen(TEXT_LACKS));
}

/* The next line of the file that says something. */
static char* next_in_file(TextLines* lines)
{
  StreamReader* stream = &lines->stream;
  for (;;) {
    char* end = stream->at ? memchr(stream->at, '\n', (size_t)(stream->end - stream->at)) : NULL;
    if (!end && read_piece(lines))
      continue;
    if (stream->at == stream->end)
      return NULL;
    char* line = (char*)stream->at;
    stream->at = end ? (uint8_t*)end + 1 : stream->end;
    *(end ? end : (char*)stream->end) = '\0';
    lines->number++;
    line = skip_blanks(line);
    if (*line == '#')
      note_comment(lines, line);
    else if (*line)
      return line;
  }
}

/* -1 unless the line begins with a number and a blank. */
static int take_rank(char** line)
{
  int rank = 0;
  char* letter = *line;
  for (; isdigit((unsigned char)*letter) && rank < RANK_LIMIT; letter++)
    rank = 10 * rank + *letter - '0';
  if (letter == *line || !is_blank(*letter) || rank >= RANK_LIMIT)
    return -1;
  *line = skip_blanks(letter);
  return rank;
}

static int sort_lines(const char* path)
{
  FILE* file = tmpfile();
  if (!file)
    log_fatal("cannot make a temporary file to sort the lines of %s in: %m", path);
  Writer writer;
  char notes[32];
  snprintf(notes, sizeof notes, "ranks=%d\n", RANK_LIMIT);
  writer_open(&writer, fileno(file), notes);
  VECTOR(StreamWriter) streams = {0};
  TextLines lines = lines_in(path);
  for (char* line; (line = next_in_file(&lines));) {
    int rank = take_rank(&line);
    if (rank < 0)
      text_lines_refuse(&lines, "the line does not begin with a rank below the limit of %d, and an action", RANK_LIMIT);
    while (streams.count <= (size_t)rank)
      VECTOR_PUSH(&streams, (StreamWriter){.header = {.kind = BLOCK_EVENTS, .rank = (uint32_t)streams.count}});
    StreamWriter* stream = &streams.items[rank];
    put_unsigned(&stream->bytes, lines.number);
    put_text(&stream->bytes, line);
    if (stream->bytes.count >= PIECE_BYTES)
      writer_flush(&writer, stream);
  }
  release(&lines);
  VECTOR_EACH (StreamWriter, stream, &streams) {
    if (!stream->latest && stream->bytes.count == 0)
      log_fatal("%s has lines of rank %zu, but none of rank %" PRIu32, path, streams.count - 1, stream->header.rank);
    writer_flush(&writer, stream);
    free(stream->bytes.items);
  }
  free(streams.items);
  writer_release(&writer);
  if ((errno = writer.error))
    log_fatal("cannot write a temporary file to sort the lines of %s in: %m", path);
  if (streams.count == 0)
    log_fatal("%s is empty", path);
  recording_open(&sorted, path, fileno(file));
  return (int)streams.count;
}

/* SMPI looks for it from the current folder, which is where a list was if it has not been moved. */
static char* listed_path(const TextLines* list, char* line)
{
  for (char* end = line + strlen(line); is_blank(end[-1]);)
    *--end = '\0';
  const char* slash = strrchr(list->path, '/');
  char* beside = text_format("%.*s%s", slash && *line != '/' ? (int)(slash + 1 - list->path) : 0, list->path, line);
  if (access(beside, R_OK) == 0)
    return beside;
  free(beside);
  if (access(line, R_OK) != 0)
    text_lines_refuse(list, "this is neither an action nor a trace that can be read: %.150s", line);
  return text_copy(line);
}

int text_trace_open(const char* path)
{
  TextLines list = lines_in(path);
  for (char* line; (line = next_in_file(&list));) {
    if (paths.count == 0 && take_rank(&(char*){line}) >= 0)
      break;
    if (paths.count == RANK_LIMIT)
      text_lines_refuse(&list, "it lists more traces than the limit of %d", RANK_LIMIT);
    VECTOR_PUSH(&paths, listed_path(&list, line));
  }
  release(&list);
  if (paths.count == 0)
    VECTOR_PUSH(&paths, text_copy(path));
  return paths.count > 1 ? (int)paths.count : sort_lines(paths.items[0]);
}

TextLines text_lines_of(int rank)
{
  TextLines lines = lines_in(paths.items[paths.count > 1 ? rank : 0]);
  lines.rank = rank;
  if (paths.count == 1)
    lines.stream = stream_reader(&sorted, BLOCK_EVENTS, rank, 0);
  return lines;
}

char* text_lines_next(TextLines* lines)
{
  char* line = NULL;
  if (paths.count > 1) {
    line = next_in_file(lines);
    if (line && take_rank(&line) != lines->rank)
      text_lines_refuse(lines, "the list has this trace for rank %d, but the line does not begin with that",
                        lines->rank);
  } else if (lines->stream.at != lines->stream.end || stream_advance(&lines->stream)) {
    lines->number = take_unsigned(&lines->stream);
    line = (char*)take_text(&lines->stream);
  }
  if (!line)
    release(lines);
  return line;
}

/* The calls that would let one rank disturb the streams of the others. See runtime/libc/streams.h and open_files.h. */
#include "runtime/libc/interposed/interposed.h"

#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

EXPORT bool keep_in_step_with_stdio(bool wanted) __asm__("_ZNSt8ios_base15sync_with_stdioEb");

/* The number of a rank's standard stream, else -1. */
static int number_of(const FILE* stream)
{
  return called_by_rank() ? streams_number(stream) : -1;
}

/* An empty standard input reads from another descriptor. */
EXPORT int fileno(FILE* stream)
{
  return number_of(stream) < 0 ? REAL(fileno)(stream) : number_of(stream);
}

/* Flushing a shared output does nothing: it is line-buffered, and writing an unfinished line would let another rank's
 * text follow on it. */
EXPORT int fflush(FILE* stream)
{
  if (!stream && called_on_rank_stack())
    return open_files_flush();
  int number = number_of(stream);
  return number > STDIN_FILENO && streams_is_shared(number) ? 0 : REAL(fflush)(stream);
}

EXPORT int fflush_unlocked(FILE* stream)
{
  return stream ? REAL(fflush_unlocked)(stream) : fflush(NULL);
}

/* libc's would miss the rank's streams. Its fcloseall, too, only flushes. */
EXPORT int fcloseall(void)
{
  return called_on_rank_stack() ? open_files_flush() : REAL(fcloseall)();
}

EXPORT void _flushlbf(void)
{
  if (called_on_rank_stack())
    open_files_flush();
  else
    REAL(_flushlbf)();
}

/* The caller's buffer is not used: it may be a global, which holds another rank's bytes when that rank flushes all
 * streams. Its size decides that of the writes, so the stream gets one like it, which libc will free as its own. */
EXPORT int setvbuf(FILE* stream, char* buffer, int mode, size_t size)
{
  enum { USER_BUFFER_FLAG = 1 };
  int number = number_of(stream);
  if (number >= STDIN_FILENO)
    return number > STDIN_FILENO ? 0 : REAL(setvbuf)(stream, NULL, mode, size);
  if (!called_by_rank() || !buffer || mode == _IONBF || size == 0)
    return REAL(setvbuf)(stream, buffer, mode, size);
  char* own = malloc(size);
  int result = REAL(setvbuf)(stream, own, mode, size);
  if (own && stream->_IO_buf_base == own)
    stream->_flags &= ~USER_BUFFER_FLAG;
  else
    free(own);
  return result;
}

EXPORT void setbuffer(FILE* stream, char* buffer, size_t size)
{
  setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, size);
}

EXPORT void setbuf(FILE* stream, char* buffer)
{
  setbuffer(stream, buffer, BUFSIZ);
}

/* std::ios::sync_with_stdio(false) would give all ranks one buffer that only the caller's std::cout knows. */
bool keep_in_step_with_stdio(bool wanted)
{
  static bool (*real)(bool);
  if (called_by_rank())
    return true;
  if (!real)
    real = (bool (*)(bool))real_symbol("_ZNSt8ios_base15sync_with_stdioEb");
  return real(wanted);
}

EXPORT FILE* fdopen(int descriptor, const char* mode)
{
  return own_new_stream(REAL(fdopen)(descriptor, mode));
}

EXPORT FILE* fmemopen(void* buffer, size_t size, const char* mode)
{
  return own_new_stream(REAL(fmemopen)(buffer, size, mode));
}

EXPORT FILE* fopencookie(void* cookie, const char* mode, cookie_io_functions_t functions)
{
  return own_new_stream(REAL(fopencookie)(cookie, mode, functions));
}

EXPORT FILE* tmpfile(void)
{
  return own_new_stream(REAL(tmpfile)());
}

EXPORT FILE* tmpfile64(void)
{
  return tmpfile();
}

EXPORT FILE* freopen(const char* path, const char* mode, FILE* stream)
{
  int number = number_of(stream);
  if (number < 0) {
    open_files_remove(stream);
    return own_new_stream(REAL(freopen)(path, mode, stream));
  }
  if (!path)
    return stream;
  FILE* opened = fopen(path, mode);
  if (!opened)
    return NULL;
  bool redirected = streams_redirect(number, fileno(opened)) >= 0;
  fclose(opened);
  return redirected ? stream : NULL;
}

EXPORT FILE* freopen64(const char* path, const char* mode, FILE* stream)
{
  return freopen(path, mode, stream);
}

EXPORT int fclose(FILE* stream)
{
  if (number_of(stream) >= 0)
    return freopen("/dev/null", "r+", stream) ? 0 : EOF;
  open_files_remove(stream);
  return REAL(fclose)(stream);
}

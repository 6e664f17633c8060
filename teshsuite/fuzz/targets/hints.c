/* The input is the file that ROMIO_HINTS names. */
#include "mpi/io/hints.h"
#include "runtime/rank.h"

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

Rank* rank_current = &(Rank){0};

int LLVMFuzzerTestOneInput(const char* bytes, size_t size)
{
  int file = memfd_create("hints", 0);
  if (write(file, bytes, size) != (ssize_t)size)
    abort();
  char* path = text_format("/proc/self/fd/%d", file);
  setenv("ROMIO_HINTS", path, true);
  FileHints hints = file_hints_at_open(NULL);
  assert(hints.window_size > 0 && hints.sieve_size[READING] > 0 && hints.sieve_size[WRITING] > 0);
  assert(hints.aggregators >= 0 && hints.striping.count >= -1 && hints.striping.size >= 0);
  object_release(file_hints_report(&hints, hints.striping));
  free(path);
  close(file);
  return 0;
}

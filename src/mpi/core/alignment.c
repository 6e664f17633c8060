#include "mpi/core/alignment.h"

#include "mpi/core/error.h"
#include "runtime/memory/footprint.h"

#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

size_t alignment_asked(const Info* info)
{
  const char* hint = info_find(info, "mpi_minimum_memory_alignment");
  size_t asked = hint ? strtoull(hint, NULL, 10) : 0;
  bool is_power_of_two = (asked & (asked - 1)) == 0;
  return is_power_of_two ? MAX(asked, alignof(max_align_t)) : alignof(max_align_t);
}

void* allocate_for_user(MPI_Aint size, size_t alignment)
{
  void* memory;
  if (posix_memalign(&memory, alignment, MAX(size, 1)) == 0) {
    footprint_add(memory, (size_t)size);
    return memory;
  }
  error_raise(MPI_ERR_NO_MEM, "%lld bytes cannot be allocated", (long long)size);
  return NULL;
}

/* Large blocks stay unpaid until they are touched. */
void* allocate_zeroed_for_user(MPI_Aint size, size_t alignment)
{
  enum { LARGE = 1 << 20 };
  char* memory = allocate_for_user(size, alignment);
  if (!memory)
    return NULL;
  size_t page = getpagesize(), head = size < LARGE ? 0 : -(uintptr_t)memory % page;
  size_t dropped = size < LARGE ? 0 : (size - head) / page * page;
  if (dropped > 0 && madvise(memory + head, dropped, MADV_DONTNEED) != 0)
    dropped = 0;
  memset(memory, 0, head);
  memset(memory + head + dropped, 0, size - head - dropped);
  return memory;
}

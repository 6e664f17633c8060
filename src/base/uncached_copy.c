#include "base/uncached_copy.h"

#include "base/macros.h"

#include <string.h>

#ifdef __x86_64__
#include <emmintrin.h>

enum { LINE = 64 };

void uncached_copy(void* to, const void* from, size_t size)
{
  char* target = to;
  const char* source = from;
  size_t done = MIN(-(uintptr_t)to % LINE, size);
  memcpy(to, from, done);
  for (; done + LINE <= size; done += LINE)
#pragma GCC unroll 4
    for (size_t part = done; part < done + LINE; part += sizeof(__m128i))
      _mm_stream_si128((void*)(target + part), _mm_loadu_si128((const void*)(source + part)));
  memcpy(target + done, source + done, size - done);
}

void uncached_copies_order(void)
{
  _mm_sfence();
}
#else
void uncached_copy(void* to, const void* from, size_t size)
{
  memcpy(to, from, size);
}

void uncached_copies_order(void) {}
#endif

#include "runtime/diagnosis/explanation.h"

#include "runtime/memory/address.h"

#include <stdarg.h>
#include <stdio.h>

void explanation_add(Explanation* explanation, const char* format, ...)
{
  char note[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(note, sizeof note, format, arguments);
  va_end(arguments);
  VECTOR_PUSH(&explanation->notes, text_copy(note));
}

const char* describe_ranks(const int* ranks, size_t count)
{
  enum { ENOUGH = 48 };
  static char text[2 * ENOUGH + 32];
  int length = snprintf(text, sizeof text, count == 1 ? "rank " : "ranks ");
  for (size_t first = 0, last = 0; first < count; first = ++last) {
    if (length > ENOUGH) {
      snprintf(text + length, sizeof text - length, ", ... (%zu in all)", count);
      break;
    }
    while (last + 1 < count && ranks[last + 1] == ranks[last] + 1)
      last++;
    length += snprintf(text + length, sizeof text - length, "%s%d", first ? ", " : "", ranks[first]);
    if (last > first)
      length += snprintf(text + length, sizeof text - length, "-%d", ranks[last]);
  }
  return text;
}

void thread_explain(const Thread* thread, Explanation* explanation)
{
  explanation->rank = thread->rank;
  if (thread->reason.explain)
    thread->reason.explain(rank_address(thread->rank, thread->reason.subject, 1), explanation);
}

#include "instr/stream.h"

#include "base/vector.h"

#include <assert.h>

typedef void (*Reader)(const Event* event);

enum { KIND_BITS = 32 };

unsigned stream_wanted;

static VECTOR(Reader) readers[KIND_BITS]; /* by the bit of the kind */

void stream_subscribe(unsigned kinds, Reader read)
{
  assert(rank_count() == 0 || (stream_wanted & EVENT_STATE_ENDED && kinds == (EVENT_STATE_BEGAN | EVENT_STATE_ENDED)));
  for (int bit = 0; bit < KIND_BITS; bit++)
    if (kinds >> bit & 1)
      VECTOR_PUSH(&readers[bit], read);
  stream_wanted |= kinds;
}

void stream_emit(const Event* event)
{
  int bit = __builtin_ctz(event->kind);
  for (size_t i = 0; i < readers[bit].count; i++) /* a reader may subscribe another */
    readers[bit].items[i](event);
}

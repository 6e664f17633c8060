#include "mpi/datatype/buffer.h"

#include "base/option.h"
#include "mpi/datatype/cursor.h"
#include "runtime/run.h"

#include <stdlib.h>
#include <string.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))

OPTION(
    contents, .name = "orrery/contents", .type = OPTION_FLAG, .preset = "yes",
    .help =
        "With no, MPI neither reads nor writes the buffers that it is given. For benchmarks, which ignore their data.");

bool buffers_are_absent;

static void read_option(void)
{
  buffers_are_absent |= !contents.flag;
}

RUN_OBSERVER(buffering, .run_began = read_option);

typedef enum PackDirection { PACK, UNPACK } PackDirection;

static ALWAYS_INLINE void copy_runs(char* to, MPI_Count to_stride, const char* from, MPI_Count from_stride,
                                    MPI_Count count, size_t size)
{
#pragma GCC unroll 4
  for (MPI_Count i = 0; i < count; i++)
    memcpy(to + i * to_stride, from + i * from_stride, size);
}

static ALWAYS_INLINE void move_runs(PackDirection direction, char* typed, const Stripe* stripe, char* packed,
                                    size_t size)
{
  if (direction == PACK)
    copy_runs(packed, (MPI_Count)size, typed, stripe->stride, stripe->count, size);
  else
    copy_runs(typed, stripe->stride, packed, (MPI_Count)size, stripe->count, size);
}

/* With a size that the compiler knows, a run is a few moves and no call. */
static ALWAYS_INLINE void move_stripe(PackDirection direction, char* typed, const Stripe* stripe, char* packed)
{
#define SIZED(size)                                                                                                    \
  case size:                                                                                                           \
    move_runs(direction, typed, stripe, packed, size);                                                                 \
    break;
  switch (stripe->first.size) {
    /* clang-format off */
    SIZED(1) SIZED(2) SIZED(4) SIZED(8) SIZED(12) SIZED(16) SIZED(24) SIZED(32) SIZED(64)
        /* clang-format on */
        default : move_runs(direction, typed, stripe, packed, (size_t)stripe->first.size);
  }
}

char* buffer_stripe(const Buffer* buffer, const Stripe* stripe)
{
  if (!buffer->owner || stripe->count == 1)
    return buffer_run(buffer, stripe->first.offset, stripe->first.size);
  char* first = address_add(buffer->base, stripe->first.offset);
  MPI_Count reach = (stripe->count - 1) * stripe->stride;
  ptrdiff_t shift = 0;
  if (!rank_span_shift(buffer->owner, address_add(first, MIN(reach, 0)), llabs(reach) + stripe->first.size, &shift))
    return NULL;
  return address_add(first, shift);
}

static ALWAYS_INLINE void move_scattered(PackDirection direction, const Buffer* buffer, MPI_Count position,
                                         MPI_Count size, char* packed)
{
  Cursor cursor = cursor_at(buffer->type, GRAIN_BYTES, position, size);
  for (Stripe stripe; cursor_next_stripe(&cursor, &stripe); packed += stripe.count * stripe.first.size) {
    char* start = buffer_stripe(buffer, &stripe);
    if (LIKELY(start)) {
      move_stripe(direction, start, &stripe, packed);
      continue;
    }
    for (MPI_Count i = 0; i < stripe.count; i++)
      move_runs(direction, buffer_run(buffer, stripe.first.offset + i * stripe.stride, stripe.first.size),
                &(Stripe){.count = 1}, packed + i * stripe.first.size, (size_t)stripe.first.size);
  }
}

/* These two stay out of line, so that the dense cases need no frame. */
static NOINLINE void gather(const Buffer* from, MPI_Count position, MPI_Count size, char* packed)
{
  move_scattered(PACK, from, position, size, packed);
}

static NOINLINE void scatter(const Buffer* to, MPI_Count position, MPI_Count size, const char* packed)
{
  move_scattered(UNPACK, to, position, size, (char*)packed);
}

void buffer_pack(const Buffer* from, MPI_Count position, MPI_Count size, void* packed)
{
  if (size == 0 || buffer_is_phantom(from))
    return;
  if (from->type->dense)
    memmove(packed, buffer_run(from, from->type->true_lower_bound + position, size), (size_t)size);
  else
    gather(from, position, size, packed);
}

void buffer_unpack(const Buffer* to, MPI_Count position, MPI_Count size, const void* packed)
{
  if (size == 0 || buffer_is_phantom(to))
    return;
  if (to->type->dense)
    memmove(buffer_run(to, to->type->true_lower_bound + position, size), packed, (size_t)size);
  else
    scatter(to, position, size, packed);
}

/* Between two scattered buffers, in pieces that stay in the processor's first cache. */
static void relay(const Buffer* to, const Buffer* from, MPI_Count size)
{
  static char piece[8192];
  for (MPI_Count position = 0; position < size; position += sizeof piece) {
    MPI_Count length = MIN(size - position, (MPI_Count)sizeof piece);
    gather(from, position, length, piece);
    scatter(to, position, length, piece);
  }
}

NOINLINE void buffer_copy(const Buffer* to, const Buffer* from, MPI_Count size)
{
  if (size == 0 || buffer_is_phantom(to) || buffer_is_phantom(from))
    return;
  if (from->type->dense)
    buffer_unpack(to, 0, size, buffer_run(from, from->type->true_lower_bound, size));
  else if (to->type->dense)
    gather(from, 0, size, buffer_run(to, to->type->true_lower_bound, size));
  else
    relay(to, from, size);
}

#include "mpi/rma/regions.h"

#include "mpi/core/nodes.h"
#include "mpi/datatype/cursor.h"

#include <search.h>

/* Wide enough that no displacement, however wild, overflows. */
typedef __int128 Position;

typedef struct AddressRange {
  Position start;
  Position end;
} AddressRange;

/* Ranges that overlap are equal, so that one search finds both a conflict and a container. */
static int compare_ranges(const void* left, const void* right)
{
  const AddressRange *a = left, *b = right;
  return a->end <= b->start ? -1 : a->start >= b->end;
}

static AddressRange* find_region(const Win* win, AddressRange range)
{
  AddressRange** found = tfind(&range, &win->regions, compare_ranges);
  return found ? *found : NULL;
}

static int require_dynamic(const Win* win)
{
  if (win->body->flavor == MPI_WIN_FLAVOR_DYNAMIC)
    return MPI_SUCCESS;
  return win_fail(win, NO_TARGET, MPI_ERR_RMA_FLAVOR,
                  "only a window from MPI_Win_create_dynamic takes attached memory");
}

int win_attach(Win* win, void* base, MPI_Aint size)
{
  AddressRange range = {(intptr_t)base, (Position)(intptr_t)base + size};
  if (require_dynamic(win))
    return MPI_ERR_RMA_FLAVOR;
  if (size == 0) {
    win->empty_regions++;
    return MPI_SUCCESS;
  }
  const AddressRange* other = find_region(win, range);
  if (other)
    return win_fail(win, NO_TARGET, MPI_ERR_RMA_ATTACH, "the %lld bytes overlap %lld that are attached already",
                    (long long)size, (long long)(other->end - other->start));
  if (!tsearch(memory_copy(&range, sizeof range), &win->regions, compare_ranges))
    memory_exhausted(sizeof range);
  OBSERVE(window_attached, win, base, size);
  return MPI_SUCCESS;
}

int win_detach(Win* win, const void* base)
{
  if (require_dynamic(win))
    return MPI_ERR_RMA_FLAVOR;
  AddressRange* region = find_region(win, (AddressRange){(intptr_t)base, (Position)(intptr_t)base + 1});
  if (region && region->start == (intptr_t)base) {
    OBSERVE(window_detached, win, base, (MPI_Aint)(region->end - region->start));
    tdelete(region, &win->regions, compare_ranges);
    free(region);
  } else if (win->empty_regions > 0) {
    win->empty_regions--;
  } else {
    return win_fail(win, NO_TARGET, MPI_ERR_BASE, "no attached memory starts at that address");
  }
  return MPI_SUCCESS;
}

void regions_clear(Win* win)
{
  tdestroy(win->regions, free);
}

/* It may run through several regions that touch. */
static bool is_attached(const Win* win, AddressRange range)
{
  for (const AddressRange* region; (region = find_region(win, (AddressRange){range.start, range.start + 1}));
       range.start = region->end)
    if (region->end >= range.end)
      return true;
  return false;
}

/* A datatype may pick its pieces from regions that lie far apart. */
static NOINLINE bool runs_are_attached(const Win* win, const Buffer* memory)
{
  Cursor cursor = cursor_at(memory->type, GRAIN_BYTES, 0, memory->size);
  for (Run run; cursor_next(&cursor, &run);) {
    Position start = (Position)(intptr_t)memory->base + run.offset;
    if (!is_attached(win, (AddressRange){start, start + run.size}))
      return false;
  }
  return true;
}

/* The part of another rank of the host counts too, since a rank may spin on that. */
static bool is_in_window(const Win* win, const char* address)
{
  const NodeLayout* nodes = win->body->flavor == MPI_WIN_FLAVOR_SHARED ? win->comm->group->nodes : NULL;
  int node = nodes ? node_of(nodes, win->comm->rank) : 0;
  for (int seat = 0; nodes && seat < node_size(nodes, node); seat++) {
    const Win* other = win->body->members[node_rank(nodes, node, seat)];
    if (other && (size_t)(address - other->base) < (size_t)other->size)
      return true;
  }
  return (size_t)(address - win->base) < (size_t)win->size ||
         find_region(win, (AddressRange){(intptr_t)address, (Position)(intptr_t)address + 1});
}

bool windows_expose(const void* address)
{
  const HandleTable* handles = &process_current()->handles;
  for (int i = 0; i < handles->capacity; i++) {
    const Object* object = handles->slots[i].object;
    if (object && object->type->kind == OBJECT_WIN && is_in_window((const Win*)object, address))
      return true;
  }
  return false;
}

int win_locate(const Win* origin, int rank, MPI_Aint displacement, MPI_Count count, Datatype* type, Buffer* memory)
{
  const Win* target = origin->body->members[rank];
  bool dynamic = origin->body->flavor == MPI_WIN_FLAVOR_DYNAMIC;
  if (displacement < 0 && !dynamic)
    return win_fail(origin, rank, MPI_ERR_DISP, "the displacement %lld is negative", (long long)displacement);
  Position offset = (Position)displacement * target->unit, reach = (Position)(count - 1) * type->extent;
  AddressRange range = {offset + type->true_lower_bound + MIN(reach, 0),
                        offset + type->true_lower_bound + type->true_extent + MAX(reach, 0)};
  if ((Position)count * type->size > INT64_MAX)
    return win_fail(origin, rank, MPI_ERR_COUNT, "%lld items hold more than 2^63 bytes", (long long)count);
  *memory = buffer_of((char*)((uintptr_t)target->base + (uintptr_t)offset), count, type, win_rank(target));
  if (memory->size == 0)
    return MPI_SUCCESS;
  if (dynamic && !is_attached(target, range) && !runs_are_attached(target, memory))
    return win_fail(origin, rank, MPI_ERR_RMA_RANGE, "the %lld bytes at that address are not all attached",
                    (long long)memory->size);
  if (!dynamic && (range.start < 0 || range.end > target->size))
    return win_fail(origin, rank, MPI_ERR_RMA_RANGE, "bytes %.0Lf to %.0Lf are not all inside its %lld bytes",
                    (long double)range.start, (long double)(range.end - 1), (long long)target->size);
  return MPI_SUCCESS;
}

#include "bindings/fortran/call.h"

#include "base/memory.h"
#include "bindings/frame.h"
#include "bindings/sentinels.h"

void* fortran_address(void* address)
{
  size_t offset = (uintptr_t)address - (uintptr_t)&orrerysentinels_;
  if (LIKELY(offset >= sizeof(FortranSentinels)))
    return address;
  switch (offset) {
    case offsetof(FortranSentinels, in_place):
      return MPI_IN_PLACE;
    case offsetof(FortranSentinels, buffer_automatic):
      return MPI_BUFFER_AUTOMATIC;
    case offsetof(FortranSentinels, unweighted):
      return MPI_UNWEIGHTED;
    case offsetof(FortranSentinels, weights_empty):
      return MPI_WEIGHTS_EMPTY;
    default:
      return NULL; /* as all the others are in C */
  }
}

void fortran_begin(FortranCall* call, const void* site)
{
  call->steps = NULL;
  call->used = 0;
  frame_fortran_site = site;
}

void fortran_end(FortranCall* call, int error, int* ierror)
{
  call->error = error;
  for (FortranStep *step = call->steps, *next; step; step = next) {
    next = step->next;
    if (step->finish)
      step->finish(step);
    if (step->allocated)
      free(step);
  }
  if (ierror)
    *ierror = error;
}

void* fortran_step(FortranCall* call, size_t bytes, void (*finish)(const FortranStep* step), void* fortran, size_t size)
{
  size_t total = sizeof(FortranStep) + (bytes + 15) / 16 * 16;
  bool fits = total <= sizeof call->room - call->used;
  FortranStep* step = fits ? (FortranStep*)(call->room + call->used) : memory_allocate(total);
  call->used += fits ? total : 0;
  *step = (FortranStep){call->steps, finish, fortran, size, !fits};
  call->steps = step;
  return step->c;
}

/* Stores only what has changed, since an argument that the call leaves alone may be a constant. */
static void narrow(const FortranStep* step)
{
  int* integers = step->fortran;
  const MPI_Aint* wide = (const MPI_Aint*)step->c;
  for (size_t i = 0; i < step->size; i++)
    if (integers[i] != (int)wide[i])
      integers[i] = (int)wide[i];
}

void* fortran_handles(FortranCall* call, int* handles, MPI_Count count, bool writable)
{
  count = MAX(count, 0);
  MPI_Aint* wide = fortran_step(call, count * sizeof *wide, writable ? narrow : NULL, handles, count);
  for (MPI_Count i = 0; i < count; i++)
    wide[i] = handles[i];
  return wide;
}

MPI_Aint* fortran_widened(FortranCall* call, const int* integers, MPI_Count count)
{
  return fortran_handles(call, (int*)integers, count, false);
}

MPI_Aint* fortran_narrowed(FortranCall* call, int* integer)
{
  return fortran_handles(call, integer, 1, true);
}

static void count_from_one(const FortranStep* step)
{
  int* indices = step->fortran;
  const int* count = *(int* const*)step->c;
  for (int i = 0; i < *count; i++)
    if (indices[i] != MPI_UNDEFINED)
      indices[i]++;
}

int* fortran_indices(FortranCall* call, int* indices, int* count)
{
  *(int**)fortran_step(call, sizeof count, count_from_one, indices, 0) = count;
  return indices;
}

#include "mpi/coll/blocks.h"

#include "base/memory.h"

void blocks_retain(Blocks* blocks)
{
  object_retain(blocks->first.type);
  if (!blocks->counts)
    return;
  blocks->counts = memory_copy(blocks->counts, blocks->length * sizeof(MPI_Count));
  blocks->displacements = memory_copy(blocks->displacements, blocks->length * sizeof(MPI_Count));
  if (!blocks->types)
    return;
  blocks->types = memory_copy(blocks->types, blocks->length * sizeof(Datatype*));
  for (int i = 0; i < blocks->length; i++)
    object_retain(blocks->types[i]);
}

void blocks_release(Blocks* blocks)
{
  object_release(blocks->first.type);
  if (!blocks->counts)
    return;
  for (int i = 0; blocks->types && i < blocks->length; i++)
    object_release(blocks->types[i]);
  free(blocks->counts);
  free(blocks->displacements);
  free(blocks->types);
}

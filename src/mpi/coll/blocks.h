/* A user's buffer in a collective call, as one block for each peer. */
#pragma once

#include "mpi/datatype/buffer.h"

typedef struct Blocks {
  Buffer first;     /* without `counts`, every block has this shape; else it gives the base, the owner and the type */
  MPI_Count stride; /* the bytes from each block to the next, or else those of one unit of `displacements` */
  MPI_Count* counts;
  MPI_Count* displacements;
  Datatype** types; /* NULL if all blocks have the type of `first` */
  int length;       /* of the arrays */
  bool in_place;    /* the user gave MPI_IN_PLACE */
} Blocks;

/* False for an argument that is not significant on this rank. */
static inline bool blocks_are_given(const Blocks* blocks)
{
  return blocks->first.type != NULL;
}

static inline Buffer blocks_at(const Blocks* blocks, int index)
{
  const Buffer* first = &blocks->first;
  if (!blocks->counts)
    return buffer_of(address_add(first->base, index * blocks->stride), first->count, first->type, first->owner);
  return buffer_of(address_add(first->base, blocks->displacements[index] * blocks->stride), blocks->counts[index],
                   blocks->types ? blocks->types[index] : first->type, first->owner);
}

/* Gives a copy of some Blocks its own arrays and references, and drops them again. */
void blocks_retain(Blocks* blocks);
void blocks_release(Blocks* blocks);

/* Data representations: how values lie in a file. All of this may call the user's code, so it runs in the rank. */
#pragma once

#include "mpi/datatype/buffer.h"
#include "mpi/datatype/recipe.h"
#include "storage/system.h"

typedef struct Representation {
  const char* name;
  ExtentFunction extent_of; /* NULL if values lie as they do in memory; its context is the representation */
  /* Converts the first `entries` basic elements of `memory`, which take `size` bytes there. */
  int (*convert)(const struct Representation* representation, Direction direction, const Buffer* memory,
                 MPI_Count entries, MPI_Count size, void* file_bytes);
  struct Representation* next;
} Representation;

extern const Representation representation_native;

/* Adds one to the running rank's, for the rest of the run. MPI_ERR_DUP_DATAREP if its name is taken. */
int representation_register(Representation* representation);
int representation_find(const char* name, const Representation** representation);

/* A new reference to the type as it lies in a file. */
int representation_lay_out(const Representation* representation, Datatype* type, Datatype** laid_out);
/* Converts the elements of `memory` that `file_size` bytes of file hold, and says what they take in memory. */
int representation_convert(const Representation* representation, Direction direction, const Buffer* memory,
                           void* file_bytes, MPI_Count file_size, MPI_Count* memory_size);

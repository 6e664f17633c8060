/* Datatypes: immutable trees. */
#pragma once

#include "mpi/core/object.h"

typedef struct Datatype {
  Object object;
  MPI_Count size; /* bytes of data */
  MPI_Count lower_bound;
  MPI_Count extent;
  MPI_Count true_lower_bound;
  MPI_Count true_extent;
  bool committed;
  bool dense; /* any number of items is one run of bytes, in order, from true_lower_bound */
  /* The predefined type that all its entries have, with a value-index pair counting as one entry; NULL if they differ.
   */
  struct Datatype* element;
} Datatype;

/* The predefined type of that name, such as "MPI_INT"; NULL if there is none. */
Datatype* datatype_named(const char* name);

extern Datatype* const datatype_byte;
/* One byte that takes time to send but is never read or written: for traffic whose contents do not matter. */
extern Datatype* const datatype_phantom;

/* For MPI_Get_elements and MPI_Status_set_elements. The first is MPI_UNDEFINED if `bytes` ends inside an element. */
MPI_Count datatype_elements_in(const Datatype* type, MPI_Count bytes);
MPI_Count datatype_bytes_of_elements(const Datatype* type, MPI_Count elements);
/* Whether MPI_Compare_and_swap takes it: a predefined integer, logical, multi-language or byte type. */
bool datatype_is_comparable(const Datatype* type);

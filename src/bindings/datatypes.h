/* The helpers of kinds/datatypes.toml, and the calls on datatypes and operations that deal in handles. */
#pragma once

#include "bindings/arguments.h"
#include "mpi/datatype/op.h"

/* These take an array of ints or of MPI_Count, by `item_size`. The result lasts until the call returns. */
const MPI_Count* displacements_in(Frame* frame, const void* array, size_t item_size, MPI_Count length,
                                  const char* label);
const MPI_Count* counts_in(Frame* frame, const void* array, size_t item_size, MPI_Count length, const char* label);
Datatype* const* datatypes_in(Frame* frame, const MPI_Datatype* handles, MPI_Count length, const char* label);

int type_give_up(Datatype* type);
int type_get_envelope(const Datatype* type, int* integers, int* addresses, int* types, int* combiner);
int type_get_large_envelope(const Datatype* type, MPI_Count* integers, MPI_Count* addresses, MPI_Count* large_counts,
                            MPI_Count* types, int* combiner);
int type_get_contents(const Datatype* type, int max_integers, int max_addresses, int max_types, int* integers,
                      MPI_Aint* addresses, MPI_Datatype* types);
int type_get_large_contents(const Datatype* type, MPI_Count max_integers, MPI_Count max_addresses,
                            MPI_Count max_large_counts, MPI_Count max_types, int* integers, MPI_Aint* addresses,
                            MPI_Count* large_counts, MPI_Datatype* types);

int user_op_create(bool large, void (*function)(void), bool commutative, Op** op);

static inline int address_get(const void* location, MPI_Aint* address)
{
  *address = (MPI_Aint)location;
  return MPI_SUCCESS;
}

static inline MPI_Aint address_sum(MPI_Aint base, MPI_Aint displacement)
{
  return (MPI_Aint)((uintptr_t)base + (uintptr_t)displacement);
}

static inline MPI_Aint address_difference(MPI_Aint first, MPI_Aint second)
{
  return (MPI_Aint)((uintptr_t)first - (uintptr_t)second);
}

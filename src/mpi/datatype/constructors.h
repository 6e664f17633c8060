/* The standard's constructors of datatypes. Each gives a new type of the running rank. Counts and lengths are not
 * negative. `large` says that the user called the large-count form, which MPI_Type_get_envelope has to tell. */
#pragma once

#include "mpi/datatype/datatype.h"

int datatype_dup(Datatype* old, Datatype** type);
int datatype_contiguous(bool large, MPI_Count count, Datatype* old, Datatype** type);
/* `combiner` tells the vector from the hvector, and so on. */
int datatype_vector(int combiner, bool large, MPI_Count count, MPI_Count length, MPI_Count stride, Datatype* old,
                    Datatype** type);
int datatype_indexed(int combiner, bool large, MPI_Count count, const MPI_Count* lengths,
                     const MPI_Count* displacements, Datatype* old, Datatype** type);
int datatype_indexed_block(int combiner, bool large, MPI_Count count, MPI_Count length, const MPI_Count* displacements,
                           Datatype* old, Datatype** type);
int datatype_struct(bool large, MPI_Count count, const MPI_Count* lengths, const MPI_Count* displacements,
                    Datatype* const* olds, Datatype** type);
int datatype_resized(bool large, Datatype* old, MPI_Count lower_bound, MPI_Count extent, Datatype** type);
int datatype_subarray(bool large, int dimensions, const MPI_Count* sizes, const MPI_Count* subsizes,
                      const MPI_Count* starts, int order, Datatype* old, Datatype** type);
int datatype_darray(bool large, int size, int rank, int dimensions, const MPI_Count* sizes, const int* distributions,
                    const int* arguments, const int* processes, int order, Datatype* old, Datatype** type);

/* Fortran's parameterised types, by their combiner. They count as predefined, and equal arguments give one type. */
int datatype_fortran(int combiner, int precision, int range, Datatype** type);

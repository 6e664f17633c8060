/* The calls on the user's statuses. */
#pragma once

#include "bindings/arguments.h"

int status_get_count(const MPI_Status* status, const Datatype* type, MPI_Count* count);
int status_get_elements(const MPI_Status* status, const Datatype* type, MPI_Count* count);
int status_set_elements(MPI_Status* status, const Datatype* type, MPI_Count count);
int status_get_cancelled(const MPI_Status* status, bool* cancelled);
int status_set_cancelled(MPI_Status* status, bool cancelled);
/* Between C and Fortran, where a status has the same layout. */
int status_convert(const void* from, void* to);

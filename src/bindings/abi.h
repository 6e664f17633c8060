/* The queries of the standard ABI. The library knows its Fortran, which is gfortran's, so none can be set. */
#pragma once

#include "mpi/core/info.h"

int abi_get_info(Info** info);
int abi_get_fortran_info(Info** info);
int abi_set_fortran_info(const Info* info);
int abi_get_fortran_booleans(int size, void* truth, void* falsehood, bool* known);
int abi_set_fortran_booleans(int size, const void* truth, const void* falsehood);

/* Control variables: the options of the run. They can only be read, since all ranks share them and the models are set
 * up from them before the program starts. An option with choices also has an enumeration. */
#pragma once

#include <mpi.h>

int cvar_count(void);
int cvar_get_info(int index, char* name, int* name_length, int* verbosity, MPI_Datatype* type, MPI_T_enum* enumeration,
                  char* description, int* description_length, int* bind, int* scope);
int cvar_get_index(const char* name, int* index);
int cvar_handle_allocate(int index, MPI_T_cvar_handle* handle, int* count);
int cvar_handle_free(MPI_T_cvar_handle* handle);
int cvar_read(MPI_T_cvar_handle handle, void* value);
int cvar_write(MPI_T_cvar_handle handle);

int enum_get_info(MPI_T_enum enumeration, int* count, char* name, int* name_length);
int enum_get_item(MPI_T_enum enumeration, int index, int* value, char* name, int* name_length);

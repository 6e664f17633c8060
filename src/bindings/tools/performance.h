/* Performance variables: counters that a tool starts, stops and resets, and levels that it can only read. */
#pragma once

#include <mpi.h>

int pvar_count(void);
int pvar_get_info(int index, char* name, int* name_length, int* verbosity, int* variable_class, MPI_Datatype* type,
                  MPI_T_enum* enumeration, char* description, int* description_length, int* bind, int* read_only,
                  int* continuous, int* atomic);
int pvar_get_index(const char* name, int variable_class, int* index);

int pvar_session_create(MPI_T_pvar_session* session);
int pvar_session_free(MPI_T_pvar_session* session);
int pvar_handle_allocate(MPI_T_pvar_session session, int index, MPI_T_pvar_handle* handle, int* count);
int pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle* handle);

typedef enum PvarAction { PVAR_START, PVAR_STOP, PVAR_RESET } PvarAction;

/* Takes MPI_T_PVAR_ALL_HANDLES too. */
int pvar_apply(MPI_T_pvar_session session, MPI_T_pvar_handle handle, PvarAction action);
int pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* value);
int pvar_write(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void* value);
int pvar_read_and_reset(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* value);

/* Errors. An error code is its class, as programs that compare codes expect; the reason is kept beside it, for the
 * fatal handler and for MPI_Error_string. Functions of src/mpi that can fail return MPI_SUCCESS or such a code. */
#pragma once

#include "mpi/core/object.h"

/* Records why the running rank's call fails, as a phrase such as "target rank 7 is not locked", and returns the class.
 */
COLD int error_raise(int error_class, const char* format, ...) PRINTF_LIKE(2);
/* The same from a callback, for the rank whose request will report the error. */
COLD int error_raise_for(Process* process, int error_class, const char* format, ...) PRINTF_LIKE(3);

/* The error of the running rank's call belongs to this communicator, window or file, though it is no argument. */
void error_blame(Object* subject);
/* The reference that error_blame took, or NULL. */
Object* error_take_blamed(void);

/* The latest reason recorded for that class on the running rank, or NULL. */
const char* error_reason(int error_class);
/* "MPI_ERR_COUNT", or NULL for a code that the user added. */
const char* error_name(int code);

int error_get_class(int code, int* error_class);
/* `text` holds MPI_MAX_ERROR_STRING characters. */
int error_get_string(int code, char* text, int* length);
int error_add_class(int* error_class);
int error_add_code(int error_class, int* code);
int error_add_string(int code, const char* text);
int error_remove_class(int error_class);
int error_remove_code(int code);
int error_remove_string(int code);
/* The value of MPI_LASTUSEDCODE. */
int* error_last_used_code(void);

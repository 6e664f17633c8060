#include "mpi/core/error.h"

#include "mpi/core/process.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define CLASS(name, meaning) [name] = {#name, meaning}

static const struct {
  const char* name;
  const char* meaning;
} classes[] = {
    CLASS(MPI_SUCCESS, "No error"),
    CLASS(MPI_ERR_BUFFER, "Invalid buffer"),
    CLASS(MPI_ERR_COUNT, "Invalid count"),
    CLASS(MPI_ERR_TYPE, "Invalid datatype"),
    CLASS(MPI_ERR_TAG, "Invalid tag"),
    CLASS(MPI_ERR_COMM, "Invalid communicator"),
    CLASS(MPI_ERR_RANK, "Invalid rank"),
    CLASS(MPI_ERR_REQUEST, "Invalid request"),
    CLASS(MPI_ERR_ROOT, "Invalid root"),
    CLASS(MPI_ERR_GROUP, "Invalid group"),
    CLASS(MPI_ERR_OP, "Invalid operation"),
    CLASS(MPI_ERR_TOPOLOGY, "Invalid topology"),
    CLASS(MPI_ERR_DIMS, "Invalid dimensions"),
    CLASS(MPI_ERR_ARG, "Invalid argument"),
    CLASS(MPI_ERR_UNKNOWN, "Unknown error"),
    CLASS(MPI_ERR_TRUNCATE, "Message truncated"),
    CLASS(MPI_ERR_OTHER, "Other error"),
    CLASS(MPI_ERR_INTERN, "Internal error"),
    CLASS(MPI_ERR_PENDING, "Request still pending"),
    CLASS(MPI_ERR_IN_STATUS, "Error code is in a status"),
    CLASS(MPI_ERR_ACCESS, "Permission denied"),
    CLASS(MPI_ERR_AMODE, "Invalid access mode"),
    CLASS(MPI_ERR_ASSERT, "Invalid assertion"),
    CLASS(MPI_ERR_BAD_FILE, "Invalid file name"),
    CLASS(MPI_ERR_BASE, "Invalid base address"),
    CLASS(MPI_ERR_CONVERSION, "Data conversion failed"),
    CLASS(MPI_ERR_DISP, "Invalid displacement"),
    CLASS(MPI_ERR_DUP_DATAREP, "Data representation already registered"),
    CLASS(MPI_ERR_FILE_EXISTS, "File exists"),
    CLASS(MPI_ERR_FILE_IN_USE, "File in use"),
    CLASS(MPI_ERR_FILE, "Invalid file handle"),
    CLASS(MPI_ERR_INFO_KEY, "Invalid info key"),
    CLASS(MPI_ERR_INFO_NOKEY, "Info key not set"),
    CLASS(MPI_ERR_INFO_VALUE, "Invalid info value"),
    CLASS(MPI_ERR_INFO, "Invalid info object"),
    CLASS(MPI_ERR_IO, "I/O error"),
    CLASS(MPI_ERR_KEYVAL, "Invalid attribute key"),
    CLASS(MPI_ERR_LOCKTYPE, "Invalid lock type"),
    CLASS(MPI_ERR_NAME, "Service name not published"),
    CLASS(MPI_ERR_NO_MEM, "Out of memory"),
    CLASS(MPI_ERR_NOT_SAME, "Ranks disagree in a collective call"),
    CLASS(MPI_ERR_NO_SPACE, "No space left"),
    CLASS(MPI_ERR_NO_SUCH_FILE, "File does not exist"),
    CLASS(MPI_ERR_PORT, "Invalid port"),
    CLASS(MPI_ERR_QUOTA, "Quota exceeded"),
    CLASS(MPI_ERR_READ_ONLY, "File is read-only"),
    CLASS(MPI_ERR_RMA_ATTACH, "Memory cannot be attached"),
    CLASS(MPI_ERR_RMA_CONFLICT, "Conflicting accesses to a window"),
    CLASS(MPI_ERR_RMA_RANGE, "Access outside a window"),
    CLASS(MPI_ERR_RMA_SHARED, "Memory cannot be shared"),
    CLASS(MPI_ERR_RMA_SYNC, "Wrong synchronization of one-sided calls"),
    CLASS(MPI_ERR_SERVICE, "Invalid service name"),
    CLASS(MPI_ERR_SIZE, "Invalid size"),
    CLASS(MPI_ERR_SPAWN, "Processes cannot be spawned"),
    CLASS(MPI_ERR_UNSUPPORTED_DATAREP, "Unsupported data representation"),
    CLASS(MPI_ERR_UNSUPPORTED_OPERATION, "Unsupported operation"),
    CLASS(MPI_ERR_WIN, "Invalid window"),
    CLASS(MPI_ERR_RMA_FLAVOR, "Wrong flavor of window"),
    CLASS(MPI_ERR_PROC_ABORTED, "A peer has aborted"),
    CLASS(MPI_ERR_VALUE_TOO_LARGE, "Value too large to store"),
    CLASS(MPI_ERR_SESSION, "Invalid session"),
    CLASS(MPI_ERR_ERRHANDLER, "Invalid error handler"),
    CLASS(MPI_ERR_ABI, "ABI error"),
};

/* A class or code that the user added. */
typedef struct UserCode {
  int error_class; /* its own number for a class; 0 once removed */
  int codes;       /* of a class: how many codes have it */
  char* text;
} UserCode;

typedef struct ErrorState {
  char* reasons[COUNT_OF(classes)];
  Object* blamed;
  VECTOR(UserCode) added; /* the first has the number MPI_ERR_LASTCODE + 1 */
  VECTOR(int) classes;    /* those added, in order; the last has not been removed */
  int last_used_code;
} ErrorState;

static ErrorState* state_of(Process* process)
{
  if (!process->errors) {
    process->errors = NEW(ErrorState);
    process->errors->last_used_code = MPI_ERR_LASTCODE;
  }
  return process->errors;
}

static bool is_standard(int code)
{
  return code >= 0 && code < (int)COUNT_OF(classes);
}

static bool is_tool_code(int code)
{
  return code >= MPI_T_ERR_CANNOT_INIT && code <= MPI_T_ERR_PVAR_NO_ATOMIC;
}

static void record_reason(Process* process, int error_class, const char* format, va_list arguments)
{
  if (!is_standard(error_class))
    return;
  char reason[2 * MPI_MAX_ERROR_STRING];
  vsnprintf(reason, sizeof reason, format, arguments);
  char** kept = &state_of(process)->reasons[error_class];
  free(*kept);
  *kept = text_copy(reason);
}

int error_raise(int error_class, const char* format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  record_reason(process_current(), error_class, format, arguments);
  va_end(arguments);
  return error_class;
}

int error_raise_for(Process* process, int error_class, const char* format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  record_reason(process, error_class, format, arguments);
  va_end(arguments);
  return error_class;
}

COLD void error_blame(Object* subject)
{
  ErrorState* state = state_of(process_current());
  object_retain(subject);
  object_release(state->blamed);
  state->blamed = subject;
}

Object* error_take_blamed(void)
{
  ErrorState* state = state_of(process_current());
  Object* blamed = state->blamed;
  state->blamed = NULL;
  return blamed;
}

const char* error_reason(int error_class)
{
  return is_standard(error_class) ? state_of(process_current())->reasons[error_class] : NULL;
}

const char* error_name(int code)
{
  return is_standard(code) ? classes[code].name : NULL;
}

static UserCode* find_added(int code)
{
  ErrorState* state = state_of(process_current());
  size_t index = (size_t)code - MPI_ERR_LASTCODE - 1;
  return index < state->added.count && state->added.items[index].error_class ? &state->added.items[index] : NULL;
}

static int not_a_code(int code)
{
  return error_raise(MPI_ERR_ARG, "%d is not an error code", code);
}

static int not_added(int code, const char* what)
{
  return error_raise(MPI_ERR_ARG, "%d is not an error %s that the program added", code, what);
}

int error_get_class(int code, int* error_class)
{
  const UserCode* added = find_added(code);
  if (!added && !is_standard(code) && !is_tool_code(code) && code != MPI_ERR_LASTCODE)
    return not_a_code(code);
  *error_class = added ? added->error_class : code;
  return MPI_SUCCESS;
}

int error_get_string(int code, char* text, int* length)
{
  const UserCode* added = find_added(code);
  const char* reason = error_reason(code);
  if (added)
    snprintf(text, MPI_MAX_ERROR_STRING, "%s", added->text ? added->text : "");
  else if (is_standard(code))
    snprintf(text, MPI_MAX_ERROR_STRING, "%s%s%s", classes[code].meaning, reason ? ": " : "", reason ? reason : "");
  else if (is_tool_code(code) || code == MPI_ERR_LASTCODE)
    snprintf(text, MPI_MAX_ERROR_STRING, is_tool_code(code) ? "Error %d of the tool interface" : "Error %d", code);
  else
    return not_a_code(code);
  *length = (int)strlen(text);
  return MPI_SUCCESS;
}

/* `error_class` is 0 for a new class. */
static int add_number(int error_class)
{
  ErrorState* state = state_of(process_current());
  int number = MPI_ERR_LASTCODE + 1 + (int)state->added.count;
  VECTOR_PUSH(&state->added, (UserCode){.error_class = error_class ? error_class : number});
  return number;
}

int error_add_class(int* error_class)
{
  *error_last_used_code() = *error_class = add_number(0);
  VECTOR_PUSH(&state_of(process_current())->classes, *error_class);
  return MPI_SUCCESS;
}

int error_add_code(int error_class, int* code)
{
  UserCode* added = find_added(error_class);
  if (added ? added->error_class != error_class : !is_standard(error_class) || error_class == MPI_SUCCESS)
    return error_raise(MPI_ERR_ARG, "%d is not an error class", error_class);
  if (added)
    added->codes++;
  *code = add_number(error_class);
  return MPI_SUCCESS;
}

int error_add_string(int code, const char* text)
{
  UserCode* added = find_added(code);
  if (!added)
    return not_added(code, "code");
  if (strlen(text) >= MPI_MAX_ERROR_STRING)
    return error_raise(MPI_ERR_ARG, "the string is longer than MPI_MAX_ERROR_STRING");
  free(added->text);
  added->text = text_copy(text);
  return MPI_SUCCESS;
}

int error_remove_string(int code)
{
  UserCode* added = find_added(code);
  if (!added || !added->text)
    return not_added(code, "code with a string");
  free(added->text);
  added->text = NULL;
  return MPI_SUCCESS;
}

int error_remove_code(int code)
{
  UserCode* added = find_added(code);
  if (!added || added->error_class == code)
    return not_added(code, "code");
  if (added->text)
    return error_raise(MPI_ERR_ARG, "error code %d still has a string", code);
  UserCode* its_class = find_added(added->error_class);
  if (its_class)
    its_class->codes--;
  added->error_class = 0;
  return MPI_SUCCESS;
}

int error_remove_class(int error_class)
{
  UserCode* added = find_added(error_class);
  if (!added || added->error_class != error_class)
    return not_added(error_class, "class");
  if (added->text || added->codes)
    return error_raise(MPI_ERR_ARG, "error class %d still has %s", error_class, added->codes ? "codes" : "a string");
  added->error_class = 0;
  ErrorState* state = state_of(process_current());
  while (state->classes.count > 0 && !find_added(state->classes.items[state->classes.count - 1]))
    state->classes.count--;
  state->last_used_code = state->classes.count > 0 ? state->classes.items[state->classes.count - 1] : MPI_ERR_LASTCODE;
  return MPI_SUCCESS;
}

int* error_last_used_code(void)
{
  return &state_of(process_current())->last_used_code;
}

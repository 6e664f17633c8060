#include "bindings/tools/control.h"

#include "base/macros.h"
#include "base/option.h"
#include "bindings/tools/interface.h"

#include <string.h>

/* The handle of a variable, and of its enumeration, is its index plus one. */
static void* handle_of(int index)
{
  return (void*)((intptr_t)index + 1);
}

static const Option* option_behind(const void* handle)
{
  return (uintptr_t)handle - 1 < (uintptr_t)options_count() ? option_at((int)((intptr_t)handle - 1)) : NULL;
}

static MPI_Datatype type_of(const Option* option)
{
  switch (option->type) {
    case OPTION_FLAG:
    case OPTION_CHOICE:
      return MPI_INT;
    case OPTION_INTEGER:
      return MPI_COUNT;
    case OPTION_REAL:
      return MPI_DOUBLE;
    default:
      return MPI_CHAR;
  }
}

int cvar_count(void)
{
  return options_count();
}

int cvar_get_info(int index, char* name, int* name_length, int* verbosity, MPI_Datatype* type, MPI_T_enum* enumeration,
                  char* description, int* description_length, int* bind, int* scope)
{
  const Option* option = option_behind(handle_of(index));
  int error = tools_check(option, MPI_T_ERR_INVALID_INDEX);
  if (error)
    return error;
  tools_tell_text(name, name_length, option->name);
  tools_tell_text(description, description_length, option->help);
  TOOLS_TELL(verbosity, MPI_T_VERBOSITY_USER_BASIC);
  TOOLS_TELL(type, type_of(option));
  TOOLS_TELL(enumeration, option->type == OPTION_CHOICE ? handle_of(index) : MPI_T_ENUM_NULL);
  TOOLS_TELL(bind, MPI_T_BIND_NO_OBJECT);
  TOOLS_TELL(scope, MPI_T_SCOPE_CONSTANT);
  return MPI_SUCCESS;
}

int cvar_get_index(const char* name, int* index)
{
  const Option* option = name ? option_find(name) : NULL;
  for (int i = 0; i < options_count(); i++)
    if (option_at(i) == option)
      return tools_count(index, i);
  return tools_outcome(MPI_T_ERR_INVALID_NAME);
}

int cvar_handle_allocate(int index, MPI_T_cvar_handle* handle, int* count)
{
  const Option* option = option_behind(handle_of(index));
  int error = tools_check(option && handle, option ? MPI_T_ERR_INVALID : MPI_T_ERR_INVALID_INDEX);
  if (error)
    return error;
  *handle = handle_of(index);
  TOOLS_TELL(count, type_of(option) == MPI_CHAR ? (int)strlen(option->text) + 1 : 1);
  return MPI_SUCCESS;
}

int cvar_handle_free(MPI_T_cvar_handle* handle)
{
  int error = tools_check(handle && option_behind(*handle), MPI_T_ERR_INVALID_HANDLE);
  if (!error)
    *handle = MPI_T_CVAR_HANDLE_NULL;
  return error;
}

int cvar_read(MPI_T_cvar_handle handle, void* value)
{
  const Option* option = option_behind(handle);
  int error = tools_check(option && value, option ? MPI_T_ERR_INVALID : MPI_T_ERR_INVALID_HANDLE);
  if (error)
    return error;
  if (type_of(option) == MPI_INT)
    *(int*)value = option->type == OPTION_FLAG ? option->flag : option->choice;
  else if (type_of(option) == MPI_COUNT)
    *(MPI_Count*)value = option->integer;
  else if (type_of(option) == MPI_DOUBLE)
    *(double*)value = option->real;
  else
    memcpy(value, option->text, strlen(option->text) + 1);
  return MPI_SUCCESS;
}

int cvar_write(MPI_T_cvar_handle handle)
{
  return tools_outcome(option_behind(handle) ? MPI_T_ERR_CVAR_SET_NEVER : MPI_T_ERR_INVALID_HANDLE);
}

/* 0 for an invalid handle. */
static int count_choices(MPI_T_enum enumeration)
{
  const Option* option = option_behind(enumeration);
  int count = 0;
  while (option && option->choices && option->choices[count])
    count++;
  return count;
}

int enum_get_info(MPI_T_enum enumeration, int* count, char* name, int* name_length)
{
  int error = tools_check(count_choices(enumeration) > 0, MPI_T_ERR_INVALID_HANDLE);
  if (error)
    return error;
  TOOLS_TELL(count, count_choices(enumeration));
  tools_tell_text(name, name_length, option_behind(enumeration)->name);
  return MPI_SUCCESS;
}

int enum_get_item(MPI_T_enum enumeration, int index, int* value, char* name, int* name_length)
{
  int count = count_choices(enumeration);
  int error = tools_check(index >= 0 && index < count, count ? MPI_T_ERR_INVALID_INDEX : MPI_T_ERR_INVALID_HANDLE);
  if (error)
    return error;
  TOOLS_TELL(value, index);
  tools_tell_text(name, name_length, option_behind(enumeration)->choices[index]);
  return MPI_SUCCESS;
}

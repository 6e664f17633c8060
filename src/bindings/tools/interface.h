/* What all of MPI_T shares: its own initialisation, its conventions for results, and its categories. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

int tools_init(int required, int* provided);
int tools_finalize(void);

/* `code`, unless the running rank has not initialised the interface. */
int tools_outcome(int code);
/* The outcome of a call whose arguments are valid or have that error. */
static inline int tools_check(bool valid, int error)
{
  return tools_outcome(valid ? MPI_SUCCESS : error);
}

int tools_count(int* result, int count);
/* The user may pass NULL for any result that describes something. */
#define TOOLS_TELL(result, value) ((result) ? (void)(*(result) = (value)) : (void)0)
void tools_tell_text(char* buffer, int* capacity, const char* text);

enum { TOOLS_CATEGORY_OPTIONS, TOOLS_CATEGORY_MESSAGES, TOOLS_CATEGORY_COUNT };
typedef enum Members { CVARS, PVARS, OTHERS } Members;

int category_get_info(int index, char* name, int* name_length, char* description, int* description_length, int* cvars,
                      int* pvars, int* categories);
int category_get_index(const char* name, int* index);
int category_count_events(int index, int* count);
int category_list(int index, Members members, int capacity, int* indices);

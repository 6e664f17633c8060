#include "bindings/diagnosis/calls.h"

#include "bindings/handles.h"
#include "mpi/core/attribute.h"
#include "mpi/core/comm.h"
#include "runtime/diagnosis/python.h"
#include "runtime/diagnosis/source.h"
#include "runtime/memory/address.h"

static char* describe_integer(const Shown* shown, int value)
{
  const char* word = NULL;
  if (shown->as == SHOW_TAG && value == MPI_ANY_TAG)
    word = "MPI_ANY_TAG";
  else if (shown->as == SHOW_RANK && value < 0)
    word = value == MPI_ANY_SOURCE ? "MPI_ANY_SOURCE" : value == MPI_ROOT ? "MPI_ROOT" : "MPI_PROC_NULL";
  return word ? text_format("%s=%s", shown->name, word) : text_format("%s=%d", shown->name, value);
}

/* NULL for an argument that would tell the reader nothing. */
static char* describe_argument(Process* process, const Shown* shown, intptr_t value)
{
  if (shown->as == SHOW_INTEGER || shown->as == SHOW_RANK || shown->as == SHOW_TAG)
    return describe_integer(shown, (int)value);
  if (shown->as != SHOW_COMM && shown->as != SHOW_WIN && shown->as != SHOW_FILE)
    return NULL;
  ObjectKind kind = shown->as == SHOW_COMM ? OBJECT_COMM : shown->as == SHOW_WIN ? OBJECT_WIN : OBJECT_FILE;
  const Object* object = handle_object(process, (void*)value, kind);
  if (object && kind == OBJECT_COMM)
    return text_copy(comm_describe((const Comm*)object));
  return object && *object_name(object) ? text_format("%s \"%s\"", object_kind_name(kind), object_name(object))
                                        : text_format("a %s", object_kind_name(kind));
}

char* describe_call(const Frame* frame)
{
  char* arguments = text_copy("");
  for (const Shown* shown = frame->call->shown; shown->name; shown++) {
    const intptr_t* value =
        rank_address(frame->process->rank, &frame->arguments[shown - frame->call->shown], sizeof *value);
    char* argument = describe_argument(frame->process, shown, *value);
    if (argument) {
      char* longer = text_format("%s%s%s", arguments, *arguments ? ", " : "", argument);
      free(arguments);
      free(argument);
      arguments = longer;
    }
  }
  char* call = text_format("%s(%s)", frame_name(frame), arguments);
  free(arguments);
  return call;
}

char* describe_place(const Frame* frame)
{
  const char* line = frame == frame->process->rank->main_thread.frame ? python_line(frame->process->rank) : NULL;
  if (!line)
    line = source_line(frame->site);
  return line ? text_format(" at %s", line) : text_copy("");
}

#include "mpi/core/object.h"

#include "mpi/core/attribute.h"
#include "mpi/core/process.h"

#include <assert.h>

static const struct {
  const char* name;
  int error;
} kinds[OBJECT_KIND_COUNT] = {
    [OBJECT_COMM] = {"communicator", MPI_ERR_COMM},
    [OBJECT_DATATYPE] = {"datatype", MPI_ERR_TYPE},
    [OBJECT_ERRHANDLER] = {"error handler", MPI_ERR_ERRHANDLER},
    [OBJECT_FILE] = {"file", MPI_ERR_FILE},
    [OBJECT_GROUP] = {"group", MPI_ERR_GROUP},
    [OBJECT_INFO] = {"info object", MPI_ERR_INFO},
    [OBJECT_KEYVAL] = {"attribute key", MPI_ERR_KEYVAL},
    [OBJECT_MESSAGE] = {"message", MPI_ERR_REQUEST},
    [OBJECT_OP] = {"operation", MPI_ERR_OP},
    [OBJECT_REQUEST] = {"request", MPI_ERR_REQUEST},
    [OBJECT_SESSION] = {"session", MPI_ERR_SESSION},
    [OBJECT_WIN] = {"window", MPI_ERR_WIN},
    [OBJECT_INTERNAL] = {"object", MPI_ERR_ARG},
};

const char* object_kind_name(ObjectKind kind)
{
  return kinds[kind].name;
}

int object_kind_error(ObjectKind kind)
{
  return kinds[kind].error;
}

NOINLINE void object_destroy(Object* object)
{
  assert(object->references == 0);
  if (object->handle)
    handle_retire(&object->owner->handles, object->handle);
  if (UNLIKELY(object->annotated))
    annotations_discard(object);
  object_release(object->errhandler);
  object->type->destroy(object);
}

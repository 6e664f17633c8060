#include "mpi/p2p/send_buffer.h"

#include "mpi/core/error.h"
#include "mpi/core/observer.h"
#include "mpi/core/session.h"
#include "mpi/p2p/matching.h"
#include "mpi/p2p/mismatch.h"

#include <string.h>

int send_buffer_overhead = MPI_BSEND_OVERHEAD;

struct SendBuffer {
  Object object;
  void* memory;
  MPI_Count size;
  MPI_Count used;
  List pending; /* BufferEntries, oldest first */
};

/* A message in the buffer, or a flush that waits for those before it. */
typedef struct BufferEntry {
  Link link;
  Request* flush;
} BufferEntry;

typedef struct BufferedMessage {
  BufferEntry entry;
  Completion completion;
  SendBuffer* buffer;
  Address to;
  MPI_Count size;
  char bytes[];
} BufferedMessage;

typedef struct Flush {
  Request request;
  BufferEntry entry;
  SendBuffer* buffer;
} Flush;

static void destroy_buffer(Object* object)
{
  free(object);
}

int send_buffer_attach(SendBuffer** place, void* memory, MPI_Count size)
{
  static const ObjectType type = {.kind = OBJECT_INTERNAL, .destroy = destroy_buffer};
  if (*place)
    return error_raise(MPI_ERR_BUFFER, "a buffer is attached already");
  if (memory != MPI_BUFFER_AUTOMATIC && (size < 0 || (!memory && size > 0)))
    return error_raise(size < 0 ? MPI_ERR_ARG : MPI_ERR_BUFFER,
                       size < 0 ? "the size is negative" : "the buffer is null");
  if (UNLIKELY(mpi_observer) && memory != MPI_BUFFER_AUTOMATIC && size > 0)
    mpi_observer->array_given(memory, (size_t)size, "buffer");
  *place = NEW(SendBuffer);
  **place = (SendBuffer){object_new(&type, NULL), memory, memory == MPI_BUFFER_AUTOMATIC ? 0 : size, 0, {0}};
  return MPI_SUCCESS;
}

static void complete_flushes(SendBuffer* buffer)
{
  for (BufferEntry* first; (first = LIST_ITEM(buffer->pending.first, BufferEntry, link)) && first->flush;) {
    list_remove(&buffer->pending, &first->link);
    request_complete(first->flush);
  }
}

static int start_flush(Request* request)
{
  Flush* flush = (Flush*)request;
  if (!flush->buffer || list_is_empty(&flush->buffer->pending))
    request_complete(request);
  else
    list_append(&flush->buffer->pending, &flush->entry.link);
  return MPI_SUCCESS;
}

static void explain_flush(const Request* request, Explanation* explanation)
{
  const BufferedMessage* oldest = (const BufferedMessage*)((const Flush*)request)->buffer->pending.first;
  explain_missing_receive(&oldest->to, oldest->size, SEND_BUFFERED, explanation);
}

static void destroy_flush(Request* request)
{
  object_release(((Flush*)request)->buffer);
  free(request);
}

int send_buffer_flush_create(SendBuffer** place, Request** request)
{
  static const RequestType type = {.start = start_flush, .destroy = destroy_flush, .explain = explain_flush};
  Flush* flush = NEW(Flush);
  request_init(&flush->request, &type, process_current(), NULL);
  flush->buffer = object_retain(*place);
  *request = flush->entry.flush = &flush->request;
  return MPI_SUCCESS;
}

int send_buffer_detach(SendBuffer** place, void* memory, MPI_Count* size)
{
  Request* flush;
  send_buffer_flush_create(place, &flush);
  request_run(flush, NULL);
  void* attached = *place ? (*place)->memory : NULL;
  memcpy(memory, &attached, sizeof attached);
  *size = *place ? (*place)->size : 0;
  object_release(*place);
  *place = NULL;
  return MPI_SUCCESS;
}

static void message_left(Completion* completion, UNUSED const Status* status)
{
  BufferedMessage* message = CONTAINER_OF(completion, BufferedMessage, completion);
  SendBuffer* buffer = message->buffer;
  buffer->used -= message->size + send_buffer_overhead;
  list_remove(&buffer->pending, &message->entry.link);
  complete_flushes(buffer);
  object_release(buffer);
  object_release(message->to.comm);
  free(message);
}

static SendBuffer* buffer_for(const Comm* comm)
{
  const Session* session = (const Session*)comm->session;
  if (comm->send_buffer)
    return comm->send_buffer;
  return session && session->send_buffer ? session->send_buffer : comm->object.owner->send_buffer;
}

NOINLINE int send_buffered(const Address* to, const Buffer* data)
{
  SendBuffer* buffer = buffer_for(to->comm);
  if (!buffer)
    return error_raise(MPI_ERR_BUFFER, "a buffered send needs a buffer: attach one with MPI_Buffer_attach");
  MPI_Count needed = data->size + send_buffer_overhead;
  if (buffer->memory != MPI_BUFFER_AUTOMATIC && needed > buffer->size - buffer->used)
    return error_raise(MPI_ERR_BUFFER,
                       "the message needs %lld bytes with MPI_BSEND_OVERHEAD, but the attached buffer has %lld free",
                       (long long)needed, (long long)(buffer->size - buffer->used));
  if (transmission_detaches(data->size)) {
    posted_send_post(posted_send_new(to, data, SEND_BUFFERED, NULL));
    return MPI_SUCCESS;
  }
  BufferedMessage* message = memory_allocate(sizeof *message + data->size);
  *message = (BufferedMessage){{{0}, NULL}, {.done = message_left}, object_retain(buffer), *to, data->size};
  object_retain(to->comm);
  buffer->used += needed;
  list_append(&buffer->pending, &message->entry.link);
  buffer_pack(data, 0, data->size, message->bytes);
  Buffer packed = buffer_of_bytes(message->bytes, data->size);
  posted_send_post(posted_send_new(to, &packed, SEND_STANDARD, &message->completion));
  return MPI_SUCCESS;
}

/* What MPICH's suite leaves out of requests and buffers. Two ranks. */
#include "check.h"

#include <stdlib.h>

enum { LARGE = 100000 };

static int rank;
static char payload[LARGE];

/* A large message sent first is matched first, though the small one behind it would arrive sooner. */
static void send_order(void)
{
  MPI_Request requests[2];
  MPI_Status statuses[2];
  for (int i = 0; i < 2; i++)
    if (rank == 0)
      MPI_Isend(payload, i == 0 ? LARGE - 1 : 1, MPI_BYTE, 1, i, MPI_COMM_WORLD, &requests[i]);
    else
      MPI_Irecv(payload + i * (LARGE - 1), i == 0 ? LARGE - 1 : 1, MPI_BYTE, 0, MPI_ANY_TAG, MPI_COMM_WORLD,
                &requests[i]);
  MPI_Waitall(2, requests, statuses);
  CHECK(rank == 0 || (statuses[0].MPI_TAG == 0 && statuses[1].MPI_TAG == 1));
}

/* As in real libraries, one test completes a message from the rank itself. */
static void own_message(void)
{
  static char copy[LARGE];
  int flag;
  MPI_Request send, receive;
  MPI_Issend(payload, LARGE, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &send);
  MPI_Irecv(copy, LARGE, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &receive);
  MPI_Test(&receive, &flag, MPI_STATUS_IGNORE);
  CHECK(flag);
  MPI_Wait(&send, MPI_STATUS_IGNORE);
}

static void inspection(void)
{
  int values[2], flag = 1, index, count = 0, indices[3];
  MPI_Request requests[3] = {MPI_REQUEST_NULL};
  MPI_Status statuses[3];
  for (int i = 0; i < 2; i++)
    MPI_Irecv(&values[i], 1, MPI_INT, rank, i, MPI_COMM_WORLD, &requests[i + 1]);
  MPI_Request_get_status_any(3, requests, &index, &flag, statuses);
  CHECK(!flag && index == MPI_UNDEFINED);
  MPI_Send(&rank, 1, MPI_INT, rank, 1, MPI_COMM_WORLD);
  while (count == 0)
    MPI_Request_get_status_some(3, requests, &count, indices, statuses);
  CHECK(count == 1 && indices[0] == 2 && statuses[0].MPI_TAG == 1 && requests[2] != MPI_REQUEST_NULL);
  MPI_Request_get_status_all(3, requests, &flag, statuses);
  CHECK(!flag);
  MPI_Cancel(&requests[1]);
  MPI_Waitall(3, requests, statuses);
  MPI_Test_cancelled(&statuses[1], &flag);
  CHECK(flag && values[1] == rank && requests[2] == MPI_REQUEST_NULL);
}

static void cancelled_send(void)
{
  MPI_Request request;
  MPI_Status status;
  int flag;
  MPI_Issend(payload, 1, MPI_BYTE, rank, 9, MPI_COMM_WORLD, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &flag);
  CHECK(flag);
  MPI_Iprobe(rank, 9, MPI_COMM_WORLD, &flag, &status);
  CHECK(!flag);
}

/* A communicator's buffer serves before the process's, and is full while its message waits. */
static void communicator_buffer(void)
{
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Bsend(payload, 1, MPI_BYTE, 0, 0, comm), MPI_ERR_BUFFER);
  int size = LARGE + MPI_BSEND_OVERHEAD, flushed = 1;
  void *memory = malloc(size), *detached;
  MPI_Comm_attach_buffer(comm, memory, size);
  payload[LARGE - 1] = 'a';
  CHECK(MPI_Bsend(payload, LARGE, MPI_BYTE, 0, 0, comm) == MPI_SUCCESS);
  payload[LARGE - 1] = 'b';
  CHECK_ERROR(MPI_Bsend(payload, 1, MPI_BYTE, 0, 0, comm), MPI_ERR_BUFFER);
  MPI_Request flush;
  MPI_Comm_iflush_buffer(comm, &flush);
  MPI_Test(&flush, &flushed, MPI_STATUS_IGNORE);
  MPI_Recv(payload, LARGE, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
  MPI_Wait(&flush, MPI_STATUS_IGNORE);
  MPI_Comm_detach_buffer(comm, &detached, &size);
  CHECK(!flushed && payload[LARGE - 1] == 'a' && detached == memory && size == LARGE + MPI_BSEND_OVERHEAD);
  free(memory);
  MPI_Comm_free(&comm);
}

static void half_an_element(void)
{
  MPI_Comm comm;
  MPI_Datatype spaced;
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Type_vector(2, 1, 2, MPI_INT, &spaced);
  MPI_Type_commit(&spaced);
  for (int bytes = 4; bytes < 6; bytes++)
    CHECK_ERROR(MPI_Sendrecv(payload, bytes, MPI_BYTE, 0, 0, payload + 8, 1, spaced, 0, 0, comm, MPI_STATUS_IGNORE),
                bytes == 4 ? MPI_SUCCESS : MPI_ERR_TYPE);
  MPI_Type_free(&spaced);
  MPI_Comm_free(&comm);
}

static int query(void* state, MPI_Status* status)
{
  (void)state;
  return MPI_Status_set_elements_c(status, MPI_SHORT, 3000000000);
}

static int count_release(void* releases)
{
  ++*(int*)releases;
  return MPI_SUCCESS;
}

static void generalized(void)
{
  int releases = 0, small_count;
  MPI_Request request, copy;
  MPI_Status status;
  MPI_Count count;
  MPI_Grequest_start(query, count_release, NULL, &releases, &request);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, &status);
  MPI_Get_count_c(&status, MPI_SHORT, &count);
  MPI_Get_count(&status, MPI_SHORT, &small_count);
  CHECK(releases == 1 && count == 3000000000 && small_count == MPI_UNDEFINED);

  MPI_Grequest_start(query, count_release, NULL, &releases, &request);
  copy = request;
  MPI_Request_free(&request);
  CHECK(releases == 1);
  MPI_Grequest_complete(copy);
  CHECK(releases == 2);
}

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  send_order();
  own_message();
  inspection();
  cancelled_send();
  communicator_buffer();
  half_an_element();
  generalized();
  if (rank == 0)
    puts("ok");
  MPI_Finalize();
}

/* The protocols of messages, against their closed forms. Three ranks.
 * Usage: times lazy|eager|overheads, as the options of the run make it */
#include "timing.h"

#include <string.h>

enum { SMALL = 1000, LARGE = 1000000 };
static const double late = 1e-2;

static int rank;
static char buffer[2 * LARGE];

typedef int Send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm);

static void check_send(Send* send, int bytes, double receiver_delay, double sender_takes, double receiver_takes)
{
  double start = start_together();
  if (rank == 0) {
    send(buffer, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    CHECK_TIME(since(start), sender_takes);
  } else if (rank == 1) {
    pause_for(receiver_delay);
    MPI_Recv(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK_TIME(since(start), receiver_takes);
  }
}

static void buffered(void)
{
  int size;
  void* memory;
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  check_send(MPI_Bsend, LARGE, late, 0, late + one_way(LARGE));
  double sent = MPI_Wtime();
  MPI_Buffer_detach(&memory, &size);
  CHECK_TIME(since(sent), rank == 0 ? late + one_way(LARGE) : 0);
}

static void shared_link(void)
{
  double start = start_together();
  if (rank > 0) {
    MPI_Send(buffer, LARGE, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
  } else {
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++)
      MPI_Irecv(buffer + i * LARGE, LARGE, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  CHECK_TIME(since(start), LATENCY + 2 * (LARGE + 16) / BANDWIDTH);
}

/* A poller learns of a completion at once, and of an envelope no sooner than it can have come. */
static void polling(void)
{
  double start = start_together();
  int found = 0;
  if (rank == 0) {
    MPI_Send(buffer, SMALL, MPI_BYTE, 1, 1, MPI_COMM_WORLD);
    pause_for(late);
    MPI_Send(buffer, SMALL, MPI_BYTE, 1, 2, MPI_COMM_WORLD);
  } else if (rank == 1) {
    MPI_Iprobe(0, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(!found);
    MPI_Probe(0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK_TIME(since(start), LATENCY);
    MPI_Recv(buffer, SMALL, MPI_BYTE, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Request request;
    MPI_Irecv(buffer, SMALL, MPI_BYTE, 0, 2, MPI_COMM_WORLD, &request);
    while (!found)
      MPI_Test(&request, &found, MPI_STATUS_IGNORE);
    CHECK_TIME(since(start), late + one_way(SMALL));
  }
}

/* The first partition arrives while the second is still being made. */
static void partitions(void)
{
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0)
    MPI_Psend_init(buffer, 2, LARGE, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  else if (rank == 1)
    MPI_Precv_init_c(buffer, 4, LARGE / 2, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  double start = start_together();
  if (rank == 2)
    return;
  MPI_Start(&request);
  if (rank == 0) {
    MPI_Pready(1, request);
    pause_for(late);
    MPI_Pready(0, request);
  } else {
    int arrived = 0;
    while (!arrived)
      MPI_Parrived(request, 3, &arrived);
    CHECK_TIME(since(start), one_way(LARGE));
    MPI_Parrived(request, 1, &arrived);
    CHECK(!arrived);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK_TIME(since(start), late + one_way(LARGE));
  MPI_Request_free(&request);
}

static void empty_partitions(void)
{
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0)
    MPI_Psend_init(buffer, 2, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  else if (rank == 1)
    MPI_Precv_init(buffer, 2, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  double start = start_together();
  if (rank == 2)
    return;
  MPI_Start(&request);
  if (rank == 0) {
    pause_for(late);
    MPI_Pready_range(0, 1, request);
  }
  for (int arrived = rank == 0; !arrived;)
    MPI_Parrived(request, 1, &arrived);
  CHECK(since(start) > 0.999 * late);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
}

/* Alone, the empty message would be there first. */
static void eager_order(void)
{
  double start = start_together();
  for (int tag = 0; tag < 2 && rank == 0; tag++)
    MPI_Send(buffer, tag == 0 ? SMALL : 0, MPI_BYTE, 1, tag, MPI_COMM_WORLD);
  for (int tag = 1; tag >= 0 && rank == 1; tag--) {
    MPI_Recv(buffer, SMALL, MPI_BYTE, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK_TIME(since(start), one_way(SMALL + 16));
  }
}

static int send_without_blocking(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
  MPI_Request request;
  MPI_Isend(data, count, type, to, tag, comm, &request);
  return MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void overheads(void)
{
  double send = 1e-6 + SMALL * 1e-9, isend = 3e-6, receive = 5e-6;
  check_send(MPI_Send, SMALL, 0, send, send + one_way(SMALL) + receive);
  check_send(MPI_Send, 2 * SMALL, 0, 7e-6, 7e-6 + one_way(2 * SMALL) + receive);
  check_send(send_without_blocking, SMALL, 0, isend, isend + one_way(SMALL) + receive);
  check_send(MPI_Send, LARGE, 0, one_way(LARGE), one_way(LARGE));
}

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (strcmp(argv[1], "overheads") == 0) {
    overheads();
  } else {
    check_send(MPI_Send, SMALL, 0, 0, one_way(SMALL));
    check_send(MPI_Send, SMALL, late, 0, late + (strcmp(argv[1], "eager") == 0 ? 0 : one_way(SMALL)));
    check_send(MPI_Send, 65535, 0, 0, one_way(65535));
    check_send(MPI_Send, 65536, late, late + one_way(65536), late + one_way(65536));
    check_send(MPI_Ssend, SMALL, late, late + one_way(SMALL) + LATENCY, late + one_way(SMALL));
    check_send(MPI_Ssend, 0, 0, one_way(0) + LATENCY, one_way(0));
    check_send(MPI_Ssend, LARGE, 0, one_way(LARGE), one_way(LARGE));
    buffered();
    shared_link();
    polling();
    partitions();
    empty_partitions();
  }
  if (strcmp(argv[1], "eager") == 0)
    eager_order();
  if (rank == 0)
    puts("ok");
  MPI_Finalize();
}

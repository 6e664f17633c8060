/* What the buffers of a message hold while it is under way. Two ranks. A message may be copied straight into the
 * buffer of a rank that waits for it, which no program may be able to tell. */
#include "timing.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST = 60000, OLD = 1, SENT = 2, REUSED = 3, LATE_MICROSECONDS = 1000 };

static int rank, size;
static char data[LARGEST + 1];

static int holds(const char* bytes, int count, char value)
{
  while (count > 0 && bytes[count - 1] == value)
    count--;
  return count == 0;
}

/* The sender changes its buffer before it has waited, as programs do with small messages. */
static void send_and_reuse(void)
{
  MPI_Request request;
  memset(data, SENT, size);
  MPI_Isend(data, size, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
  memset(data, REUSED, size);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void receive_blocking(void)
{
  MPI_Recv(data, LARGEST, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void receive_polling(void)
{
  MPI_Request request;
  MPI_Irecv(data, size, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
  for (int done = 0; !done; MPI_Test(&request, &done, MPI_STATUS_IGNORE))
    CHECK(holds(data, size, OLD));
}

/* A message to itself ends the first wait, while the other is under way. */
static void receive_any(void)
{
  MPI_Request requests[2];
  int index;
  MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Irecv(data, size, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(NULL, 0, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Send(NULL, 0, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
  MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
  CHECK(index == 1 && holds(data, size, OLD));
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void receive_strided(void)
{
  static char spread[2 * LARGEST];
  MPI_Datatype type;
  MPI_Type_vector(size, 1, 2, MPI_CHAR, &type);
  MPI_Type_commit(&type);
  memset(spread, OLD, sizeof spread);
  MPI_Recv(spread, 1, type, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Type_free(&type);
  for (size_t i = 0; i < (size_t)size; i++) {
    data[i] = spread[2 * i];
    CHECK(spread[2 * i + 1] == OLD);
  }
}

static void receive_too_little(void)
{
  CHECK_ERROR(MPI_Recv(data, size - 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
  CHECK(data[size - 1] == OLD);
  data[size - 1] = SENT;
}

static double last_seen_old;

static void* watch(void* nothing)
{
  while (((volatile char*)data)[0] == OLD) {
    last_seen_old = MPI_Wtime();
    usleep(1);
  }
  return nothing;
}

/* Comes last, since the rank has threads from here on. */
static void receive_watched(void)
{
  pthread_t watcher;
  pthread_create(&watcher, NULL, watch, NULL);
  receive_blocking();
  double received = MPI_Wtime();
  pthread_join(watcher, NULL);
  CHECK(received - last_seen_old < 2e-6);
}

static void run(void (*receive)(void))
{
  static const int sizes[] = {8, 33, 4096, LARGEST};
  for (int i = 0; i < 8; i++) {
    size = sizes[i / 2];
    memset(data, OLD, sizeof data);
    start_together();
    if (rank == i % 2)
      usleep(LATE_MICROSECONDS);
    if (rank == 0) {
      send_and_reuse();
    } else {
      receive();
      CHECK(holds(data, size, SENT) && data[size] == OLD);
    }
  }
}

/* The standard forbids it, but libraries copy a small message before anything arrives. */
static void exchange_overlapping(void)
{
  memset(data, SENT + rank, LARGEST);
  start_together();
  usleep(rank * LATE_MICROSECONDS);
  MPI_Sendrecv(data, 4096, MPI_CHAR, 1 - rank, 0, data + 1, 4096, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  CHECK(holds(data + 1, 4096, (char)(SENT + 1 - rank)));
}

/* So much is under way that it goes past the processor's caches, in pieces that begin anywhere in a line. */
static void exchange_much(void)
{
  enum { PIECES = 100, GAP = 3 };
  static unsigned char sent[LARGEST], received[PIECES][LARGEST + GAP];
  MPI_Request requests[2 * PIECES];
  for (int i = 0; i < LARGEST; i++)
    sent[i] = (unsigned char)(1 + i % 251);
  for (int piece = 0; piece < PIECES; piece++) {
    MPI_Irecv(received[piece], LARGEST, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &requests[piece]);
    MPI_Isend(sent + piece, LARGEST - piece, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &requests[PIECES + piece]);
  }
  MPI_Waitall(2 * PIECES, requests, MPI_STATUSES_IGNORE);
  for (int piece = 0; piece < PIECES; piece++)
    CHECK(memcmp(received[piece], sent + piece, LARGEST - piece) == 0 &&
          holds((char*)received[piece] + LARGEST - piece, piece + GAP, 0));
}

int main(int argc, char** argv)
{
  int level;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  run(receive_blocking);
  run(receive_polling);
  run(receive_any);
  run(receive_strided);
  run(receive_too_little);
  exchange_overlapping();
  exchange_much();
  run(receive_watched);
  if (rank == 1)
    puts("ok");
  MPI_Finalize();
  return 0;
}

/* The node model against its closed forms, on plain.xml with ranks 0-3 on one host and ranks 4-7 on another.
 * nodes.tesh sets the values below. */
#include "timing.h"

#include <smpi/smpi.h>
#include <stdbool.h>

enum { ENVELOPE = 16, SMALL = 100, DETACHED = 50000, CACHED = 100000, LARGE = 1000000, BURST = 10 };
static const double memory_bandwidth = 3e9, message_rate = 1e4;

static int rank;
static char buffer[BURST * LARGE];

static double local(double bytes)
{
  bytes += ENVELOPE;
  return bytes > 1000 ? 3e-6 + bytes * 5e-10 : 2e-7 + bytes * 1e-9;
}

static double remote(double bytes)
{
  return 2e-5 + (bytes + ENVELOPE) * 1.5e-9;
}

/* The first `senders` ranks each send `count` messages at once to the rank `distance` above. */
static void check_burst(int senders, int distance, int count, int bytes, double expected)
{
  MPI_Request requests[BURST];
  bool receives = rank >= distance && rank < distance + senders;
  double start = start_together();
  for (int i = 0; i < count; i++) {
    requests[i] = MPI_REQUEST_NULL;
    if (rank < senders)
      MPI_Isend(buffer, bytes, MPI_BYTE, rank + distance, 0, MPI_COMM_WORLD, &requests[i]);
    else if (receives)
      MPI_Irecv(buffer + i * LARGE, bytes, MPI_BYTE, rank - distance, 0, MPI_COMM_WORLD, &requests[i]);
  }
  MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
  if (receives)
    CHECK_TIME(since(start), expected);
}

static void check_collective_takes_memory_bandwidth(void)
{
  MPI_Comm host;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  double start = start_together();
  MPI_Alltoall(buffer, CACHED, MPI_BYTE, buffer + LARGE, CACHED, MPI_BYTE, host);
  CHECK_TIME(since(start), 4 * 3 * (CACHED + ENVELOPE) / memory_bandwidth);
  MPI_Comm_free(&host);
}

static void check_folded_message(int bytes)
{
  char* folded = SMPI_SHARED_MALLOC(LARGE);
  folded[0] = 1;
  buffer[0] = 2;
  double start = start_together();
  if (rank == 0)
    MPI_Send(folded, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) {
    MPI_Recv(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK_TIME(since(start), local(bytes));
    CHECK(buffer[0] == 2);
  }
  SMPI_SHARED_FREE(folded);
}

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  check_collective_takes_memory_bandwidth();
  check_burst(1, 1, 1, SMALL, local(SMALL));
  check_burst(1, 1, 1, LARGE, local(LARGE));
  check_burst(2, 2, 1, LARGE, 2 * (LARGE + ENVELOPE) / memory_bandwidth);
  check_burst(2, 2, BURST, CACHED, local(CACHED));
  check_burst(2, 2, BURST, DETACHED, 2 * BURST * (DETACHED + ENVELOPE) / memory_bandwidth);
  check_burst(1, 4, 1, LARGE, remote(LARGE));
  check_burst(1, 4, BURST, LARGE, LATENCY + BURST * (LARGE + ENVELOPE) / BANDWIDTH);
  check_burst(1, 4, BURST, SMALL, (BURST - 1) / message_rate + remote(SMALL));
  check_folded_message(SMALL);
  check_folded_message(LARGE);
  if (rank == 0)
    puts("ok");
  MPI_Finalize();
}

/* The time of one collective on plain.xml against the closed form of an algorithm, from a common start to the last
 * rank's end. Usage: times NAME, with options that make the call use that algorithm. */
#include "check.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Large enough that every sender waits for its message, so that the rounds of a tree do not overlap. */
enum { RANKS = 8, ROUNDS = 3, N = 1 << 20, SMALL = 64 };
static char *in, *out;

static double message(double bytes)
{
  return 10e-6 + (bytes + 16) / 1e9;
}

static double local_message(double bytes)
{
  return 1e-6 + (bytes + 16) / 1e10;
}

static double halves(double bytes)
{
  return message(bytes / 2) + message(bytes / 4) + message(bytes / 8);
}

static void barrier(void)
{
  MPI_Barrier(MPI_COMM_WORLD);
}

static void bcast(void)
{
  MPI_Bcast(in, N, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void reduce(void)
{
  MPI_Reduce(out, in, N, MPI_BYTE, MPI_BOR, 0, MPI_COMM_WORLD);
}

static void allreduce(void)
{
  MPI_Allreduce(out, in, N, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
}

static void small_allreduce(void)
{
  MPI_Allreduce(out, in, SMALL, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
}

static void reduce_scatter(void)
{
  MPI_Reduce_scatter_block(out, in, N / RANKS, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
}

static void scan(void)
{
  MPI_Scan(out, in, N, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
}

static void gather(void)
{
  MPI_Gather(out, N / RANKS, MPI_BYTE, in, N / RANKS, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void allgather(void)
{
  MPI_Allgather(out, N / RANKS, MPI_BYTE, in, N / RANKS, MPI_BYTE, MPI_COMM_WORLD);
}

static void alltoall(void)
{
  MPI_Alltoall(out, N / RANKS, MPI_BYTE, in, N / RANKS, MPI_BYTE, MPI_COMM_WORLD);
}

static void split(void)
{
  MPI_Comm comm;
  MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
}

static void combine_nothing(void* from, void* to, int* count, MPI_Datatype* type)
{
  (void)from, (void)to, (void)count, (void)type;
}

static void reduce_while_away(MPI_Op op)
{
  MPI_Request request;
  MPI_Iallreduce(out, in, SMALL, MPI_BYTE, op, MPI_COMM_WORLD, &request);
  usleep(1000);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void overlap(void)
{
  reduce_while_away(MPI_BOR);
}

static void overlap_user(void)
{
  MPI_Op op;
  MPI_Op_create(combine_nothing, 1, &op);
  reduce_while_away(op);
}

static void check(const char* name, void (*collective)(void), double expected)
{
  static double start = 1;
  MPI_Barrier(MPI_COMM_WORLD);
  double wait = start - MPI_Wtime();
  nanosleep(&(struct timespec){(time_t)wait, (long)(fmod(wait, 1) * 1e9 + 0.5)}, NULL);
  collective();
  double seconds = MPI_Wtime() - start++;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  check_time(seconds, expected, name, 0);
}

#define EXPECT(collective, expected) check(#collective, collective, expected)

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  in = calloc(N, 1);
  out = calloc(N, 1);
  double ring = (RANKS - 1) * message((double)N / RANKS);
  if (strcmp(argv[1], "default") == 0) {
    EXPECT(barrier, ROUNDS * message(0));
    EXPECT(bcast, halves(N) + ring);
    EXPECT(reduce, 2 * halves(N));
    EXPECT(allreduce, 2 * halves(N));
    EXPECT(small_allreduce, ROUNDS * message(SMALL));
    EXPECT(reduce_scatter, ring);
    EXPECT(scan, ROUNDS * message(N));
    EXPECT(gather, halves(N));
    EXPECT(allgather, ring);
    EXPECT(alltoall, ring);
    EXPECT(split, halves(8 * RANKS) + ROUNDS * message(260));
    EXPECT(overlap, 1e-3);
    EXPECT(overlap_user, 1e-3 + (ROUNDS - 1) * message(SMALL));
  } else if (strcmp(argv[1], "logarithmic") == 0) {
    EXPECT(bcast, ROUNDS * message(N));
    EXPECT(reduce, ROUNDS * message(N));
    EXPECT(allreduce, ROUNDS * message(N));
    EXPECT(reduce_scatter, halves(N));
    EXPECT(allgather, halves(N));
    EXPECT(alltoall, ROUNDS * message(N / 2.0));
  } else if (strcmp(argv[1], "others") == 0) {
    double all_at_once = message((RANKS - 1) * ((double)N / RANKS + 16) - 16);
    EXPECT(bcast, 2 * halves(N));
    EXPECT(allreduce, 2 * ring);
    EXPECT(gather, all_at_once);
    EXPECT(allgather, halves(N));
    EXPECT(alltoall, all_at_once);
  } else if (strcmp(argv[1], "reducing") == 0) { /* at 2 GB/s */
    EXPECT(allreduce, 2 * halves(N) + N * 7.0 / 8 / 2e9);
  } else { /* two ranks a host */
    EXPECT(barrier, 2 * local_message(0) + 2 * message(0));
    EXPECT(bcast, 2 * message(N) + local_message(N));
    EXPECT(small_allreduce, 2 * local_message(SMALL) + 2 * message(SMALL));
  }
  MPI_Finalize();
  return 0;
}

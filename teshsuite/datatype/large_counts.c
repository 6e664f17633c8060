/* Counts beyond 2^31 in a message, a collective and a user's operation. One piece of memory, mapped again and again,
 * stands in for buffers of that size. */
#define _GNU_SOURCE
#include "check.h"

#include <sys/mman.h>
#include <unistd.h>

static const MPI_Count piece = 1 << 21, count = (1LL << 31) + 5;

/* The last piece is memory of its own, so that the end of the buffer can be told from the rest. */
static char* huge_buffer(void)
{
  char* buffer = mmap(NULL, count + piece, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  int memory = memfd_create("piece", 0);
  CHECK(buffer != MAP_FAILED && ftruncate(memory, piece) == 0);
  for (MPI_Count at = 0; at + piece <= count; at += piece)
    CHECK(mmap(buffer + at, piece, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, memory, 0) !=
          MAP_FAILED);
  return buffer;
}

static MPI_Count seen;

static void tally(void* in, void* inout, int* length, MPI_Datatype* type)
{
  (void)type;
  seen += *length;
  ((char*)inout)[*length - 1] = ((char*)in)[*length - 1];
}

static void tally_large(void* in, void* inout, MPI_Count* length, MPI_Datatype* type)
{
  (void)in, (void)inout, (void)type;
  seen = -*length;
}

int main(int argc, char** argv)
{
  int rank, small;
  MPI_Count received;
  MPI_Status status;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char* buffer = huge_buffer();

  buffer[count - 1] = (char)(rank ? 0 : 42);
  double start = MPI_Wtime();
  MPI_Bcast_c(buffer, count, MPI_BYTE, 0, MPI_COMM_WORLD);
  CHECK(buffer[count - 1] == 42);
  CHECK_TIME(MPI_Wtime() - start, 10e-6 + (count + 16) / 1e9);

  if (rank == 1) {
    MPI_Datatype whole;
    MPI_Type_contiguous_c(count, MPI_BYTE, &whole);
    MPI_Type_commit(&whole);
    buffer[count - 1] = 43;
    MPI_Send(buffer, 1, whole, 0, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv_c(buffer, count, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_BYTE, &small);
    MPI_Get_elements_c(&status, MPI_BYTE, &received);
    CHECK(buffer[count - 1] == 43 && small == MPI_UNDEFINED && received == count);

    MPI_Op op;
    buffer[count] = 44;
    MPI_Op_create(tally, 1, &op);
    MPI_Reduce_local_c(buffer + 1, buffer, count, MPI_BYTE, op);
    CHECK(seen == count && buffer[count - 1] == 44);
    MPI_Op_create_c(tally_large, 1, &op);
    MPI_Reduce_local_c(buffer + 1, buffer, count, MPI_BYTE, op);
    CHECK(seen == -count);
  }
  MPI_Finalize();
  return 0;
}

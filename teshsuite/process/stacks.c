/* What ranks keep on their stacks while they are blocked. Usage: stacks CASE */
#include "check.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static int rank, size, left, right;

/* Prints at how many addresses the ranks have one local variable. */
static void count_stacks(void)
{
  uintptr_t own = (uintptr_t)&own, first = own;
  MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, MPI_COMM_WORLD);
  int is_elsewhere = own != first, elsewhere = 0;
  MPI_Reduce(&is_elsewhere, &elsewhere, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("%d of %d ranks are on the stack of rank 0\n", size - elsewhere, size);
  CHECK(strtol(getenv("PMI_RANK"), NULL, 10) == rank);
}

/* The larger messages are copied from one blocked rank to another. */
static void exchange(int count)
{
  int out[count], in[2 * count];
  for (int i = 0; i < count; i++) {
    out[i] = rank * count + i;
    in[2 * i] = in[2 * i + 1] = -1;
  }
  MPI_Datatype every_second;
  MPI_Type_vector(count, 1, 2, MPI_INT, &every_second);
  MPI_Type_commit(&every_second);
  MPI_Request requests[2];
  MPI_Irecv(in, 1, every_second, left, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Issend(out, count, MPI_INT, right, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < count; i++)
    CHECK(in[2 * i] == left * count + i && in[2 * i + 1] == -1);
  MPI_Type_free(&every_second);
}

/* One stride leads from one of the two places to the other. */
static void receive_into_two(int* one, int* other)
{
  MPI_Aint addresses[2];
  MPI_Get_address(one, &addresses[0]);
  MPI_Get_address(other, &addresses[1]);
  MPI_Datatype both;
  MPI_Type_create_hvector(2, 1, addresses[1] - addresses[0], MPI_INT, &both);
  MPI_Type_commit(&both);
  int out[2] = {rank + 1, -rank - 1};
  *one = *other = 0;
  MPI_Sendrecv(out, 2, MPI_INT, right, 0, one, 1, both, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  CHECK(*one == left + 1 && *other == -left - 1);
  MPI_Type_free(&both);
}

static void use_window(void)
{
  int exposed[2] = {0, rank}, fetched = -1;
  MPI_Win win;
  MPI_Win_create(exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(0, win);
  MPI_Accumulate(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
  MPI_Get(&fetched, 1, MPI_INT, right, 1, 1, MPI_INT, win);
  MPI_Win_fence(0, win);
  CHECK(fetched == right && exposed[0] == (rank == 0 ? size * (size - 1) / 2 : 0));
  MPI_Win_free(&win);
}

static void use_buffers(void)
{
  static int global;
  int local, *allocated = malloc(sizeof *allocated);
  for (int count = 1; count <= 100000; count *= 10)
    exchange(count);
  exchange(3);
  receive_into_two(&local, &global);
  receive_into_two(&global, &local);
  receive_into_two(allocated, &local);
  use_window();
  free(allocated);
  count_stacks();
}

/* Each rank uses another page of a large array, and clears one that it has used. */
static __attribute__((noinline)) void use_large_array(void)
{
  enum { PAGES = 256, PAGE_INTS = 1024 };
  volatile int array[PAGES][PAGE_INTS];
  volatile int *own = array[rank % PAGES], *cleared = array[(rank + 1) % PAGES];
  *own = *cleared = rank + 1;
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(*cleared == rank + 1);
  *cleared = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(*own == rank + 1 && *cleared == 0);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  CHECK(usage.ru_maxrss < 50000 + 100 * size); /* a tenth of the arrays */
  count_stacks();
}

typedef struct Counter {
  pthread_mutex_t mutex;
  int count;
} Counter;

static void* count_slowly(void* data)
{
  Counter* counter = data;
  for (int i = 0; i < 10; i++) {
    pthread_mutex_lock(&counter->mutex);
    int before = counter->count;
    nanosleep(&(struct timespec){.tv_nsec = 1000L * (rank + 1)}, NULL);
    counter->count = before + rank;
    pthread_mutex_unlock(&counter->mutex);
  }
  return NULL;
}

static void use_threads(void)
{
  Counter counter = {PTHREAD_MUTEX_INITIALIZER, 0};
  pthread_t threads[3];
  for (int i = 0; i < 3; i++)
    pthread_create(&threads[i], NULL, count_slowly, &counter);
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);
  CHECK(counter.count == 30 * rank);
  count_stacks();
}

static __attribute__((noinline)) void receive_and_return(MPI_Request* request)
{
  int array[2048];
  MPI_Irecv(array, 1, MPI_INT, left, 0, MPI_COMM_WORLD, request);
}

static void use_dead_buffer(void)
{
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) {
    receive_and_return(&request);
  } else if (right == 0) {
    nanosleep(&(struct timespec){.tv_sec = 1}, NULL); /* so that rank 0 is not the last to run */
    MPI_Ssend(&rank, 1, MPI_INT, right, 0, MPI_COMM_WORLD);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
}

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  left = (rank + size - 1) % size;
  right = (rank + 1) % size;
  if (strcmp(argv[1], "deep-at-once") != 0)
    MPI_Barrier(MPI_COMM_WORLD);
  if (strcmp(argv[1], "buffers") == 0)
    use_buffers();
  else if (strncmp(argv[1], "deep", strlen("deep")) == 0)
    use_large_array();
  else if (strcmp(argv[1], "threads") == 0)
    use_threads();
  else if (strcmp(argv[1], "dead") == 0)
    use_dead_buffer();
  else
    count_stacks();
  MPI_Finalize();
  return 0;
}

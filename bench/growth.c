/* Calls whose cost could grow with the square of something.
 *
 *     growth CASE [COUNT]
 *
 * Rank 0 prints "CASE ok SECONDS". COUNT is that of the requests, attributes, keys or classes. The cases that have none
 * grow with the ranks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, size, count;

static void gather(void)
{
  enum { LARGEST = 60000 };
  static char data[LARGEST];
  MPI_Request* requests = calloc(rank ? 1 : size, sizeof *requests);
  char* room = rank ? NULL : SMPI_SHARED_MALLOC((size_t)size * LARGEST);
  if (rank > 0)
    MPI_Send(data, (int)(rank * 2654435761U % LARGEST), MPI_CHAR, 0, 0, MPI_COMM_WORLD);
  for (int source = 1; rank == 0 && source < size; source++)
    MPI_Irecv(room + (size_t)source * LARGEST, LARGEST, MPI_CHAR, source, 0, MPI_COMM_WORLD, &requests[source - 1]);
  MPI_Waitall(rank ? 0 : size - 1, requests, MPI_STATUSES_IGNORE);
  free(room);
  free(requests);
}

/* Rank 0 takes `total` messages, with `complete` returning how many it has found. */
static void receive_all(int total, int (*complete)(int total, MPI_Request* requests, int* indices))
{
  MPI_Request* requests = calloc(total, sizeof *requests);
  int* indices = calloc(total, sizeof *indices);
  for (int i = 0; i < total; i++)
    MPI_Irecv(NULL, 0, MPI_INT, 1 + i % (size - 1), 0, MPI_COMM_WORLD, &requests[i]);
  for (int left = total; left > 0;)
    left -= complete(total, requests, indices);
  free(indices);
  free(requests);
}

static void exchange(int each, int (*complete)(int total, MPI_Request* requests, int* indices))
{
  if (rank == 0)
    receive_all(each * (size - 1), complete);
  for (int i = 0; rank > 0 && i < each; i++) {
    smpi_execute(1e-6 * rank);
    MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
}

static int test_some(int total, MPI_Request* requests, int* indices)
{
  MPI_Testsome(total, requests, &total, indices, MPI_STATUSES_IGNORE);
  return total;
}

/* The same with one more comparison of the whole array, which shows what the one in MPI_Testsome costs. */
static int test_some_and_scan(int total, MPI_Request* requests, int* indices)
{
  static MPI_Request* copy;
  size_t bytes = total * sizeof *copy;
  if (!copy)
    copy = memcpy(malloc(bytes), requests, bytes);
  if (memcmp(copy, requests, bytes) != 0)
    abort();
  int found = test_some(total, requests, indices);
  for (int i = 0; i < found; i++)
    copy[indices[i]] = MPI_REQUEST_NULL;
  return found;
}

static int test_all(int total, MPI_Request* requests, int* indices)
{
  MPI_Testall(total, requests, indices, MPI_STATUSES_IGNORE);
  return *indices ? total : 0;
}

static int wait_any(int total, MPI_Request* requests, int* indices)
{
  MPI_Waitany(total, requests, indices, MPI_STATUS_IGNORE);
  return 1;
}

static void testsome(void)
{
  exchange(count, test_some);
}

static void testsome_and_scan(void)
{
  exchange(count, test_some_and_scan);
}

static void testall(void)
{
  exchange(count, test_all);
}

static void waitany(void)
{
  exchange(count, wait_any);
}

static void master(void)
{
  exchange(1, wait_any);
}

static void compare(void)
{
  MPI_Comm reversed;
  int result;
  MPI_Comm_split(MPI_COMM_WORLD, 0, size - rank, &reversed);
  MPI_Comm_compare(MPI_COMM_WORLD, reversed, &result);
}

static void split_type(void)
{
  MPI_Comm node;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
}

static void exclude(void)
{
  MPI_Group world, workers;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_excl(world, 1, (int[]){size / 2}, &workers);
}

static void streams(void)
{
  FILE* stream = fmemopen(NULL, 64, "w");
  MPI_Barrier(MPI_COMM_WORLD);
  fclose(stream);
}

static void open_streams(void)
{
  FILE* stream = fopen("log", "a");
  MPI_Barrier(MPI_COMM_WORLD);
  fputs("flushed\n", stream);
  fflush(NULL);
  fputs("left for the exit\n", stream);
}

static void attributes(void)
{
  for (int i = 0, key; i < count; i++) {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
  }
}

static void keys(void)
{
  MPI_Info info;
  MPI_Info_create(&info);
  for (int i = 0; i < count; i++) {
    char key[32];
    snprintf(key, sizeof key, "key-%d", i);
    MPI_Info_set(info, key, "value");
  }
}

static void classes(void)
{
  for (int i = 0, added; i < count; i++) {
    MPI_Add_error_class(&added);
    MPI_Remove_error_class(added);
  }
}

int main(int argc, char** argv)
{
  static const struct {
    const char* name;
    void (*run)(void);
  } cases[] = {{"gather", gather},         {"testsome", testsome},
               {"testall", testall},       {"waitany", waitany},
               {"master", master},         {"compare", compare},
               {"split-type", split_type}, {"exclude", exclude},
               {"streams", streams},       {"open-streams", open_streams},
               {"attributes", attributes}, {"keys", keys},
               {"classes", classes},       {"testsome-and-scan", testsome_and_scan}};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  count = argc > 2 ? atoi(argv[2]) : 1;
  for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
    if (strcmp(argv[1], cases[i].name) == 0) {
      cases[i].run();
      if (rank == 0)
        printf("%s ok %.9f\n", argv[1], MPI_Wtime());
    }
  MPI_Finalize();
  return 0;
}

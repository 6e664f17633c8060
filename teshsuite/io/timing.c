/* Simulated times of file accesses against closed forms, on timing.xml. Usage: timing CASE */
#include "check.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The figures of timing.xml. */
static const double link_bandwidth = 1e9, route_latency = 20e-6, read_bandwidth = 200e6, write_bandwidth = 100e6,
                    request_time = 1e-3, metadata_time = 2e-3, lock_time = 5e-3, local_bandwidth = 50e6;
enum { STRIPE = 100000, TARGETS = 4, SIZE = 8 * STRIPE };

static int rank, size;
static MPI_File file;
static char* bytes;
static double start;

static double round_trip(double service)
{
  return 2 * route_latency + service;
}

static double write_time(double amount)
{
  return request_time + amount / write_bandwidth;
}

static double read_time(double amount)
{
  return request_time + amount / read_bandwidth;
}

/* All ranks go on at the same instant, which a barrier would not give. */
static void line_up(void)
{
  MPI_Barrier(MPI_COMM_WORLD);
  start = floor(MPI_Wtime() + 0.5) + 1;
  double pause = start - MPI_Wtime();
  nanosleep(&(struct timespec){(time_t)pause, lround((pause - floor(pause)) * 1e9)}, NULL);
}

static double lap(void)
{
  double before = start;
  start = MPI_Wtime();
  return start - before;
}

static void open_file(const char* path, const char* stripes)
{
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "striping_factor", stripes);
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE, info, &file);
  MPI_Info_free(&info);
  line_up();
}

static void set_hint(const char* key, const char* value)
{
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, key, value);
  MPI_File_set_info(file, info);
  MPI_Info_free(&info);
  line_up();
}

static void write_at(MPI_Offset offset, int amount)
{
  MPI_File_write_at(file, offset, bytes, amount, MPI_BYTE, MPI_STATUS_IGNORE);
}

/* Each rank gets every `count`th block of the file. */
static void view_cyclic(int block, int count)
{
  MPI_Datatype blocks, filetype;
  MPI_Type_contiguous(block, MPI_BYTE, &blocks);
  MPI_Type_create_resized(blocks, 0, (MPI_Aint)block * count, &filetype);
  MPI_Type_commit(&filetype);
  MPI_File_set_view(file, (MPI_Offset)rank * block, MPI_BYTE, filetype, "native", MPI_INFO_NULL);
  MPI_Type_free(&blocks);
  MPI_Type_free(&filetype);
  line_up();
}

static void one_target(void)
{
  open_file("a", "1");
  write_at(0, SIZE);
  CHECK_TIME(lap(), round_trip(write_time(SIZE)));
  MPI_File_read_at(file, 0, bytes, 2 * SIZE, MPI_BYTE, MPI_STATUS_IGNORE); /* pays only for what is there */
  CHECK_TIME(lap(), round_trip(read_time(SIZE)));
  write_at(0, 0);
  CHECK_TIME(lap(), 0);
  MPI_Offset file_size;
  MPI_File_get_size(file, &file_size);
  CHECK_TIME(lap(), round_trip(metadata_time));
}

static void local_disks(void)
{
  open_file("/local/a", "1");
  write_at((MPI_Offset)rank * SIZE, SIZE);
  CHECK_TIME(lap(), request_time + SIZE / local_bandwidth);
}

static void parallel_targets(void)
{
  open_file("a", "-1");
  write_at(0, SIZE);
  CHECK_TIME(lap(), round_trip(write_time((double)SIZE / TARGETS)));
}

/* With fast disks: the data and the requests travel side by side. */
static void network_bound(void)
{
  open_file("a", "-1");
  write_at(0, SIZE);
  CHECK_TIME(lap(), round_trip(SIZE / link_bandwidth));
}

/* With storage/client-bandwidth or, on one host, storage/node-bandwidth at 10 MB/s. */
static void client_bound(void)
{
  open_file("a", "-1");
  write_at((MPI_Offset)rank * SIZE, SIZE);
  CHECK_TIME(lap(), size * SIZE / 10e6);
}

static void shared_target(void)
{
  open_file("a", "1");
  write_at((MPI_Offset)rank * SIZE, SIZE);
  CHECK_TIME(lap(), round_trip(size * write_time(SIZE)));
}

static double slowest(double seconds)
{
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

/* With storage/contention at 0.5. */
static void contention(void)
{
  open_file("a", "1");
  write_at((MPI_Offset)rank * SIZE, SIZE);
  CHECK_TIME(slowest(lap()), round_trip((size + 0.5 * size * (size - 1) / 2) * write_time(SIZE)));
}

static void shared_stripe(void)
{
  open_file("a", "1");
  write_at((MPI_Offset)rank * 1000, 1000);
  CHECK_TIME(slowest(lap()), round_trip(size * write_time(1000) + (size - 1) * lock_time));
}

/* With storage/shared-pointer-time at 1 ms. Rank 0, the pointer's home, takes no part. */
static void shared_pointer(void)
{
  open_file("a", "1");
  MPI_Offset position;
  if (rank > 0)
    MPI_File_get_position_shared(file, &position);
  CHECK_TIME(slowest(lap()), round_trip((size - 1) * 1e-3) + size * 24 / link_bandwidth);
}

static void sieving(void)
{
  enum { BLOCK = 100, BLOCKS = 50, SPAN = (2 * BLOCKS - 1) * BLOCK };
  open_file("a", "1");
  view_cyclic(BLOCK, 2);
  write_at(0, BLOCK * BLOCKS);
  CHECK_TIME(lap(), round_trip(read_time(SPAN)) + round_trip(write_time(SPAN)));
  set_hint("romio_ds_write", "disable");
  write_at(0, BLOCK * BLOCKS);
  CHECK_TIME(lap(), BLOCKS * round_trip(write_time(BLOCK)));
}

static void overlap(void)
{
  open_file("a", "1");
  MPI_Request request;
  MPI_File_iwrite_at(file, 0, bytes, SIZE, MPI_BYTE, &request);
  usleep(5000);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK_TIME(lap(), round_trip(write_time(SIZE)));
}

/* Two rounds, in each of which one aggregator gathers half of the data and writes it. Agreeing, before and after, takes
 * a few latencies more. */
static void two_phase(void)
{
  open_file("a", "1");
  set_hint("cb_buffer_size", "400000");
  view_cyclic(100, size);
  MPI_File_write_all(file, bytes, SIZE / size, MPI_BYTE, MPI_STATUS_IGNORE);
  double gather = route_latency + SIZE / 2.0 * (size - 1) / size / link_bandwidth;
  double agreeing = lap() - 2 * (gather + round_trip(write_time(SIZE / 2.0)));
  CHECK(agreeing >= 2 * route_latency && agreeing < 10 * route_latency);
}

int main(int argc, char** argv)
{
#define CASE(name)                                                                                                     \
  {                                                                                                                    \
#name, name                                                                                                        \
  }
  static const struct {
    const char* name;
    void (*run)(void);
  } cases[] = {CASE(one_target),     CASE(local_disks),   CASE(parallel_targets), CASE(network_bound),
               CASE(client_bound),   CASE(shared_target), CASE(contention),       CASE(shared_stripe),
               CASE(shared_pointer), CASE(sieving),       CASE(overlap),          CASE(two_phase)};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  bytes = calloc(2, SIZE);
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    if (strcmp(argv[1], cases[i].name) == 0)
      cases[i].run();
  MPI_File_close(&file); /* fails if no case had that name */
  free(bytes);
  MPI_Finalize();
  return 0;
}

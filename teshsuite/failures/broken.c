/* Deliberately broken programs, one for each way to fail. Usage: broken NAME */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank, size, value;
static char large[1 << 17];

#line 100
static void both_receive(void)
{
  MPI_Recv(&value, 1, MPI_INT, (rank + 1) % size, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

#line 110
static void both_send(void)
{
  MPI_Send(large, sizeof large, MPI_BYTE, !rank, 0, MPI_COMM_WORLD);
  MPI_Recv(large, sizeof large, MPI_BYTE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

#line 120
static void wrong_tag(void)
{
  MPI_Request request;
  if (rank == 0)
    MPI_Irecv(&value, 1, MPI_INT, 1, 7, MPI_COMM_WORLD, &request);
  else
    MPI_Isend(&value, 1, MPI_INT, 0, 8, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

#line 140
static void skipped_barrier(void)
{
  if (rank != 2 && rank != 3)
    MPI_Barrier(MPI_COMM_WORLD);
}

static MPI_Win window(void)
{
  MPI_Win win;
  MPI_Win_create(&value, sizeof value, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_set_name(win, "counter");
  return win;
}

#line 160
static void skipped_fence(void)
{
  MPI_Win win = window();
  if (rank != 1)
    MPI_Win_fence(0, win);
}

#line 170
static void kept_lock(void)
{
  MPI_Win win = window();
  usleep(rank * 100);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
  MPI_Barrier(MPI_COMM_WORLD);
}

#line 180
static void no_finalize(void)
{
  if (rank == 1)
    exit(0);
  MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

#line 190
static void bad_argument(void)
{
  MPI_Send(&value, 1, MPI_INT, size, 0, MPI_COMM_WORLD);
}

#line 200
static void truncated(void)
{
  if (rank == 0)
    MPI_Send(large, 8, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  else
    MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

#line 210
static void aborts(void)
{
  if (rank == 1)
    MPI_Abort(MPI_COMM_WORLD, 42);
}

#line 220
static void other_root(void)
{
  MPI_Bcast(&value, 1, MPI_INT, rank, MPI_COMM_WORLD);
}

#line 230
static void other_collective(void)
{
  if (rank == 0)
    MPI_Barrier(MPI_COMM_WORLD);
  else
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

#line 240
static void endless(void)
{
  while (rank == 0 && !value)
    MPI_Iprobe(1, 0, MPI_COMM_WORLD, &value, MPI_STATUS_IGNORE);
}

#line 250
static void crashes(void)
{
  static volatile int* volatile nowhere = (int*)64;
  if (rank == 1)
    *nowhere = 1;
}

#line 260
static void freed_after_bcast(void)
{
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Comm_set_name(copy, "copy");
  if (rank != 2)
    MPI_Bcast(&value, 1, MPI_INT, 0, copy);
  MPI_Comm_free(&copy);
}

#line 260
static void half_an_epoch(void)
{
  MPI_Win win = window();
  MPI_Group all, first;
  MPI_Win_get_group(win, &all);
  MPI_Group_incl(all, 1, (int[]){0}, &first);
  if (rank == 1)
    MPI_Win_start(first, 0, win);
  if (rank == 2 && MPI_Win_post(first, 0, win) == MPI_SUCCESS)
    MPI_Win_wait(win);
  MPI_Probe(1, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

#line 280
static void unready_partition(void)
{
  MPI_Request request;
  if (rank == 0)
    MPI_Psend_init(large, 3, 1, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  else
    MPI_Precv_init(large, 3, 1, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (rank == 0)
    MPI_Pready(0, request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void leaks(void)
{
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Send(&value, 1, MPI_INT, 0, 5, copy);
}

int main(int argc, char** argv)
{
  static const struct {
    const char* name;
    void (*run)(void);
  } programs[] = {{"both_receive", both_receive},
                  {"both_send", both_send},
                  {"wrong_tag", wrong_tag},
                  {"skipped_barrier", skipped_barrier},
                  {"skipped_fence", skipped_fence},
                  {"kept_lock", kept_lock},
                  {"no_finalize", no_finalize},
                  {"bad_argument", bad_argument},
                  {"truncated", truncated},
                  {"aborts", aborts},
                  {"other_root", other_root},
                  {"other_collective", other_collective},
                  {"endless", endless},
                  {"crashes", crashes},
                  {"freed_after_bcast", freed_after_bcast},
                  {"leaks", leaks},
                  {"half_an_epoch", half_an_epoch},
                  {"unready_partition", unready_partition}};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
    if (strcmp(argv[1], programs[i].name) == 0)
      programs[i].run();
#line 300
  MPI_Finalize();
}

/* The costs of one-sided calls, against their closed forms. Four ranks. */
#include "timing.h"

enum { SMALL = 1000, LARGE = 1000000 };
static const double atomic_service = 1e-7 + 8 / 10e9;

static int rank;
static char *memory, buffer[LARGE];
static MPI_Win win;

static void data_movement(void)
{
  double start = start_together();
  if (rank != 0)
    return;
  MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
  CHECK_TIME(since(start), 2 * one_way(0));

  start = MPI_Wtime();
  MPI_Put(buffer, SMALL, MPI_BYTE, 1, 0, SMALL, MPI_BYTE, win);
  MPI_Win_flush_local(1, win);
  CHECK_TIME(since(start), 0);
  MPI_Win_flush(1, win);
  CHECK_TIME(since(start), one_way(SMALL) + LATENCY);

  start = MPI_Wtime();
  MPI_Put(buffer, LARGE, MPI_BYTE, 1, 0, LARGE, MPI_BYTE, win);
  MPI_Win_flush_local_all(win);
  CHECK_TIME(since(start), one_way(LARGE));
  MPI_Win_flush_all(win);
  CHECK_TIME(since(start), one_way(LARGE) + LATENCY);

  start = MPI_Wtime();
  MPI_Request request;
  MPI_Rget(buffer, LARGE, MPI_BYTE, 1, 0, LARGE, MPI_BYTE, win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK_TIME(since(start), one_way(0) + one_way(LARGE));

  start = MPI_Wtime();
  long one = 1, old;
  MPI_Fetch_and_op(&one, &old, MPI_LONG, 1, 0, MPI_SUM, win);
  MPI_Win_unlock(1, win);
  CHECK_TIME(since(start), 2 * one_way(8) + atomic_service);
}

/* The target is asleep throughout, and serves the three one after another. */
static void contended_atomics(void)
{
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  *(long*)memory = 0;
  double start = start_together();
  if (rank == 0) {
    pause_for(1e-3);
    CHECK(*(long*)memory == 3);
  } else {
    long one = 1, before_me;
    MPI_Fetch_and_op(&one, &before_me, MPI_LONG, 0, 0, MPI_SUM, win);
    MPI_Win_flush(0, win);
    CHECK_TIME(since(start), LATENCY + 3 * 24 / BANDWIDTH + (before_me + 1) * atomic_service + one_way(8));
  }
  MPI_Win_unlock_all(win);
}

/* Requests come in the order 1, 2, 3; the shared one may not pass the exclusive one that waits before it. */
static void contended_lock(void)
{
  const double hold = 1e-3, gap = 1e-4;
  double start = start_together();
  if (rank == 0)
    return;
  pause_for((rank - 1) * gap);
  MPI_Win_lock(rank == 2 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, win);
  CHECK_TIME(since(start), rank * 2 * one_way(0) + (rank - 1) * hold);
  pause_for(hold);
  MPI_Win_unlock(0, win);
}

static void lock_on_all(void)
{
  const double hold = 1e-3;
  double start = start_together();
  if (rank == 1) {
    MPI_Win_lock_all(0, win);
    CHECK_TIME(since(start), 2 * one_way(0));
    pause_for(hold);
    MPI_Win_unlock_all(win);
  } else if (rank == 2) {
    pause_for(hold / 2);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 3, 0, win);
    CHECK_TIME(since(start), 4 * one_way(0) + hold);
    MPI_Win_unlock(3, win);
  }
}

static void visibility(void)
{
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  memory[0] = 0;
  double start = start_together();
  if (rank == 0) {
    MPI_Put("x", 1, MPI_CHAR, 1, 0, 1, MPI_CHAR, win);
  } else if (rank == 1) {
    pause_for(one_way(1) - 1e-8);
    CHECK(memory[0] == 0);
    while (memory[0] == 0)
      MPI_Win_sync(win);
    CHECK_TIME(since(start), one_way(1));
  }
  MPI_Win_unlock_all(win);
}

static void fences(void)
{
  double start = start_together();
  MPI_Win_fence(0, win);
  CHECK_TIME(since(start), 2 * one_way(0));

  start = MPI_Wtime();
  MPI_Put(buffer, SMALL, MPI_BYTE, (rank + 1) % 4, 0, SMALL, MPI_BYTE, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  CHECK_TIME(since(start), one_way(SMALL) + 2 * one_way(0));

  /* An opening fence is free, yet a put does not land before a late target has reached it. */
  memory[0] = 0;
  start = MPI_Wtime();
  if (rank == 1) {
    pause_for(1e-3);
    CHECK(memory[0] == 0);
  }
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
  CHECK_TIME(since(start), rank == 1 ? 1e-3 : 0);
  if (rank == 0)
    MPI_Put("y", 1, MPI_CHAR, 1, 0, 1, MPI_CHAR, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  CHECK(memory[0] == (rank == 1 ? 'y' : 0));
}

static void post_and_start(int assertion)
{
  MPI_Group world, partner;
  MPI_Win_get_group(win, &world);
  MPI_Group_incl(world, 1, (int[]){rank ^ 1}, &partner);
  if (rank == 1 && assertion)
    MPI_Win_post(partner, assertion, win);
  double start = start_together(), posted = assertion ? 0 : one_way(0);
  if (rank == 0) {
    MPI_Win_start(partner, assertion, win);
    CHECK_TIME(since(start), posted);
    MPI_Put(buffer, SMALL, MPI_BYTE, 1, 0, SMALL, MPI_BYTE, win);
    MPI_Win_complete(win);
    CHECK_TIME(since(start), posted);
  } else if (rank == 1) {
    if (!assertion)
      MPI_Win_post(partner, 0, win);
    MPI_Win_wait(win);
    CHECK_TIME(since(start), posted + one_way(SMALL + 16));
  }
  MPI_Group_free(&partner);
  MPI_Group_free(&world);
}

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_allocate(LARGE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
  data_movement();
  start_together();
  contended_atomics();
  contended_lock();
  lock_on_all();
  start_together();
  visibility();
  fences();
  post_and_start(0);
  post_and_start(MPI_MODE_NOCHECK);
  MPI_Win_free(&win);
  if (rank == 0)
    puts("ok");
  MPI_Finalize();
}

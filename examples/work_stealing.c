/* Work stealing with atomic counters. Each rank starts with a range of tasks, the first ranks with the longest ones. A
 * counter in its window says how many have been taken; the owner and the thieves take the next with MPI_Fetch_and_op.
 * Usage: work_stealing [TASKS_PER_RANK] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DONE, STOLEN, SUM, SUM_OF_SQUARES, TOTALS };

static void drain(MPI_Win counters, int victim, int rank, long tasks, unsigned long totals[TOTALS])
{
  for (long one = 1, next;;) {
    MPI_Fetch_and_op(&one, &next, MPI_LONG, victim, 0, MPI_SUM, counters);
    MPI_Win_flush(victim, counters);
    if (next >= tasks)
      return;
    unsigned long task = victim * tasks + next;
    usleep(victim % 8 == 0 ? 400 : 50); /* stands for the work */
    totals[DONE]++;
    totals[STOLEN] += victim != rank;
    totals[SUM] += task;
    totals[SUM_OF_SQUARES] += task * task;
  }
}

int main(int argc, char** argv)
{
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  long tasks = argc > 1 ? atol(argv[1]) : 16, taken = 0;
  MPI_Win counters;
  MPI_Win_create(&taken, sizeof taken, sizeof taken, MPI_INFO_NULL, MPI_COMM_WORLD, &counters);

  unsigned long totals[TOTALS] = {0}, expected[TOTALS] = {0};
  MPI_Win_lock_all(MPI_MODE_NOCHECK, counters);
  drain(counters, rank, rank, tasks, totals);
  for (int distance = 1; distance < size; distance *= 2)
    drain(counters, (rank + size - distance) % size, rank, tasks, totals);
  MPI_Win_unlock_all(counters);
  MPI_Win_free(&counters);

  MPI_Reduce(rank == 0 ? MPI_IN_PLACE : totals, totals, TOTALS, MPI_UNSIGNED_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
  int right = 1;
  if (rank == 0) {
    for (unsigned long task = 0; task < (unsigned long)(size * tasks); task++) {
      expected[DONE]++;
      expected[SUM] += task;
      expected[SUM_OF_SQUARES] += task * task;
    }
    right = totals[DONE] == expected[DONE] && totals[SUM] == expected[SUM] &&
            totals[SUM_OF_SQUARES] == expected[SUM_OF_SQUARES];
    printf("work_stealing: %s of the %lu tasks ran once\n", right ? "each" : "NOT each", expected[DONE]);
    printf("work_stealing: %lu were stolen\n", totals[STOLEN]);
  }
  MPI_Finalize();
  return !right;
}

/* The queue lock of Mellor-Crummey and Scott, on a window. A rank joins the queue with one swap, and then spins only on
 * its own memory. The lock guards a counter that is read and written with plain gets and puts, so that any lapse in
 * the exclusion loses an update.
 * Usage: mcs_lock [ROUNDS] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { NOBODY = -1, HOME = 0 };
enum { NEXT, BLOCKED, TAIL, COUNTER, WORDS }; /* the last two are used only at HOME */

static int rank;
static int words[WORDS] = {[NEXT] = NOBODY, [TAIL] = NOBODY};
static MPI_Win window;

static int swap(int target, int word, int value)
{
  int old;
  MPI_Fetch_and_op(&value, &old, MPI_INT, target, word, MPI_REPLACE, window);
  MPI_Win_flush(target, window);
  return old;
}

/* Returns what replaces `value` in one of this rank's own words. */
static int await_change(int word, int value)
{
  while (words[word] == value)
    MPI_Win_sync(window);
  return words[word];
}

static void acquire(void)
{
  words[NEXT] = NOBODY;
  words[BLOCKED] = 1;
  MPI_Win_sync(window);
  int predecessor = swap(HOME, TAIL, rank);
  if (predecessor != NOBODY) {
    swap(predecessor, NEXT, rank);
    await_change(BLOCKED, 1);
  }
}

static void release(void)
{
  int nobody = NOBODY, tail = NOBODY;
  MPI_Win_sync(window);
  if (words[NEXT] == NOBODY) {
    MPI_Compare_and_swap(&nobody, &rank, &tail, MPI_INT, HOME, TAIL, window);
    MPI_Win_flush(HOME, window);
  }
  if (tail != rank)
    swap(await_change(NEXT, NOBODY), BLOCKED, 0);
}

static void increment(void)
{
  int value;
  MPI_Get(&value, 1, MPI_INT, HOME, COUNTER, 1, MPI_INT, window);
  MPI_Win_flush(HOME, window);
  value++;
  MPI_Put(&value, 1, MPI_INT, HOME, COUNTER, 1, MPI_INT, window);
  MPI_Win_flush(HOME, window);
}

int main(int argc, char** argv)
{
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int rounds = argc > 1 ? atoi(argv[1]) : 2;
  MPI_Win_create(words, sizeof words, sizeof *words, MPI_INFO_NULL, MPI_COMM_WORLD, &window);

  MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
  for (int round = 0; round < rounds; round++) {
    acquire();
    increment();
    release();
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);

  int right = rank != HOME || words[COUNTER] == rounds * size;
  if (rank == HOME)
    printf("mcs_lock: the counter is %d after %d increments\n", words[COUNTER], rounds * size);
  MPI_Finalize();
  return !right;
}

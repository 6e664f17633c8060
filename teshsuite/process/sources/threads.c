/* OpenMP regions between MPI calls, on each rank's own globals. */
#include "check.h"

#include <omp.h>

static int values[1000];

int main(void)
{
  int provided;
  int rank;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int turn = 1; turn <= 5; turn++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(3)
    for (int i = 0; i < 1000; i++)
      sum += values[i] += rank + (omp_get_wtime() < 0);
    CHECK(sum == 1000 * rank * turn);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  puts("ok");
  MPI_Finalize();
}

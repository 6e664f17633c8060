/* Ranks that block in a coroutine of their own. Usage: coroutine heap|local, for where its stack lies. */
#include "check.h"

#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { STACK_BYTES = 12 << 10 };

static ucontext_t outer, inner;
static int rank;

static void block(void)
{
  MPI_Barrier(MPI_COMM_WORLD);
}

static __attribute__((noinline)) void run_on(char* stack)
{
  volatile int kept = rank;
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
  inner.uc_link = &outer;
  makecontext(&inner, block, 0);
  swapcontext(&outer, &inner);
  CHECK(kept == rank);
}

int main(int argc, char** argv)
{
  char local[STACK_BYTES], *allocated = malloc(STACK_BYTES);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  block();
  run_on(strcmp(argv[1], "local") == 0 ? local : allocated);
  free(allocated);
  MPI_Finalize();
  return 0;
}

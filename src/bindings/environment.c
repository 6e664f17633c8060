#include "bindings/environment.h"

#include "mpi/core/alignment.h"
#include "mpi/core/error.h"
#include "mpi/core/process.h"
#include "runtime/memory/heap_observer.h"
#include "runtime/run.h"
#include "runtime/timing/bench.h"

#include <stdio.h>
#include <string.h>

double environment_time(void)
{
  if (UNLIKELY(!rank_current))
    run_adopt_caller();
  if (UNLIKELY(!run_owns_this_thread())) /* programs read the clock from real threads too */
    return sim_now;
  bench_end();
  double now = bench_read_clock();
  bench_begin();
  return now;
}

int environment_begin_phase(int level)
{
  if (rank_current && run_owns_this_thread()) {
    bench_end();
    run_begin_phase(level);
    bench_begin();
  }
  return MPI_SUCCESS;
}

double environment_tick(void)
{
  return 1e-9;
}

static int answer(int* flag, bool truth)
{
  if (!flag)
    return MPI_ERR_ARG;
  *flag = truth;
  return MPI_SUCCESS;
}

int environment_is_initialized(int* flag)
{
  return answer(flag, rank_current && process_current()->initialized);
}

int environment_is_finalized(int* flag)
{
  return answer(flag, rank_current && process_current()->finalized);
}

int environment_is_main_thread(int* flag)
{
  return answer(flag, run_owns_this_thread() &&
                          (!process_current()->initializer || process_current()->initializer == thread_current()));
}

int environment_processor_name(char* name, int* length)
{
  snprintf(name, MPI_MAX_PROCESSOR_NAME, "%s", sim_host_name(rank_current->host));
  *length = (int)strlen(name);
  return MPI_SUCCESS;
}

int environment_library_version(char* text, int* length)
{
  *length = snprintf(text, MPI_MAX_LIBRARY_VERSION_STRING, "Orrery %s, a simulated MPI %d.%d", ORRERY_VERSION,
                     MPI_VERSION, MPI_SUBVERSION);
  return MPI_SUCCESS;
}

int environment_allocate(MPI_Aint size, const Info* info, void* result)
{
  void* memory = allocate_for_user(size, alignment_asked(info));
  if (UNLIKELY(heap_observer) && memory)
    heap_observer->allocated(memory, (size_t)size);
  memcpy(result, &memory, sizeof memory);
  return memory ? MPI_SUCCESS : MPI_ERR_NO_MEM;
}

int environment_free(void* memory)
{
  free(memory);
  return MPI_SUCCESS;
}

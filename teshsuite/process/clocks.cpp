// Every way to sleep and to read the time, against the simulated clock.
#include "check.h"

#include <smpi/smpi.h>

#include <chrono>
#include <cstring>
#include <sys/time.h>
#include <thread>
#include <unistd.h>

namespace {
template <class Clock> double seconds_of()
{
  return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
}

void sleeps()
{
  double start = MPI_Wtime();
  double steady = seconds_of<std::chrono::steady_clock>();
  time_t date = time(nullptr);
  timeval before;
  gettimeofday(&before, nullptr);
  sleep(3600);
  usleep(250000);
  const timespec half = {0, 500000000};
  nanosleep(&half, nullptr);
  std::this_thread::sleep_for(std::chrono::milliseconds(250));
  CHECK_TIME(MPI_Wtime() - start - 3600, 1);
  CHECK_TIME(seconds_of<std::chrono::steady_clock>() - steady - 3600, 1);
  CHECK(time(nullptr) - date == 3601);
  timeval after;
  gettimeofday(&after, nullptr);
  CHECK(after.tv_sec - before.tv_sec == 3601 && after.tv_usec == before.tv_usec);
}

void spins()
{
  double start = MPI_Wtime();
  while (seconds_of<std::chrono::steady_clock>() < start + 0.01)
    continue;
  CHECK(MPI_Wtime() - start < 0.01 + 2.1e-5); // the last two readings each take the longest pause
}

void samples(int rank)
{
  double start = MPI_Wtime();
  int turns = 0;
  SMPI_SAMPLE_LOCAL(int i = 0, i < 100, i++, 3, -1)
  {
    smpi_execute(0.5);
    turns++;
  }
  CHECK(turns == 3);
  CHECK_TIME(MPI_Wtime() - start, 50);

  sleep(1000 * rank); // rank 0 takes all the pooled samples
  start = MPI_Wtime();
  turns = 0;
  SMPI_SAMPLE_GLOBAL(int i = 0, i < 10, i++, 100, 0.01)
  {
    smpi_execute(2);
    turns++;
  }
  CHECK(turns == (rank == 0 ? 2 : 0));
  CHECK_TIME(MPI_Wtime() - start, 20);
}

void folded_memory()
{
  const size_t size = size_t{1} << 32;
  auto* first = static_cast<char*>(SMPI_SHARED_MALLOC(size));
  auto* second = static_cast<volatile char*>(SMPI_SHARED_MALLOC(size));
  CHECK(first != second);
  first[5] = 42;
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(second[size / 2 + 5] == 42);
  SMPI_SHARED_FREE(first);
  SMPI_SHARED_FREE(const_cast<char*>(second));
}
} // namespace

int main()
{
  MPI_Init(nullptr, nullptr);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  sleeps();
  spins();
  samples(rank);
  folded_memory();
  double start = MPI_Wtime();
  smpi_execute_flops(2e9);
  char host[64];
  gethostname(host, sizeof host);
  printf("%s computed for %.3f s\n", host, MPI_Wtime() - start);
  MPI_Finalize();
}

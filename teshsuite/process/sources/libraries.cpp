// Static objects and exceptions, a library that is linked, and one that is opened through the program's run path.
#include "check.h"

#include <dlfcn.h>
#include <iostream>
#include <stdexcept>
#include <string>
#include <sys/single_threaded.h>
#include <thread>
#include <unistd.h>

extern "C" int linked();

namespace {
std::string name = "a name that is too long to be kept inline, of rank ";

void exceptions(int rank)
{
  try {
    try {
      throw std::runtime_error(std::to_string(rank));
    } catch (...) {
      MPI_Barrier(MPI_COMM_WORLD);
      throw;
    }
  } catch (const std::runtime_error& error) {
    CHECK(std::stoi(error.what()) == rank);
  }
}
} // namespace

int main()
{
  std::ios::sync_with_stdio(false);
  MPI_Init(nullptr, nullptr);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  name += std::to_string(rank);
  exceptions(rank);
  std::cout.precision(10 + rank);
  std::thread([] {}).join();
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(std::cout.precision() == 10 + rank && !__libc_single_threaded);
  sleep(rank == 1 ? 0 : 1); // rank 1 loads it
  void* library = dlopen("libopened.so", RTLD_NOW);
  CHECK(library != nullptr);
  auto opened = reinterpret_cast<int (*)()>(dlsym(library, "opened"));
  for (int call = 0; call <= rank; call++) {
    CHECK(linked() == 103 + 2 * call && opened() == 103 + 2 * call);
    sleep(1);
  }
  dlclose(library);
  MPI_Finalize();
  sleep(10 * rank);
  std::cout << name << '\n';
}

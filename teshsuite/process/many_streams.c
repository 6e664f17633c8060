/* Each rank has streams of its own, which it flushes and closes among those of the others. */
#define _GNU_SOURCE
#include "check.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

enum { ROUNDS = 6 };

static int fail_to_close(void* closes)
{
  ++*(int*)closes;
  return EOF;
}

static void check_file(const char* name, int expected)
{
  char text[16] = "", wanted[16];
  FILE* file = fopen(name, "r");
  snprintf(wanted, sizeof wanted, "%d", expected);
  CHECK(file && fgets(text, sizeof text, file) && fclose(file) == 0 && strcmp(text, wanted) == 0);
}

static long size_of(const char* name)
{
  struct stat status;
  CHECK(stat(name, &status) == 0);
  return status.st_size;
}

/* Neither fflush(NULL) nor the exit of a child writes what another rank has buffered. */
static void flush_only_own(int rank, const char* name)
{
  char memory[8] = "";
  FILE *file = freopen(name, "w", tmpfile()), *in_memory = fmemopen(memory, sizeof memory, "w");
  CHECK(fputs("a", file) >= 0 && fputs("b", in_memory) >= 0);
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(rank != 0 || fflush(NULL) == 0);
  if (rank == 1) {
    pid_t child = fork();
    if (child == 0)
      exit(fputs("cd", file) < 0);
    CHECK(waitpid(child, NULL, 0) == child);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(size_of(name) == (rank == 0 ? 1 : rank == 1 ? 3 : 0) && strcmp(memory, rank == 0 ? "b" : "") == 0);
  CHECK(fclose(file) == 0 && fclose(in_memory) == 0);
}

int main(int argc, char** argv)
{
  int rank, closes = 0;
  char name[32], wide_name[32];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  snprintf(name, sizeof name, "plain-%d", rank);
  snprintf(wide_name, sizeof wide_name, "wide-%d", rank);
  for (int round = 0; round < ROUNDS; round++) {
    FILE *plain = fopen(name, "w"), *wide = fopen(wide_name, "w");
    FILE* failing = fopencookie(&closes, "w", (cookie_io_functions_t){.close = fail_to_close});
    fprintf(plain, "%d", rank + round);
    fwprintf(wide, L"%d", rank - round);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(fclose(wide) == 0 && fclose(failing) == EOF && closes == round + 1);
    CHECK(rank % 16 != round || fflush(NULL) == 0);
    CHECK(fclose(plain) == 0);
    check_file(name, rank + round);
    check_file(wide_name, rank - round);
  }
  flush_only_own(rank, name);
  fputs("left open\n", fopen("unclosed", "a"));
  if (rank == 0)
    puts("ok");
  MPI_Finalize();
  return 0;
}

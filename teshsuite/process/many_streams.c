/* Each rank opens streams, and closes them when those of all others lie before them in libc's list. */
#define _GNU_SOURCE
#include "check.h"

#include <string.h>
#include <wchar.h>

enum { ROUNDS = 6, STREAMS = 3 };

extern FILE* _IO_list_all;

static int count_streams(void)
{
  int count = 0;
  for (const FILE* stream = _IO_list_all; stream; stream = stream->_chain)
    count++;
  return count;
}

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

int main(int argc, char** argv)
{
  int rank, size, closes = 0;
  char name[32], wide_name[32];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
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
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(closes == ROUNDS && count_streams() < STREAMS * size / 2);
  if (rank == 0)
    puts("ok");
  MPI_Finalize();
  return 0;
}

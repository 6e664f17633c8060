/* Programs that meet a fault of the real machine. Usage: faults synced|closed|full FILE, or faults flood */
#include "check.h"

#include <signal.h>
#include <string.h>

static int rank;

static MPI_File open_for_writing(const char* path)
{
  MPI_File file;
  CHECK_ERROR(MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_WRONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &file),
              MPI_SUCCESS);
  return file;
}

static void write_and_die(const char* path, int closes)
{
  MPI_File file = open_for_writing(path);
  MPI_File_write_at_all(file, rank, &"abc\n"[rank], 1, MPI_CHAR, MPI_STATUS_IGNORE);
  CHECK_ERROR(closes ? MPI_File_close(&file) : MPI_File_sync(file), MPI_SUCCESS);
  raise(SIGKILL);
}

static void write_to_full_disk(const char* path)
{
  static char block[1 << 16];
  MPI_Offset offset = rank * (MPI_Offset)sizeof block;
  MPI_File file = open_for_writing(path);
  CHECK_ERROR(MPI_File_write_at(file, offset, block, sizeof block, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE);
  CHECK_ERROR(MPI_File_write_at_all(file, offset, block, sizeof block, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE);
  MPI_File_close(&file);
}

/* Nobody receives, so each message is kept. */
static void flood(void)
{
  static char message[60000];
  for (;;)
    MPI_Send(message, sizeof message, MPI_CHAR, !rank, 0, MPI_COMM_WORLD);
}

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (strcmp(argv[1], "flood") == 0)
    flood();
  else if (strcmp(argv[1], "full") == 0)
    write_to_full_disk(argv[2]);
  else
    write_and_die(argv[2], strcmp(argv[1], "closed") == 0);
  return MPI_Finalize();
}

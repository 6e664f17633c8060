/* Modes, pointers, errors, hints and representations of files, on three ranks or more. */
#include "check.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SCRATCH = MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE };

static int rank, size;

static MPI_File open_file(const char* path, int amode)
{
  MPI_File file;
  CHECK(MPI_File_open(MPI_COMM_WORLD, path, amode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
  return file;
}

static void check_open_fails(const char* path, int amode, int error_class)
{
  MPI_File file;
  int error = MPI_File_open(MPI_COMM_WORLD, path, amode, MPI_INFO_NULL, &file);
  CHECK_ERROR(error, error_class);
  CHECK(file == MPI_FILE_NULL);
  char text[MPI_MAX_ERROR_STRING];
  MPI_Error_string(error, text, &(int){0});
  CHECK(error_class == MPI_ERR_AMODE || error_class == MPI_ERR_NOT_SAME || strstr(text, path));
}

static MPI_Offset size_of(MPI_File file)
{
  MPI_Offset bytes;
  MPI_File_get_size(file, &bytes);
  MPI_Barrier(MPI_COMM_WORLD);
  return bytes;
}

static int count_of(const MPI_Status* status, MPI_Datatype type)
{
  int count;
  MPI_Get_count(status, type, &count);
  return count;
}

static void modes(void)
{
  check_open_fails("absent", MPI_MODE_RDONLY, MPI_ERR_NO_SUCH_FILE);
  check_open_fails(".", MPI_MODE_RDONLY, MPI_ERR_BAD_FILE);
  check_open_fails("a", MPI_MODE_RDONLY | MPI_MODE_CREATE, MPI_ERR_AMODE);
  check_open_fails("a", MPI_MODE_RDONLY | MPI_MODE_RDWR, MPI_ERR_AMODE);
  check_open_fails("a", rank == 1 ? MPI_MODE_RDONLY : MPI_MODE_RDWR, MPI_ERR_NOT_SAME);
  CHECK_ERROR(MPI_File_delete("absent", MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE);

  MPI_File file = open_file("ufs:a", MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_EXCL);
  check_open_fails("a", MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_EXCL, MPI_ERR_FILE_EXISTS);
  CHECK_ERROR(MPI_File_read(file, &(int){0}, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ACCESS);
  MPI_File_set_size(file, 100);
  MPI_File_preallocate(file, 50);
  CHECK(size_of(file) == 100);
  MPI_File_preallocate(file, 120);
  MPI_File_close(&file);

  MPI_Offset own, shared;
  file = open_file("a", MPI_MODE_RDONLY | MPI_MODE_APPEND | MPI_MODE_DELETE_ON_CLOSE);
  MPI_File_get_position(file, &own);
  MPI_File_get_position_shared(file, &shared);
  CHECK(own == 120 && shared == 120);
  CHECK_ERROR(MPI_File_write(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_READ_ONLY);
  MPI_File_close(&file);
  CHECK(access("a", F_OK) != 0);
}

static void sequential(void)
{
  MPI_File file = open_file("s", MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_SEQUENTIAL | MPI_MODE_DELETE_ON_CLOSE);
  CHECK_ERROR(MPI_File_write(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_UNSUPPORTED_OPERATION);
  CHECK_ERROR(MPI_File_seek(file, 0, MPI_SEEK_SET), MPI_ERR_UNSUPPORTED_OPERATION);
  MPI_File_write_shared(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "internal", MPI_INFO_NULL);
  MPI_Offset displacement;
  MPI_Datatype etype, filetype;
  char representation[MPI_MAX_DATAREP_STRING];
  MPI_File_get_view(file, &displacement, &etype, &filetype, representation);
  CHECK(displacement == size * 4L && etype == MPI_INT && filetype == MPI_INT && !strcmp(representation, "internal"));
  MPI_File_close(&file);
}

static void arguments(void)
{
  MPI_File file = open_file("a", SCRATCH);
  MPI_Datatype uncommitted, falling;
  MPI_Type_contiguous(2, MPI_INT, &uncommitted);
  MPI_Type_create_indexed_block(2, 1, (int[]){1, 0}, MPI_INT, &falling);
  MPI_Type_commit(&falling);
  int values[2] = {0};
  CHECK_ERROR(MPI_File_write(MPI_FILE_NULL, values, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_FILE);
  CHECK_ERROR(MPI_File_write(file, NULL, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_BUFFER);
  CHECK_ERROR(MPI_File_write(file, values, -1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_COUNT);
  CHECK_ERROR(MPI_File_write(file, values, 1, MPI_DATATYPE_NULL, MPI_STATUS_IGNORE), MPI_ERR_TYPE);
  CHECK_ERROR(MPI_File_write(file, values, 1, uncommitted, MPI_STATUS_IGNORE), MPI_ERR_TYPE);
  CHECK_ERROR(MPI_File_write_at(file, -1, values, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ARG);
  CHECK_ERROR(MPI_File_write_at(file, 0x7fffffffffffffff, values, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ARG);
  CHECK_ERROR(MPI_File_get_position(file, NULL), MPI_ERR_DISP);
  CHECK_ERROR(MPI_File_get_position_shared(file, NULL), MPI_ERR_DISP);
  CHECK_ERROR(MPI_File_seek(file, -1, MPI_SEEK_CUR), MPI_ERR_ARG);
  CHECK_ERROR(MPI_File_seek_shared(file, -1, MPI_SEEK_END), MPI_ERR_ARG);
  CHECK_ERROR(MPI_File_set_size(file, rank), MPI_ERR_NOT_SAME);
  CHECK_ERROR(MPI_File_set_view(file, 0, MPI_INT, falling, "native", MPI_INFO_NULL), MPI_ERR_IO);
  CHECK_ERROR(MPI_File_set_view(file, 0, MPI_INT, MPI_SHORT, "native", MPI_INFO_NULL), MPI_ERR_TYPE);
  CHECK_ERROR(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "other", MPI_INFO_NULL), MPI_ERR_UNSUPPORTED_DATAREP);
  CHECK_ERROR(MPI_File_read_all_end(file, values, MPI_STATUS_IGNORE), MPI_ERR_IO);
  CHECK_ERROR(rank ? MPI_File_read_all(file, values, 1, MPI_INT, MPI_STATUS_IGNORE)
                   : MPI_File_write_all(file, values, 1, MPI_INT, MPI_STATUS_IGNORE),
              MPI_ERR_NOT_SAME);
  CHECK(size_of(file) == 0);
  MPI_Type_free(&uncommitted);
  MPI_Type_free(&falling);
  MPI_File_close(&file);
}

/* Rank r writes r copies of its number, so rank 0 writes nothing. */
static void pointers(void)
{
  MPI_File file = open_file("a", SCRATCH);
  MPI_File_set_view(file, 8, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  int total = size * (size - 1) / 2;
  int* values = calloc(total + 1, sizeof *values);
  for (int i = 0; i < rank; i++)
    values[i] = rank;
  MPI_Status status;
  MPI_File_write_ordered_begin(file, values, rank, MPI_INT);
  MPI_File_write_ordered_end(file, values, &status);
  CHECK(count_of(&status, MPI_INT) == rank);
  MPI_Barrier(MPI_COMM_WORLD);

  MPI_Offset position, offset;
  MPI_File_read(file, values, total + 1, MPI_INT, &status);
  MPI_File_get_position(file, &position);
  MPI_File_get_byte_offset(file, position, &offset);
  CHECK(count_of(&status, MPI_INT) == total && position == total && offset == 8 + 4 * total);
  for (int writer = 0, i = 0; writer < size; writer++)
    for (int copy = 0; copy < writer; copy++)
      CHECK(values[i++] == writer);

  /* Each value is read exactly once through the shared pointer. */
  MPI_File_seek_shared(file, -total, MPI_SEEK_END);
  int sum = 0;
  for (int value = 1; value;) {
    MPI_Request request;
    value = 0;
    MPI_File_iread_shared(file, &value, 1, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    sum += value;
  }
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  CHECK(sum == total * (2 * size - 1) / 3);
  free(values);
  MPI_File_close(&file);
}

/* Runs that cross the slices in which real bytes move, read back through a view whose tiles overlap. */
static void large(void)
{
  enum { BLOCK = 1000, BLOCKS = 1500, COUNT = BLOCK * BLOCKS };
  MPI_File file = open_file("a", SCRATCH);
  int* values = malloc(COUNT * sizeof *values);
  for (int i = 0; i < COUNT; i++)
    values[i] = (i / BLOCK * size + rank) * BLOCK + i % BLOCK;
  MPI_Datatype block, filetype;
  MPI_Type_contiguous(BLOCK, MPI_INT, &block);
  MPI_Type_create_resized(block, 0, 4L * BLOCK * size, &filetype);
  MPI_Type_commit(&filetype);
  MPI_File_set_view(file, 4L * BLOCK * rank, MPI_INT, filetype, "native", MPI_INFO_NULL);
  MPI_File_write_all(file, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Type_free(&filetype);

  MPI_Type_create_resized(block, 0, 4L * (BLOCK - 1), &filetype);
  MPI_Type_commit(&filetype);
  MPI_File_set_view(file, 4L * rank, MPI_INT, filetype, "native", MPI_INFO_NULL);
  MPI_File_read_all(file, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
  for (int i = 0; i < COUNT; i++)
    CHECK(values[i] == rank + i - i / BLOCK);
  MPI_Type_free(&filetype);
  MPI_Type_free(&block);
  free(values);
  MPI_File_close(&file);
}

static void full_disk(void)
{
  MPI_File file = open_file("/dev/full", MPI_MODE_WRONLY);
  CHECK_ERROR(MPI_File_write_at(file, 0, &rank, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE);
  CHECK_ERROR(MPI_File_write_at_all(file, 4L * rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE);
  MPI_File_close(&file);
}

/* A representation that keeps an int in one byte. */
static int narrow_extent(MPI_Datatype type, MPI_Aint* extent, void* state)
{
  (void)state;
  *extent = 1;
  return type == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static int narrow_read(void* memory, MPI_Datatype type, int count, void* bytes, MPI_Offset position, void* state)
{
  (void)type, (void)state;
  for (int i = 0; i < count; i++)
    ((int*)memory)[position + i] = ((unsigned char*)bytes)[i];
  return MPI_SUCCESS;
}

static int narrow_write(void* memory, MPI_Datatype type, int count, void* bytes, MPI_Offset position, void* state)
{
  (void)type;
  for (int i = 0; i < count; i++)
    ((char*)bytes)[i] = (char)((int*)memory)[position + i];
  return *(int*)state;
}

static void representations(void)
{
  static int outcome = MPI_SUCCESS;
  CHECK(MPI_Register_datarep("narrow", narrow_read, narrow_write, narrow_extent, &outcome) == MPI_SUCCESS);
  CHECK_ERROR(MPI_Register_datarep("narrow", narrow_read, narrow_write, narrow_extent, NULL), MPI_ERR_DUP_DATAREP);
  MPI_File file = open_file("a", SCRATCH);
  MPI_Datatype column;
  MPI_Type_vector(2, 1, size, MPI_INT, &column);
  MPI_Type_commit(&column);
  MPI_File_set_view(file, rank, MPI_INT, column, "narrow", MPI_INFO_NULL);
  MPI_Aint extent;
  MPI_File_get_type_extent(file, column, &extent);
  CHECK(extent == size + 1);
  MPI_File_write_all(file, (int[]){rank, size + rank}, 2, MPI_INT, MPI_STATUS_IGNORE);
  outcome = MPI_ERR_OTHER;
  CHECK_ERROR(MPI_File_write(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_CONVERSION);
  CHECK(size_of(file) == 2L * size);

  int values[4] = {-1, -1, -1, -1};
  MPI_Status status;
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "narrow", MPI_INFO_NULL);
  MPI_File_read_at(file, 2 * size - 3, values, 4, MPI_INT, &status);
  CHECK(count_of(&status, MPI_INT) == 3 && values[0] == 2 * size - 3 && values[2] == 2 * size - 1 && values[3] == -1);

  MPI_File_set_view(file, 0, MPI_LONG, MPI_LONG, "external32", MPI_INFO_NULL);
  MPI_File_get_type_extent(file, MPI_LONG, &extent);
  long big_endian = 0;
  MPI_File_read(file, &big_endian, 1, MPI_LONG, &status);
  CHECK(extent == 4 && big_endian == 0x00010203 && count_of(&status, MPI_LONG) == 1);
  MPI_Type_free(&column);
  MPI_File_close(&file);
}

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  modes();
  sequential();
  arguments();
  pointers();
  large();
  full_disk();
  representations();
  if (rank == 0)
    puts("ok");
  MPI_Finalize();
  return 0;
}

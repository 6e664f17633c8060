/* Seeded random views, types, hints and styles of access, against a plain array of bytes that every rank keeps.
 * Usage: oracle ROUNDS */
#include "check.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The file is dealt out in cells of one etype. A filetype has some of CELLS cells, and repeats. */
enum { CELLS = 48, TILES = 5, MOST_RANKS = 8, MOST_BYTES = 8 * CELLS * TILES, FILE_ROOM = 8192 };
enum { AT, AT_NONBLOCKING, POINTER, POINTER_NONBLOCKING, AT_ALL, AT_ALL_NONBLOCKING, ALL, ALL_SPLIT, STYLE_COUNT };

typedef struct Plan {
  int etype_size;
  bool external;
  int displacement;
  int owners[CELLS]; /* a rank, or more than any for a hole */
  int starts[MOST_RANKS];
  int counts[MOST_RANKS];
  int style;
  int spacing; /* of the etypes in memory */
} Plan;

static int rank, size;
static unsigned long long seed = 1;
static unsigned char model[FILE_ROOM];
static int model_size;
static unsigned char memory[3 * MOST_BYTES]; /* a global, so that other ranks must reach it while it is swapped out */

static int cells_of(const Plan* plan, int owner, int* cells)
{
  int count = 0;
  for (int cell = 0; cell < CELLS; cell++)
    if (plan->owners[cell] == owner)
      cells[count++] = cell;
  return count;
}

static Plan draw_plan(void)
{
  Plan plan = {.etype_size = 1 << draw(&seed, 4)};
  plan.external = draw(&seed, 4) == 0;
  plan.displacement = (int)draw(&seed, 3000);
  plan.style = (int)draw(&seed, STYLE_COUNT);
  plan.spacing = 1 + (int)draw(&seed, 3);
  unsigned run = 1 + draw(&seed, 8);
  for (int cell = 0; cell < CELLS; cell++)
    plan.owners[cell] = cell && draw(&seed, run) ? plan.owners[cell - 1] : (int)draw(&seed, size + 1);
  for (int owner = 0; owner < size; owner++) {
    int cells[CELLS];
    int most = cells_of(&plan, owner, cells) * TILES;
    plan.starts[owner] = (int)draw(&seed, most / 2 + 1);
    plan.counts[owner] = (int)draw(&seed, most - plan.starts[owner] + 1);
  }
  return plan;
}

/* Where byte `byte` of the owner's etype number `index` lies in the file. */
static int offset_of(const Plan* plan, int owner, int index, int byte)
{
  int cells[CELLS];
  int count = cells_of(plan, owner, cells);
  return plan->displacement + (index / count * CELLS + cells[index % count]) * plan->etype_size +
         (plan->external ? plan->etype_size - 1 - byte : byte);
}

static MPI_Datatype stretched(MPI_Datatype type, MPI_Aint extent)
{
  MPI_Datatype result;
  MPI_Type_create_resized(type, 0, extent, &result);
  MPI_Type_commit(&result);
  return result;
}

static MPI_Info draw_hints(void)
{
  static const char* const switches[] = {"automatic", "enable", "disable"};
  static const char* const numbers[] = {"1", "3", "64", "1000"};
  static const char* const keys[] = {"romio_cb_read",  "romio_cb_write", "romio_ds_read",      "romio_ds_write",
                                     "cb_buffer_size", "cb_nodes",       "ind_rd_buffer_size", "ind_wr_buffer_size"};
  MPI_Info info;
  MPI_Info_create(&info);
  for (int i = 0; i < 8; i++)
    MPI_Info_set(info, keys[i], i < 4 ? switches[draw(&seed, 3)] : numbers[draw(&seed, 4)]);
  return info;
}

/* Returns the type of the buffer. */
static MPI_Datatype set_view(MPI_File file, const Plan* plan)
{
  MPI_Datatype by_size[] = {[1] = MPI_UINT8_T, [2] = MPI_UINT16_T, [4] = MPI_UINT32_T, [8] = MPI_UINT64_T};
  MPI_Datatype etype = by_size[plan->etype_size], listed;
  int cells[CELLS];
  int count = cells_of(plan, rank, cells);
  MPI_Type_create_indexed_block(count, 1, cells, etype, &listed);
  MPI_Datatype filetype = stretched(listed, CELLS * plan->etype_size);
  MPI_Info info = draw_hints();
  MPI_File_set_view(file, plan->displacement, etype, filetype, plan->external ? "external32" : "native", info);
  MPI_Info_free(&info);
  MPI_Type_free(&listed);
  MPI_Type_free(&filetype);
  return stretched(etype, plan->spacing * plan->etype_size);
}

/* Returns how many etypes it moved. */
static int access_file(MPI_File file, const Plan* plan, MPI_Datatype type, bool writing)
{
#define EITHER(read, write, ...) (writing ? write(file, __VA_ARGS__) : read(file, __VA_ARGS__))
  int start = plan->starts[rank], count = plan->counts[rank];
  MPI_Status status;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_File_seek(file, start, MPI_SEEK_SET);
  switch (plan->style) {
    case AT:
      EITHER(MPI_File_read_at, MPI_File_write_at, start, memory, count, type, &status);
      break;
    case AT_NONBLOCKING:
      EITHER(MPI_File_iread_at, MPI_File_iwrite_at, start, memory, count, type, &request);
      break;
    case POINTER:
      EITHER(MPI_File_read_c, MPI_File_write_c, memory, count, type, &status);
      break;
    case POINTER_NONBLOCKING:
      EITHER(MPI_File_iread, MPI_File_iwrite, memory, count, type, &request);
      break;
    case AT_ALL:
      EITHER(MPI_File_read_at_all, MPI_File_write_at_all, start, memory, count, type, &status);
      break;
    case AT_ALL_NONBLOCKING:
      EITHER(MPI_File_iread_at_all, MPI_File_iwrite_at_all, start, memory, count, type, &request);
      break;
    case ALL:
      EITHER(MPI_File_read_all, MPI_File_write_all, memory, count, type, &status);
      break;
    default:
      EITHER(MPI_File_read_all_begin, MPI_File_write_all_begin, memory, count, type);
      EITHER(MPI_File_read_all_end, MPI_File_write_all_end, memory, &status);
  }
  if (request != MPI_REQUEST_NULL)
    MPI_Wait(&request, &status);
  MPI_Get_count(&status, type, &count);
  return count;
}

static void check_write(MPI_File file, const Plan* plan, MPI_Datatype type)
{
  for (int owner = 0; owner < size; owner++)
    for (int i = 0; i < plan->counts[owner]; i++)
      for (int byte = 0; byte < plan->etype_size; byte++) {
        int offset = offset_of(plan, owner, plan->starts[owner] + i, byte);
        model[offset] = (unsigned char)draw(&seed, 256);
        model_size = offset >= model_size ? offset + 1 : model_size;
        if (owner == rank)
          memory[i * plan->spacing * plan->etype_size + byte] = model[offset];
      }
  CHECK(access_file(file, plan, type, true) == plan->counts[rank]);
}

static void check_read(MPI_File file, const Plan* plan, MPI_Datatype type)
{
  enum { UNTOUCHED = 0xa5 };
  unsigned char expected[sizeof memory];
  memset(memory, UNTOUCHED, sizeof memory);
  memset(expected, UNTOUCHED, sizeof memory);
  int bytes = 0;
  for (int i = 0; i < plan->counts[rank]; i++)
    for (int byte = 0; byte < plan->etype_size; byte++) {
      int offset = offset_of(plan, rank, plan->starts[rank] + i, byte);
      bool whole = offset_of(plan, rank, plan->starts[rank] + i, 0) < model_size;
      if (offset < model_size && whole) { /* only whole values are converted */
        expected[i * plan->spacing * plan->etype_size + byte] = model[offset];
        bytes++;
      }
    }
  int count = access_file(file, plan, type, false);
  CHECK(count == (bytes % plan->etype_size ? MPI_UNDEFINED : bytes / plan->etype_size));
  CHECK(memcmp(memory, expected, sizeof memory) == 0);
}

static void check_real_file(const char* path)
{
  unsigned char real[FILE_ROOM];
  FILE* file = fopen(path, "rb");
  CHECK(fread(real, 1, sizeof real, file) == (size_t)model_size);
  CHECK(memcmp(real, model, model_size) == 0);
  fclose(file);
}

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  CHECK(size <= MOST_RANKS);
  MPI_File file;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_WORLD, "oracle.bin", MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                &file);
  for (int round = 0; round < atoi(argv[1]); round++) {
    Plan plan = draw_plan();
    MPI_Datatype type = set_view(file, &plan);
    (draw(&seed, 2) ? check_write : check_read)(file, &plan, type);
    MPI_Type_free(&type);
    MPI_Barrier(MPI_COMM_WORLD);
    check_real_file("oracle.bin");
    if (draw(&seed, 8) == 0) {
      model_size = (int)draw(&seed, FILE_ROOM / 2);
      memset(model + model_size, 0, FILE_ROOM - model_size);
      MPI_File_set_size(file, model_size);
    }
  }
  MPI_File_close(&file);
  if (rank == 0)
    puts("ok");
  MPI_Finalize();
  return 0;
}

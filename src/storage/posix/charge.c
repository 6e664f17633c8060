#include "storage/posix/charge.h"

#include "base/option.h"
#include "instr/events.h"
#include "runtime/timing/bench.h"
#include "storage/cost.h"

#include <assert.h>

OPTION(timed, .name = "storage/posix", .type = OPTION_FLAG, .preset = "yes",
       .help = "Time the files of POSIX calls, stdio, C++ and Fortran on a platform that has disks. If not, they count "
               "as computation, and their paths are always the real ones.");

bool posix_is_timed(void)
{
  static int has_disks = -1;
  if (has_disks < 0)
    has_disks = system_has_disks();
  return timed.flag && has_disks;
}

static MetadataKind metadata_kind_of(const FileOperation* operation)
{
  static const MetadataKind kinds[FILE_OPERATION_COUNT] = {
      [FILE_OPEN] = METADATA_OPEN,       [FILE_CREATE] = METADATA_CREATE,  [FILE_STAT] = METADATA_STAT,
      [FILE_TRUNCATE] = METADATA_CHANGE, [FILE_SETATTR] = METADATA_CHANGE, [FILE_RENAME] = METADATA_CREATE,
      [FILE_LINK] = METADATA_CREATE,     [FILE_UNLINK] = METADATA_REMOVE,  [FILE_MKDIR] = METADATA_CREATE,
      [FILE_RMDIR] = METADATA_REMOVE,    [FILE_READDIR] = METADATA_STAT,   [FILE_LOCK] = METADATA_CHANGE};
  return operation->failed ? METADATA_STAT : kinds[operation->kind];
}

static void start(StorageFile* file, const FileOperation* operation, Latch* ended)
{
  SimHost* host = rank_current->host;
  FileOperationKind kind = operation->kind;
  assert(kind != FILE_LOCK_WAIT);
  if (kind == FILE_CLOSE) {
    if (file)
      storage_write_behind(file, host);
    return;
  }
  if ((kind == FILE_READ || kind == FILE_WRITE) && operation->size == 0)
    return;
  ended->count = 1;
  if (kind == FILE_READ || kind == FILE_WRITE)
    storage_charge_access((StorageAccess){file, host, kind == FILE_READ ? READING : WRITING, operation->offset,
                                          operation->size, operation->is_direct},
                          latch_count_down, ended);
  else if (kind == FILE_SYNC)
    storage_charge_sync(file, host, latch_count_down, ended);
  else
    storage_charge_metadata(metadata_kind_of(operation), operation->path, host, latch_count_down, ended);
}

void posix_charge(StorageFile* file, FileOperation operation)
{
  Rank* rank = rank_current;
  bool moves_data = operation.kind == FILE_READ || operation.kind == FILE_WRITE;
  Latch* ended = latch_new(0);
  operation.began = sim_now;
  operation.file = file;
  instr_state_begin(rank, &file_operation_types[operation.kind], moves_data ? operation.size : -1, NULL);
  start(file, &operation, ended);
  latch_await_and_free(ended, WAIT_BOUNDED);
  instr_state_end(rank);
  instr_file_operation(rank, &operation);
}

typedef struct OwedOperation {
  OwedStep step;
  StorageFile* file;
  FileOperation operation;
  char* path;
} OwedOperation;

static void take_operation(OwedStep* step)
{
  OwedOperation* owed = CONTAINER_OF(step, OwedOperation, step);
  posix_charge(owed->file, owed->operation);
  if (owed->file)
    storage_close(owed->file);
  free(owed->path);
  free(owed);
}

void posix_owe(StorageFile* file, FileOperation operation)
{
  assert(!operation.old_path);
  OwedOperation* owed = NEW(OwedOperation);
  *owed = (OwedOperation){
      {.take = take_operation}, file ? storage_retain(file) : NULL, operation, text_copy(operation.path)};
  owed->operation.path = owed->path;
  bench_owe_step(&owed->step);
}

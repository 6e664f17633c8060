#include "mpi/io/file.h"

#include "base/option.h"
#include "instr/events.h"
#include "mpi/coll/charge.h"
#include "mpi/core/errhandler.h"
#include "mpi/core/error.h"
#include "mpi/core/nodes.h"
#include "mpi/core/observer.h"
#include "mpi/io/leader.h"
#include "mpi/io/two_phase.h"
#include "sim/platform/setting.h"
#include "storage/cost.h"

#include <errno.h>
#include <string.h>

OPTION(driver, .name = "storage/driver", .type = OPTION_CHOICE,
       .choices = (const char* const[]){"auto", "ufs", "lustre", NULL}, .preset = "auto",
       .help =
           "Which of ROMIO's drivers MPI-IO follows for a file name without a prefix. With auto it is Lustre's on "
           "a file system of several targets, and regions smaller than a stripe are always aggregated." SETTING_HELP);

static int class_of(int error_number)
{
  switch (error_number) {
    case ENOENT:
      return MPI_ERR_NO_SUCH_FILE;
    case EACCES:
    case EPERM:
      return MPI_ERR_ACCESS;
    case EEXIST:
      return MPI_ERR_FILE_EXISTS;
    case ENOSPC:
    case EFBIG:
      return MPI_ERR_NO_SPACE;
    case EDQUOT:
      return MPI_ERR_QUOTA;
    case EROFS:
      return MPI_ERR_READ_ONLY;
    case EBUSY:
    case ETXTBSY:
      return MPI_ERR_FILE_IN_USE;
    case ENAMETOOLONG:
    case ENOTDIR:
    case EISDIR:
    case ELOOP:
      return MPI_ERR_BAD_FILE;
    default:
      return MPI_ERR_IO;
  }
}

int file_error(Process* process, int error_number, const char* verb, const char* path)
{
  if (!error_number)
    return MPI_SUCCESS;
  return error_raise_for(process, class_of(error_number), "cannot %s %s: %s", verb, path, strerror(error_number));
}

int file_check_direction(const File* file, Direction direction)
{
  const FileBody* body = file->body;
  if (direction == WRITING && body->amode & MPI_MODE_RDONLY)
    return error_raise(MPI_ERR_READ_ONLY, "%s was opened with MPI_MODE_RDONLY", body->path);
  if (direction == READING && body->amode & MPI_MODE_WRONLY)
    return error_raise(MPI_ERR_ACCESS, "%s was opened with MPI_MODE_WRONLY", body->path);
  return MPI_SUCCESS;
}

int file_check_random_access(const File* file)
{
  if (file->body->amode & MPI_MODE_SEQUENTIAL)
    return error_raise(MPI_ERR_UNSUPPORTED_OPERATION, "%s was opened with MPI_MODE_SEQUENTIAL", file->body->path);
  return MPI_SUCCESS;
}

static void destroy_body(Object* object)
{
  FileBody* body = (FileBody*)object;
  free(body->path);
  free(body->shown_path);
  free(body);
}

static void destroy_file(Object* object)
{
  File* file = (File*)object;
  view_clear(&file->view);
  object_release(file->comm);
  object_release(file->body);
  free(file);
}

static const char* name_file(const Object* object)
{
  return ((const File*)object)->body->path;
}

static const ObjectType body_type = {.kind = OBJECT_INTERNAL, .destroy = destroy_body};
static const ObjectType file_type = {.kind = OBJECT_FILE, .destroy = destroy_file, .default_name = name_file};

/* As in ROMIO, a prefix picks a driver. */
static const char* without_prefix(const char* name)
{
  static const char* const prefixes[] = {
      "ufs:", "nfs:", "lustre:", "gpfs:", "pvfs2:", "panfs:", "daos:", "xfs:", "ime:", "testfs:", "quobyte:"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0)
      return name + strlen(prefixes[i]);
  return name;
}

static void choose_driver(FileHints* hints, const char* name, const FileSystem* system)
{
  if (without_prefix(name) != name)
    hints->driver = strncasecmp(name, "lustre:", strlen("lustre:")) == 0 ? DRIVER_LUSTRE : DRIVER_GENERIC;
  else
    hints->driver = setting_of(&driver, system->targets.items->host)->choice;
  if (hints->driver != DRIVER_AUTOMATIC)
    return;
  hints->driver = system->targets.count > 1 ? DRIVER_LUSTRE : DRIVER_GENERIC;
  hints->aggregates_small_regions = system->shared;
}

void file_report(const File* file, FileOperation operation)
{
  operation.interface = FILE_BY_MPI;
  operation.path = file->body->shown_path;
  instr_file_operation(file->object.owner->rank, &operation);
}

void file_charge_access(const FileBody* body, SimHost* host, Direction direction, int64_t offset, int64_t size,
                        SimCallback done, void* data)
{
  bool is_direct = body->hints.driver == DRIVER_LUSTRE && body->hints.is_direct[direction];
  storage_charge_access((StorageAccess){body->storage, host, direction, offset, size, is_direct}, done, data);
}

static int check_amode(int amode)
{
  int direction = amode & (MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR);
  int known = direction | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_UNIQUE_OPEN |
              MPI_MODE_SEQUENTIAL | MPI_MODE_APPEND;
  if (amode & ~known)
    return error_raise(MPI_ERR_AMODE, "amode %d has bits that are not file modes", amode);
  if (__builtin_popcount(direction) != 1)
    return error_raise(MPI_ERR_AMODE, "amode needs exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR");
  if (direction == MPI_MODE_RDONLY && amode & (MPI_MODE_CREATE | MPI_MODE_EXCL))
    return error_raise(MPI_ERR_AMODE, "MPI_MODE_RDONLY rules out MPI_MODE_CREATE and MPI_MODE_EXCL");
  if (direction == MPI_MODE_RDWR && amode & MPI_MODE_SEQUENTIAL)
    return error_raise(MPI_ERR_AMODE, "MPI_MODE_RDWR rules out MPI_MODE_SEQUENTIAL");
  return MPI_SUCCESS;
}

/* Blocks for one request to the metadata server of `path`. */
static void await_metadata(MetadataKind kind, const char* path)
{
  Latch* answered = latch_new(1);
  storage_charge_metadata(kind, path, rank_current->host, latch_count_down, answered);
  latch_await_and_free(answered, WAIT_BOUNDED);
}

static int open_body(LeaderStep* step)
{
  const char* path = without_prefix(step->subject);
  int amode = (int)step->argument;
  int error = check_amode(amode);
  if (error)
    return error;

  FileBody body = {.object = object_new(&body_type, NULL), .amode = amode, .hints = file_hints_at_open(step->info)};
  OpenRequest request = {.read = !(amode & MPI_MODE_WRONLY),
                         .write = !(amode & MPI_MODE_RDONLY),
                         .create = amode & MPI_MODE_CREATE,
                         .exclusive = amode & MPI_MODE_EXCL,
                         .permissions = body.hints.permissions,
                         .striping = body.hints.striping};
  error = storage_open(rank_current->host, path, &request, &body.storage, &body.is_new);
  await_metadata(error         ? METADATA_STAT
                 : body.is_new ? METADATA_CREATE
                               : METADATA_OPEN,
                 error ? path : body.storage->path);
  if (!error && amode & MPI_MODE_APPEND && (error = storage_size(body.storage, &body.shared_pointer.position)))
    storage_close(body.storage);
  if (error)
    return file_error(process_current(), error, "open", path);
  body.path = text_copy(path);
  body.shown_path = text_copy(body.storage->path);
  choose_driver(&body.hints, step->subject, body.storage->system);
  step->result.pointer = memory_copy(&body, sizeof body);
  return MPI_SUCCESS;
}

/* Rank 0 opens the file and may create it. Then one rank of each other host asks the metadata server for it. */
int file_open(Comm* comm, const char* name, int amode, const Info* info, File** opened)
{
  if (comm_is_inter(comm))
    return error_raise(MPI_ERR_COMM, "a file cannot be opened on an intercommunicator");
  double began = sim_now;
  LeaderStep step = {open_body, (void*)name, info, .argument = amode, .argument_name = "amode"};
  int error = leader_step_run(comm, &step);
  if (error)
    return error;

  FileBody* body = step.result.pointer;
  File* file = *opened = NEW(File);
  *file = (File){.object = object_new(&file_type, process_current()),
                 .body = comm->rank == 0 ? body : object_retain(body),
                 .comm = comm_fork(comm),
                 .view = view_of_bytes(),
                 .position = body->shared_pointer.position};
  errhandler_set(&file->object, errhandler_of(NULL));
  if (comm->rank != 0 && group_nodes(comm->group)->seat_of[comm->rank] == 0)
    await_metadata(METADATA_OPEN, body->shown_path);
  error = request_run(charge_barrier(file->comm), NULL);
  OBSERVE(file_opened, file);
  file_report(file, (FileOperation){.kind = comm->rank == 0 && body->is_new ? FILE_CREATE : FILE_OPEN,
                                    .size = body->storage->claimed,
                                    .is_collective = true,
                                    .began = began});
  return error;
}

/* Returns 0 or an errno value. */
static int delete_path(const char* path)
{
  FileOperation operation = {FILE_UNLINK, FILE_BY_MPI, .began = sim_now};
  Name name = name_resolve(rank_current->host, NULL, path, NAME_BY_MPI);
  await_metadata(METADATA_REMOVE, operation.path = name.shown);
  int error = storage_delete(rank_current->host, path);
  operation.failed = error;
  instr_file_operation(rank_current, &operation);
  name_clear(&name);
  return error;
}

MPI_Offset file_size_at(const char* name)
{
  return storage_size_at(rank_current->host, without_prefix(name));
}

void file_assume(const char* name, MPI_Offset size)
{
  storage_assume(rank_current->host, without_prefix(name), size);
}

int file_delete(const char* name)
{
  const char* path = without_prefix(name);
  return file_error(process_current(), delete_path(path), "delete", path);
}

static int close_body(LeaderStep* step)
{
  FileBody* body = step->subject;
  int error = file_error(process_current(), storage_close(body->storage), "close", body->path);
  body->storage = NULL;
  if (error || !(body->amode & MPI_MODE_DELETE_ON_CLOSE))
    return error;
  /* If several ranks each opened the file on a communicator of their own, only the first to close it finds it. */
  error = delete_path(body->path);
  return file_error(process_current(), error == ENOENT ? 0 : error, "delete", body->path);
}

/* ROMIO does not wait for the caches here, though the standard says that closing syncs. */
int file_close(File* file)
{
  double began = sim_now;
  latch_await(&file->accesses, WAIT_BOUNDED);
  storage_write_behind(file->body->storage, file_host(file));
  object_release(file->split);
  file->split = NULL;
  OBSERVE_IF(file->observed, file_closed, file);
  int error = leader_step_run(file->comm, &(LeaderStep){.act = close_body, .subject = file->body});
  file_report(file, (FileOperation){.kind = FILE_CLOSE, .is_collective = true, .began = began});
  if (error)
    error_blame(&file->object); /* its handler must outlive the handle */
  return error;
}

int file_get_size(File* file, MPI_Offset* size)
{
  double began = sim_now;
  await_metadata(METADATA_STAT, file->body->shown_path);
  file_report(file, (FileOperation){.kind = FILE_STAT, .began = began});
  return file_error(process_current(), storage_size(file->body->storage, size), "measure", file->body->path);
}

static int resize(LeaderStep* step)
{
  const FileBody* body = ((File*)step->subject)->body;
  bool may_shrink = step->choice;
  double began = sim_now;
  await_metadata(METADATA_CHANGE, body->shown_path);
  int64_t size = 0;
  int error = storage_size(body->storage, &size);
  if (!error && (may_shrink || size < step->argument))
    error = storage_resize(body->storage, size = step->argument);
  file_report(step->subject, (FileOperation){.kind = FILE_TRUNCATE, .size = size, .failed = error, .began = began});
  return file_error(process_current(), error, "resize", body->path);
}

static int resize_together(File* file, MPI_Offset size, bool may_shrink)
{
  int error = file_check_direction(file, WRITING);
  if (error || (error = file_check_random_access(file)))
    return error;
  return leader_step_run(file->comm,
                         &(LeaderStep){resize, file, .argument = size, .argument_name = "size", .choice = may_shrink});
}

int file_set_size(File* file, MPI_Offset size)
{
  return resize_together(file, size, true);
}

int file_preallocate(File* file, MPI_Offset size)
{
  return resize_together(file, size, false);
}

static int take_hints(LeaderStep* step)
{
  file_hints_update(&((FileBody*)step->subject)->hints, step->info);
  return MPI_SUCCESS;
}

int file_set_info(File* file, const Info* info)
{
  return leader_step_run(file->comm, &(LeaderStep){.act = take_hints, .subject = file->body, .info = info});
}

int file_get_info(const File* file, Info** info)
{
  FileHints hints = file->body->hints;
  hints.aggregators = two_phase_most_aggregators(file);
  *info = file_hints_report(&hints, file->body->storage->striping);
  info_put(*info, "filename", file->body->path);
  return MPI_SUCCESS;
}

static int take_atomicity(LeaderStep* step)
{
  ((FileBody*)step->subject)->atomic = step->argument;
  return MPI_SUCCESS;
}

int file_set_atomicity(File* file, bool atomic)
{
  OBSERVE(file_synchronised, file); /* the new mode holds for all that came before */
  int error = leader_step_run(file->comm,
                              &(LeaderStep){take_atomicity, file->body, .argument = atomic, .argument_name = "flag"});
  OBSERVE(file_synchronised, file);
  return error;
}

int file_get_atomicity(const File* file, bool* atomic)
{
  *atomic = file->body->atomic;
  return MPI_SUCCESS;
}

/* Each rank waits for its own host's cache. The real file has had the bytes since they were written. */
int file_sync(File* file)
{
  if (file->split)
    return error_raise(MPI_ERR_IO, "a split collective access to %s has not been ended", file->body->path);
  OBSERVE(file_synchronised, file);
  double began = sim_now;
  Latch* written = latch_new(1);
  storage_charge_sync(file->body->storage, file_host(file), latch_count_down, written);
  latch_await_and_free(written, WAIT_BOUNDED);
  file_report(file, (FileOperation){.kind = FILE_SYNC, .is_collective = true, .began = began});
  return MPI_SUCCESS;
}

int file_get_group(const File* file, Group** group)
{
  return comm_get_group(file->comm, group);
}

int file_get_amode(const File* file, int* amode)
{
  *amode = file->body->amode;
  return MPI_SUCCESS;
}

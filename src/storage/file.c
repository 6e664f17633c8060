#include "storage/file.h"

#include "base/log.h"
#include "storage/cached_file.h"
#include "storage/path.h"

#include <assert.h>
#include <errno.h>

static Map files; /* by key */

int64_t striping_bytes_before(Striping striping, int column, int64_t offset)
{
  int64_t stripes = offset / striping.size;
  int64_t last_column = stripes % striping.count;
  return (stripes / striping.count + (column < last_column)) * striping.size +
         (column == last_column ? offset % striping.size : 0);
}

static double growth(const StorageFile* file, int column, int64_t size)
{
  return (double)(striping_bytes_before(file->striping, column, size) -
                  striping_bytes_before(file->striping, column, file->claimed));
}

void storage_set_size(StorageFile* file, int64_t size)
{
  for (int column = 0; column < file->striping.count; column++)
    storage_target(file, column)->used += growth(file, column, size);
  if (size < file->claimed)
    cached_files_truncate(file, size);
  file->claimed = size;
}

static bool fits(const StorageFile* file, int64_t size)
{
  for (int column = 0; column < file->striping.count; column++) {
    const StorageTarget* target = storage_target(file, column);
    double more = target->capacity < INFINITY ? growth(file, column, size) : 0;
    if (more > 0 && target->used + more > target->capacity)
      return false;
  }
  return true;
}

int64_t storage_room(const StorageFile* file, int64_t size)
{
  if (size <= file->claimed || fits(file, size))
    return size;
  int64_t fitting = file->claimed;
  while (size - fitting > 1) {
    int64_t middle = fitting + (size - fitting) / 2;
    *(fits(file, middle) ? &fitting : &size) = middle;
  }
  return fitting;
}

/* Most writes that grow a file are small, and touch one target. */
int storage_claim(StorageFile* file, int64_t size)
{
  if (size <= file->claimed)
    return 0;
  int64_t stripe = file->claimed / file->striping.size;
  if ((size - 1) / file->striping.size == stripe) {
    StorageTarget* target = storage_target(file, (int)(stripe % file->striping.count));
    double used = target->used + (double)(size - file->claimed);
    if (used > target->capacity)
      return ENOSPC;
    target->used = used;
    file->claimed = size;
  } else if (fits(file, size)) {
    storage_set_size(file, size);
  }
  return file->claimed == size ? 0 : ENOSPC;
}

/* Striped files would come back to the same first targets, which would then get all the small ones. So each lap
 * starts one further on. */
static void pass_targets(FileSystem* system, int count)
{
  int targets = (int)system->targets.count;
  system->next_target = (system->next_target + count) % targets;
  if (count > 1 && system->next_target == system->lap_start)
    system->next_target = system->lap_start = (system->lap_start + 1) % targets;
}

static StorageFile* file_new(const Name* name, const struct stat* status, Striping wanted)
{
  FileSystem* system = name->system;
  int targets = (int)system->targets.count;
  int count = wanted.count ? wanted.count : system->stripe_count;
  StorageFile* file = NEW(StorageFile);
  *file = (StorageFile){.path = text_copy(name->shown),
                        .key = {status->st_dev, status->st_ino},
                        .system = system,
                        .striping = {wanted.size ? wanted.size : system->stripe_size,
                                     count > 0 ? MIN(count, targets) : targets,
                                     1 + (wanted.first ? (wanted.first - 1) % targets : system->next_target)}};
  if (!wanted.first)
    pass_targets(system, file->striping.count);
  map_put(&files, file->key[0], file->key[1], file);
  return file;
}

/* As in POSIX, a deleted file keeps its room until it is closed. */
static void free_if_gone(StorageFile* file)
{
  if (!file->deleted || file->opens > 0)
    return;
  cached_files_forget(file);
  storage_set_size(file, 0);
  map_clear(&file->stripe_writers, NULL);
  free(file->path);
  free(file->real_path);
  free(file);
}

StorageFile* storage_find(dev_t device, ino_t inode)
{
  return map_get(&files, device, inode);
}

void storage_forget(StorageFile* file)
{
  if (!file)
    return;
  map_remove(&files, file->key[0], file->key[1]);
  file->deleted = true;
  free_if_gone(file);
}

static void set_real_path(StorageFile* file, const char* path)
{
  free(file->real_path);
  file->real_path = text_copy(path);
}

void storage_announce_no_contents(void)
{
  static bool announced;
  if (!announced && !storage_is_imagined())
    log_warning(
        "storage/contents is off: the files of MPI-IO and new ones under storage/root keep only their sizes, and "
        "read as zeros");
  announced = true;
}

StorageFile* storage_attach(const Name* name, const struct stat* status, bool is_new, bool drops_writes,
                            Striping striping)
{
  if (is_new) /* an inode that is used again */
    storage_forget(storage_find(status->st_dev, status->st_ino));
  StorageFile* file = storage_find(status->st_dev, status->st_ino);
  if (!file)
    file = file_new(name, status, striping);
  set_real_path(file, name->real); /* it may have lost the name that it had */
  if (file->opens++ == 0 && !file->keeps_only_size)
    storage_set_size(file, status->st_size);
  if (name->is_placeholder || drops_writes) {
    storage_announce_no_contents();
    file->keeps_only_size = true;
  }
  return file;
}

StorageFile* storage_retain(StorageFile* file)
{
  assert(file->opens > 0);
  file->opens++;
  return file;
}

int storage_close(StorageFile* file)
{
  if (--file->opens > 0)
    return 0;
  RealFile** shared = file->shared;
  if (shared[READING] && shared[READING] != shared[WRITING])
    real_file_close(shared[READING]);
  int error = shared[WRITING] ? -real_file_close(shared[WRITING]) : 0;
  shared[READING] = shared[WRITING] = NULL;
  free_if_gone(file);
  return error;
}

StorageFile* storage_prepare_removal(const struct stat* status)
{
  StorageFile* file = storage_find(status->st_dev, status->st_ino);
  if (file)
    real_files_keep(&file->real_files);
  return status->st_nlink == 1 ? file : NULL;
}

typedef struct Move {
  char* from;
  const char* to;
} Move;

static void follow_folder(void* value, void* context)
{
  StorageFile* file = value;
  const Move* move = context;
  char* tidy = file->opens > 0 ? path_tidy(file->real_path) : NULL;
  const char* rest = tidy ? path_within(tidy, move->from) : NULL;
  if (rest) {
    free(file->real_path);
    file->real_path = text_format("%s%s", move->to, rest);
  }
  free(tidy);
}

void storage_renamed(const struct stat* status, const Name* from, const Name* to)
{
  StorageFile* file = storage_find(status->st_dev, status->st_ino);
  if (S_ISDIR(status->st_mode)) {
    Move move = {path_tidy(from->real), to->real};
    map_each(&files, follow_folder, &move);
    free(move.from);
  } else if (file) {
    set_real_path(file, to->real);
    free(file->path);
    file->path = text_copy(to->shown);
  }
}

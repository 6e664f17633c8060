/* The files that a run has opened: their simulated layout and space. Nothing here takes simulated time; see cost.h.
 * Functions that can fail return 0 or an errno value. */
#pragma once

#include "base/map.h"
#include "storage/extents.h"
#include "storage/name.h"
#include "storage/real_file.h"

#include <sys/stat.h>

/* In a request, 0 stands for the file system's choice, and a count of -1 for all its targets. */
typedef struct Striping {
  int64_t size;
  int count;
  int first; /* the number of its first target, from 1 */
} Striping;

/* Shared by all ranks that have the file open, through any interface. It lasts after they close it, since a file keeps
 * its layout and its place in caches. */
typedef struct StorageFile {
  char* path; /* as a Name shows it */
  char* real_path;
  uint64_t key[2]; /* its real device and inode */
  FileSystem* system;
  Striping striping;
  int64_t claimed; /* the size that its targets have made room for */
  int opens;
  bool deleted;
  bool keeps_only_size; /* which is `claimed`: writes are dropped, and reads give zeros */

  RealFile* shared[2]; /* for storage_read and storage_write, by direction, and the same where they can be; or NULL */
  List real_files;     /* those, and others that its path has to open again */

  Map stripe_writers; /* belongs to requests.c */
  List cached;        /* belongs to cached_file.c */
  Extents writers;    /* these three belong to cache.c */
  int64_t version;
  bool was_read;
  struct RangeLocks* locks; /* belongs to range_lock.c */
} StorageFile;

/* For a caller that has opened the real file itself, and found `status`. Counts as an open. With `drops_writes`
 * the file keeps only its size from now on, as a placeholder does. */
StorageFile* storage_attach(const Name* name, const struct stat* status, bool is_new, bool drops_writes,
                            Striping striping);
/* One more open of a file that is open. */
StorageFile* storage_retain(StorageFile* file);
int storage_close(StorageFile* file);
/* Warns, once, that storage/contents is off. */
void storage_announce_no_contents(void);
/* NULL if the run has not opened that real file. */
StorageFile* storage_find(dev_t device, ino_t inode);

/* Call before a name is taken from a real file. If that would be the end of a file that the run knows, the result is
 * that file, to be given to storage_forget if the name does go. */
StorageFile* storage_prepare_removal(const struct stat* status);
void storage_forget(StorageFile* file);
/* A file or folder, which `status` describes, has a new name. */
void storage_renamed(const struct stat* status, const Name* from, const Name* to);

/* The most bytes, up to `size`, that the file has room to grow to. */
int64_t storage_room(const StorageFile* file, int64_t size);
/* Takes room on the targets for a file of at least `size` bytes. ENOSPC if one is full, and then nothing changes. */
int storage_claim(StorageFile* file, int64_t size);
/* The real file now has that size, whether it fits or not. */
void storage_set_size(StorageFile* file, int64_t size);

/* The file system that serves the file to `client`. Hosts with disks of their own at one mount each use theirs. */
static inline FileSystem* storage_system_for(const StorageFile* file, SimHost* client)
{
  return file->system->shared ? file->system : system_locate(client, file->path).system;
}

/* The target that holds the stripes whose number is `column` modulo the stripe count. */
static inline StorageTarget* storage_target(const StorageFile* file, int column)
{
  return &file->system->targets.items[(size_t)(file->striping.first - 1 + column) % file->system->targets.count];
}

/* How many of the bytes before `offset` lie in that column. */
int64_t striping_bytes_before(Striping striping, int column, int64_t offset);

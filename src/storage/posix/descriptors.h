/* Inside src/storage/posix: the descriptors of timed files and folders.
 *
 * A rank's descriptor is the kernel's, as long as the process has plenty. After that, a file gets a number that the
 * kernel never gives, and a real descriptor only while it is in use (real_file.h). */
#pragma once

#include "instr/file_operation.h"
#include "runtime/rank.h"
#include "storage/file.h"

/* What POSIX calls an open file description. Duplicates of a descriptor share it. */
typedef struct Description {
  int references;
  StorageFile* file; /* NULL for a folder */
  char* path;        /* as a Name shows it */
  FileInterface interface;
  int flags;
  bool is_installed; /* and open for reading only */
  int64_t position;
} Description;

/* Takes over the open of `file`. */
Description* description_new(StorageFile* file, const char* path, FileInterface interface, int flags);
Description* description_retain(Description* description);
void description_release(Description* description);

/* These five may be called on any thread, in or out of user code. */

/* NULL unless the number is of a timed file or folder. */
Description* descriptor_description(int number);
const Rank* descriptor_owner(int number);
bool descriptor_is_virtual(int number);
/* The kernel's descriptor for any number, or a negative errno value. With `keeps` it stays valid until it is closed. */
int descriptor_real(int number, bool keeps);
/* Closes any number, without the effects that this has in simulated time, as the kernel's close does. */
int descriptor_close_quietly(int number);

/* The rest are about the running rank. Each that adds a descriptor retains the description. */

/* Returns the number that the rank is to use for a descriptor that has just been opened. */
int descriptor_add_opened(int real, Description* description);
/* `number` is a new duplicate. If it is virtual, it takes over `real`, and the description may be NULL. */
void descriptor_add_duplicate(int number, int real, Description* description);
/* Forgets a number, and gives up the rank's locks on its file. A virtual one is closed, with that result. */
int descriptor_remove(int number);
/* Gives up all locks. The descriptors stay open, since a stream that was never flushed may still write to one. */
void descriptors_unlock_all(void);

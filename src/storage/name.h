/* The one name space of MPI-IO and POSIX: which real file a rank's path means. See docs/files.md.
 *
 * A path is its own real path, except under a mount that this machine lacks, where it leads into storage/root. Without
 * contents, files that would be made there or by MPI-IO are empty placeholders in a temporary folder instead. */
#pragma once

#include "storage/system.h"

typedef enum NameUse {
  NAME_BY_MPI = 1,
  NAME_CREATES = 2 /* the file may be made, so the folders that Orrery provides for it are */
} NameUse;

typedef struct Name {
  char* shown; /* tidy, and relative if it is within the folder that the run began in and under no mount */
  char* real;  /* absolute */
  FileSystem* system;
  bool is_moved;       /* the path as it was given would not reach `real` */
  bool is_placeholder; /* `real` is in the temporary folder */
  bool is_under_root;  /* or in storage/root */
  bool is_free;        /* it is in a system folder, where POSIX calls are not timed */
} Name;

/* False if storage/contents says to keep only sizes. */
bool storage_keeps_contents(void);
/* For a replay: from now on files are only sizes (imagined.h), and no name leads to a real one. */
void storage_leave_real_files(void);
bool storage_is_imagined(void);

/* `folder` is what a relative path starts from: an absolute real path, or NULL for the working directory. `use` is a
 * union of NameUses. */
Name name_resolve(SimHost* client, const char* folder, const char* path, unsigned use);
void name_clear(Name* name);
/* Whether that is a path of the kernel's or the machine's own, which nothing can move. Allocates nothing. */
bool name_is_of_machine(const char* path);
/* Whether a path, as a Name shows it, is of installed software: in a folder named lib or lib64, such as holds the
 * modules of a conda or virtual environment. */
bool name_is_installed(const char* shown);

/* Makes `target` a name that the file of `source` can be renamed or linked to. */
void name_put_beside(Name* target, const Name* source);
/* Without contents: from now on the name does not lead to the real file that it leads to now. */
void name_hide(const Name* name);

/* What libc's stand-ins and the timing of POSIX files (src/storage/posix) tell each other.
 *
 * Once files are timed, a rank can be blocked in the middle of writing a stream's buffer. So each rank flushes only its
 * own streams, and does so when it ends. */
#pragma once

#include "runtime/rank.h"

#include <stdio.h>

/* The call that is about to make libc open a file. */
typedef struct Opener {
  const void* site; /* where it returns to; NULL if it is not known */
  bool makes_stream;
} Opener;

extern __thread Opener open_files_opener __attribute__((tls_model("initial-exec")));

typedef struct OpenFiles {
  const Rank* (*owner_of)(int descriptor); /* NULL unless it is of a timed file */
  int (*count_of)(const Rank* rank);       /* of such descriptors */
} OpenFiles;

/* NULL while files are not timed. */
extern const OpenFiles* open_files;

/* These are for user code. The first is fflush(NULL), and the last fclose. */
int open_files_flush(void);
void open_files_flush_at_exit(void);
int open_files_close(FILE* stream);

/* The streams that each rank has open, and what libc's stand-ins and the timing of POSIX files (src/storage/posix) tell
 * each other.
 *
 * A rank can be blocked in the middle of writing a stream's buffer. So each flushes only its own streams, and does so
 * when it ends. They are in a list of the rank's instead of libc's, which fclose and fflush would search. */
#pragma once

#include "runtime/rank.h"

#include <stdio.h>

/* The call that is about to make libc open a file. */
typedef struct Opener {
  const void* site; /* where it returns to; NULL if it is not known */
  bool makes_stream;
} Opener;

extern __thread Opener open_files_opener __attribute__((tls_model("initial-exec")));

/* NULL while files are not timed. Returns NULL unless the descriptor is of a timed file. */
extern const Rank* (*open_files_owner_of)(int descriptor);

/* The running rank is in fopen, and may block. */
void open_files_note_opening(void);
/* The running rank has just opened the stream, which may be NULL. Returns it. */
FILE* open_files_add(FILE* stream);
/* Any stream is about to be closed or opened anew, by any thread. */
void open_files_remove(FILE* stream);
/* The process is starting a thread, or libc has started one. Until then, calls take no lock of a stream. */
void open_files_need_locks(void);
/* Puts the rank's streams into libc's list, for a process that is no longer simulated. */
void open_files_hand_back(Rank* rank);

/* These are for user code. The first is fflush(NULL). */
int open_files_flush(void);
void open_files_flush_at_exit(void);

/* What the file operations of a rank outside MPI cost. This half knows no descriptor and no data, and the rest of this
 * folder, which sees the calls, knows no time. */
#pragma once

#include "instr/file_operation.h"
#include "storage/file.h"

/* False if storage/posix is off, or the platform has no disks. */
bool posix_is_timed(void);

/* Blocks the running thread for as long as the operation takes, as a state of its rank, and reports it on the stream of
 * events. The rank's computation must be settled. `file` is open, and needed to read, write or sync it. */
void posix_charge(StorageFile* file, FileOperation operation);
/* The same, but when the thread next settles. Needs bench_may_owe_steps. Not for a rename. */
void posix_owe(StorageFile* file, FileOperation operation);

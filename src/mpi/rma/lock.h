/* The protocol of a window's locks.
 *
 * A lock on one target is a fair lock there, reached by a round trip. A lock on all targets would cost a message to
 * each, so it is instead one round trip to the window's first rank, where a gate keeps it apart from exclusive locks.
 */
#pragma once

#include "mpi/rma/epoch.h"

typedef struct Lock Lock;

/* Blocks until the lock is granted. An `unchecked` one is held at once, without a message. */
Lock* lock_acquire(Win* origin, int rank, SimLockMode mode, bool unchecked);
Lock* lock_acquire_all(Win* origin, bool unchecked);
/* Does not wait for its message. */
void lock_release(Lock* lock);

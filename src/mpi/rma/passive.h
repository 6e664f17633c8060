/* Passive-target synchronisation: locks and flushes. The target takes no part; its network card does. */
#pragma once

#include "mpi/rma/epoch.h"

int win_lock(int lock_type, int rank, int assertion, Win* win);
int win_unlock(int rank, Win* win);
int win_lock_all(int assertion, Win* win);
int win_unlock_all(Win* win);

typedef enum FlushDepth { FLUSH_LOCAL, FLUSH_REMOTE } FlushDepth;
enum { ALL_TARGETS = MPI_ANY_SOURCE };

int win_flush(FlushDepth depth, int rank, Win* win);
int win_sync(Win* win);

/* MPI_ERR_RMA_SYNC unless the rank holds a lock on the target. */
int require_lock(const Win* win, int rank);

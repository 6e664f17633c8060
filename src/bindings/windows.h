/* The checks behind the kinds in kinds/windows.toml. */
#pragma once

#include "bindings/arguments.h"
#include "mpi/rma/win.h"

static inline void target_in(Frame* frame, int rank, const Win* win, const char* label)
{
  int size = win->comm->group->size;
  if (UNLIKELY((unsigned)rank >= (unsigned)size) && rank != MPI_PROC_NULL)
    frame->error = win_fail(win, rank, MPI_ERR_RANK, "argument %s: the window's ranks are 0 to %d", label, size - 1);
}

/* The frame of every MPI call:
 *
 *   frame_enter       stop the bench clock and charge the user's code
 *   (checks)          each argument's kind validates and converts it, or calls frame_fail
 *   frame_trace_in
 *   (delegate)        the object does the work, in simulated time
 *   frame_trace_out
 *   frame_leave       run the error handler, and restart the bench clock
 */
#pragma once

#include "instr/events.h"
#include "mpi/core/process.h"
#include "runtime/timing/bench.h"

enum {
  CALL_LOCAL = 1,   /* no other rank can notice it, so the user's code before it may be charged later */
  CALL_ANYTIME = 2, /* allowed before MPI_Init and after MPI_Finalize */
  CALL_POLLS = 4,   /* programs spin on it */
  CALL_QUERY = 8,   /* local and without effect, so not a state in the trace */
};

/* How a report of a stuck rank prints an argument. */
typedef enum ShowAs {
  SHOW_INTEGER,
  SHOW_RANK,
  SHOW_TAG,
  SHOW_COMM,
  SHOW_WIN,
  SHOW_FILE,
  SHOW_DATATYPE,
  SHOW_OP,
  SHOW_ERRHANDLER,
  SHOW_GROUP,
  SHOW_INFO,
  SHOW_MESSAGE,
  SHOW_REQUEST,
  SHOW_SESSION
} ShowAs;

typedef struct Shown {
  const char* name;
  ShowAs as;
} Shown;

typedef struct Call {
  StateType state;         /* its name is the PMPI_ one */
  const Shown* shown;      /* ends with a NULL name */
  const char* symbol;      /* "MPI_Send_c" */
  const void* recorded_as; /* belongs to the recorder */
} Call;

enum { NO_SIZE = -1 };

typedef struct Frame {
  Call* call;
  const intptr_t* arguments; /* the values of call->shown */
  const void* site;          /* where the call returns to */
  Process* process;
  struct Frame* outer; /* the call whose user callback made this one */
  Object* subject;     /* whose handler gets the error, or that handler itself */
  int error;
  struct ScratchBlock* scratch_blocks;
} Frame;

/* Whether calls do more than their frames: a layer converts them, or they are recorded. Entry points test nothing else
 * unless it is set. */
extern bool frame_has_hooks;
/* NULL, or told of each call ahead of its checks, with its `count` arguments in the standard ABI. A step that it adds
 * to `call` is finished when the delegate has run. */
struct Conversions;
extern void (*frame_recorder)(struct Conversions* call, Frame* frame, intptr_t* arguments, int count);

/* Where the latest Fortran routine returns to. It stands in for the site of a call that the routine makes. */
extern const void* frame_fortran_site;

void frame_enter(Frame* frame, Call* call, unsigned traits, const intptr_t* arguments, const void* site);
/* Returns what the call should return. */
int frame_leave(Frame* frame);

static inline void frame_trace_in(const Frame* frame, unsigned traits, int64_t bytes)
{
  if (!(traits & CALL_QUERY))
    instr_state_begin(frame->process->rank, &frame->call->state, bytes, frame->site);
}

static inline void frame_trace_out(const Frame* frame, unsigned traits)
{
  if (!(traits & CALL_QUERY))
    instr_state_end(frame->process->rank);
}

/* The argument named `label` is invalid. The first failure of a call is the one reported. */
COLD void frame_fail(Frame* frame, int error_class, const char* label, const char* format, ...) PRINTF_LIKE(4);
/* Uninitialised memory that lasts until the call returns. */
void* frame_scratch(Frame* frame, size_t count, size_t size);

/* "MPI_Send" */
static inline const char* frame_name(const Frame* frame)
{
  return frame->call->state.name + 1;
}

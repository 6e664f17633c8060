/* The recorder under a real MPI: a library for LD_PRELOAD. Each rank writes a recording of its own into the folder that
 * ORRERY_RECORDING names, and `orrery record` joins them. */
#pragma once

#include "recording/format/calls.h"

/* Makes the call of that type in the real MPI, and records it. `arguments` has MOST_FIELDS items, of which those
 * beyond the call's own are ignored. */
int profiler_call(int call, intptr_t* arguments, const void* site);
/* The same, and quicker in a tight loop, for a test or probe. */
int profiler_poll(int call, intptr_t* arguments, const void* site);
/* Writes what the rank still holds, since its process is about to be killed. */
void profiler_flush(void);
/* The program has called MPI_Pcontrol. */
void profiler_begin_phase(int level);
/* Where the Fortran routine that the thread is in returns to, or NULL. */
extern __thread const void* profiler_fortran_site __attribute__((tls_model("initial-exec")));

/* The MPI's own function of that name. `caller` is an address in the code that wants it. Ends the process if there is
 * none. */
void* real_function(const char* name, const void* caller);

/* Every argument of MPI is an integer or an address, and takes one register or slot. The 64-bit calling conventions of
 * Linux let a function be given more of them than it takes, so one type serves for all. */
#define ALL_ARGUMENTS(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12)
#define POLL_ARGUMENTS(X) X(0), X(1), X(2), X(3), X(4), X(5)
#define AS_PARAMETER(index) intptr_t argument##index
#define AS_ARGUMENT(index) argument##index
_Static_assert(MOST_FIELDS == 13, "ALL_ARGUMENTS must have one item for each field");

/* A call under way, in words. The results are allocated. */
#pragma once

#include "bindings/frame.h"

/* "MPI_Recv(source=1, tag=7, MPI_COMM_WORLD)" */
char* describe_call(const Frame* frame);
/* " at solver.c:20", or nothing without debug information. */
char* describe_place(const Frame* frame);

/* Generalized requests: operations that the user's own code carries out. */
#pragma once

#include "bindings/arguments.h"

int generalized_start(MPI_Grequest_query_function* query, MPI_Grequest_free_function* release,
                      MPI_Grequest_cancel_function* cancel, void* extra_state, Request** request);
int generalized_complete(Request* request);

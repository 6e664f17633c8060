/* The data of a session. Its calls are in src/mpi/comm. */
#pragma once

#include "mpi/core/info.h"

typedef struct Session {
  Object object;
  int thread_level;
  Info* hints;                    /* NULL if none was given */
  struct SendBuffer* send_buffer; /* of MPI_Session_attach_buffer */
} Session;

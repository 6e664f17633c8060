/* How the tables describe the buffers of collectives. */
#pragma once

/* For whom a buffer has blocks, and whether it may be MPI_IN_PLACE. */
enum { ONE = 0, EACH = 1, SOURCES = 2, DESTINATIONS = 4, IN_PLACE = 8 };

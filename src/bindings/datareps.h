/* The user's own data representations. */
#pragma once

#include <stdbool.h>

/* The conversion functions take an MPI_Count if `large`, and are NULL where no conversion is needed. */
int datarep_register(const char* name, bool large, void (*read)(void), void (*write)(void), void (*extent)(void),
                     void* extra_state);

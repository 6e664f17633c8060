/* Attribute keys with callbacks in C. */
#pragma once

#include "mpi/core/attribute.h"

int keyval_create_for_c(ObjectKind serves, void (*copy)(void), void (*erase)(void), int* key, void* extra_state);

/* Which library the loader will take first for a program, where the program's file alone decides that. Asking the
 * loader takes a fifth of a short run. */
#pragma once

/* Allocated: the path in the first folder of its DT_RUNPATH, which the caller must check for existence. NULL if the
 * program has no such path, or the environment could lead the loader elsewhere. */
char* first_library_of(const char* path);

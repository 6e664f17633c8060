/* Making sure that a program starts with Orrery's library, and finds it ahead of libc. */
#pragma once

/* Sets LD_PRELOAD if the executable at `path` needs it. One that does not use this MPI gets a message instead. */
void preload_for(const char* path);

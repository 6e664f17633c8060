/* Real threads of the program, which run beside the simulation: those that a shared library or libc starts for itself,
 * and all threads of a program that was not started by smpirun. */
#pragma once

#include <stdbool.h>

bool real_threads_exist(void);
/* One is about to be started. */
void real_threads_note(void);
/* Starts a thread of Orrery's own, which does not count. It takes no signal, and must not touch the heap or
 * the program's variables, which may be protected or away. */
void real_thread_start_own(void (*routine)(void));

/* Seeing which pages a rank's own code touches, by taking away their permissions for a while.
 *
 * The kernel would fail a system call on such a page, so the first system call of the thread ends the watch, before the
 * kernel sees it (syscall user dispatch, from Linux 5.11 on x86-64). The time of the faults is left out of the
 * stopwatch. One watch is on at a time, and never during a switch of ranks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Both are called from signal handlers, and may touch no memory on the heap. */
typedef struct PageWatcher {
  /* Must release the page, unless it returns false: the fault is then the program's own, and the watch ends. */
  bool (*touched)(char* address, const void* instruction);
  /* Must release all pages. */
  void (*ended)(void);
} PageWatcher;

/* NULL if a watch is possible now, else a phrase that says why not. */
const char* page_watch_obstacle(void);
/* Ends the watch, and allows no more in this run. */
void page_watch_rule_out(const char* obstacle);

/* Starts a watch if it can. `choose` protects its first pages. */
bool page_watch_begin(const PageWatcher* watcher, void (*choose)(void));
/* Has no effect if no watch is on. Safe in a signal handler, and in `touched`. */
void page_watch_end(void);
bool page_watch_is_on(void);
/* Around a system call of Orrery's own that needs none of the rank's memory, so that it does not end the watch.
 * Returns the value to go back to. */
bool page_watch_pass_system_calls(bool pass);

/* Whole pages of the rank's footprint. */
void page_watch_protect(void* start, size_t size);
void page_watch_release(void* start, size_t size);

/* Nanoseconds of CPU time that watches have taken so far. */
int64_t page_watch_cost(void);
/* The seconds that one has taken on average; 0 at first. */
double page_watch_mean_cost(void);

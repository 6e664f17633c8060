#include "runtime/threads/real_threads.h"

#include "base/log.h"
#include "runtime/libc/open_files.h"
#include "runtime/libc/real.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>

static bool were_noted;
static bool has_own; /* libc's flag tells nothing from then on */

bool real_threads_exist(void)
{
  return were_noted || (!has_own && !__libc_single_threaded);
}

void real_threads_note(void)
{
  were_noted = true;
  open_files_need_locks();
}

typedef struct Start {
  void (*routine)(void);
  atomic_bool has_begun;
} Start;

UNSANITIZED static void* begin(void* data)
{
  Start* start = data;
  void (*routine)(void) = start->routine;
  start->has_begun = true;
  routine();
  return NULL;
}

/* libc reads the heap while it starts a thread, so that must be over before a rank's pages can be protected. */
void real_thread_start_own(void (*routine)(void))
{
  Start start = {routine, false};
  were_noted = real_threads_exist();
  has_own = true;
  open_files_need_locks();
  sigset_t all, before;
  sigfillset(&all);
  REAL(pthread_sigmask)(SIG_SETMASK, &all, &before);
  pthread_t id;
  int error = REAL(pthread_create)(&id, NULL, begin, &start);
  REAL(pthread_sigmask)(SIG_SETMASK, &before, NULL);
  if (error)
    log_fatal("cannot start the real thread that simulated threads need: %s", strerror(error));
  while (!start.has_begun)
    real_system_call(SYS_sched_yield, (long[6]){0});
}

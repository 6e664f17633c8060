/* Inside src/storage/posix: a system call that libc was about to make, on its way to the code that times it.
 *
 * A handler runs outside user code, so its real time is not computation. Results are the kernel's: negative errno
 * values for failures. */
#pragma once

#include "storage/posix/descriptors.h"

#include <pthread.h>

typedef struct FileCall {
  long number;
  long arguments[6];
  bool is_cancellation_point;
} FileCall;

static inline void* call_pointer(const FileCall* call, int index)
{
  return (void*)call->arguments[index];
}

/* Makes it as it is. */
long call_kernel(const FileCall* call);
/* Makes it, with the real descriptor for the one that is its argument at `index`. */
long call_kernel_on(const FileCall* call, int index);

typedef enum Caller {
  CALLER_OTHER,  /* Orrery, or a child process */
  CALLER_THREAD, /* user code that cannot let other ranks run */
  CALLER_RANK
} Caller;

Caller call_caller(void);
/* Says, once, that a CALLER_THREAD has used a file that would be timed. */
void call_warn_of_thread(const char* path);

/* Around a handler, for a CALLER_RANK. */
typedef struct CallScope {
  struct _pthread_cleanup_buffer cleanup;
  struct _pthread_cleanup_buffer* cleanups;
} CallScope;

void call_enter(CallScope* scope);
void call_leave(CallScope* scope);

/* Within a handler: the first before anything that another rank could notice, and then the second. Neither blocks a
 * rank that is loading its program or a library. */
void call_settle(void);
void call_charge(StorageFile* file, FileOperation operation);
/* The same for an operation without a size on an open file or folder. */
void call_charge_on(const Description* description, FileOperationKind kind);

/* A rank need not settle before it looks at what no rank will change: whether a folder is one, and installed software
 * (name.h). It runs ahead, and owes the operations (charge.h). An interpreter makes thousands as it starts. */
bool call_may_run_ahead(void);
/* call_settle and call_charge for an operation that changes nothing. They let the rank run ahead where it may. */
void call_settle_to_read(const Description* description);
void call_charge_read(const Description* description, FileOperation operation);

typedef long (*DescriptorHandler)(FileCall* call, Description* description);

/* Gives a call whose first argument is a descriptor to the handler if that is a timed one, and else to the kernel. */
long call_on_descriptor(FileCall* call, DescriptorHandler handler);

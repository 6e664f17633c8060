/* One stack for many tasks. A stack of its own costs a task a page, a page table and a miss of the TLB at each switch,
 * and keeps all that it has ever touched. Here only the frames that it blocks in are kept, as an image, while another
 * task's are in place. */
#pragma once

#include "sim/kernel/stack.h"

/* Of size 0 unless some tasks share it. */
extern Stack shared_stack;

static inline bool shared_stack_holds(const void* address)
{
  return stack_holds(&shared_stack, address);
}

/* The rest is for task.c, which must be on another stack. */

/* The top of the stack as a task left it. A zeroed one is empty. */
typedef struct StackImage {
  char* bytes;
  size_t size : 48;
  size_t room : 15; /* the most that it has had, unless it is sparse */
  bool is_sparse : 1;
} StackImage;

/* Call once, for that many tasks. */
void shared_stack_open(int count, size_t size);
/* Whether the frames of a task with that stack pointer are too large to be worth moving. */
bool shared_stack_is_deep(const void* pointer);
/* A stack of the same size, for one of the tasks that does without the shared one. */
Stack shared_stack_substitute(void);

void stack_image_save(StackImage* image, const void* pointer);
void stack_image_restore(StackImage* image);
/* Where a saved image has the bytes that lay at `address`; NULL unless it has them all. */
void* stack_image_find(const StackImage* image, const void* address, size_t size);

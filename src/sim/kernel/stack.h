/* Stacks for coroutines, cut from mappings that cost memory only where they are touched. Each has a guard below it
 * while the kernel's limit on mappings allows. Past that, a canary above a stack shows that its neighbour ran into it.
 */
#pragma once

#include "sim/kernel/context.h"

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Stack {
  char* bottom;
  size_t size;
  const uint64_t* canary; /* NULL if the stack above has a guard */
} Stack;

static inline bool stack_holds(const Stack* stack, const void* address)
{
  return (uintptr_t)address - (uintptr_t)stack->bottom < stack->size;
}

typedef struct StackReserve StackReserve;

/* Sets aside address space for that many stacks, for the rest of the run. */
StackReserve* stacks_reserve(int count, size_t size);
Stack stack_take(StackReserve* reserve);
/* One of at least that size. */
Stack stack_new(size_t size);
/* Ends the run if the stack was overwritten from above. */
void stack_check(const Stack* stack);
/* Whether `address` lies just past the end that the stack grows towards. */
bool stack_ends_near(const Stack* stack, const void* address);

/* Makes a context on a guarded stack of its own, for one of the simulator's loops. */
void stack_make_context(Context* context, void (*entry)(void));

#ifdef __cplusplus
}
#endif

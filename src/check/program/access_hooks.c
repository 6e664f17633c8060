/* The hooks of plain loads and stores. smpicc -check also links them into the program, since a call into a shared
 * library would double their cost. */
#include "check/program/accesses.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */

/* `size` is a power of two, up to 16. This runs for every load and store, so it must need no stack frame. A real
 * thread never matches a batch's `thread` by more than chance, and is left out where the batch would be opened. */
static inline __attribute__((always_inline)) void program_access(const void* pointer, size_t size, bool writes,
                                                                 const void* site)
{
  uint64_t address = (uintptr_t)pointer;
  if (writes) {
    program_state.stores++;
    program_state.stored_at = address;
  }
  if (!program_watches(address))
    return;
  Batch* batch = program_batch_for(site, address);
  if (LIKELY(batch->run_end == address && batch->site == site && batch->thread == *program_state.running))
    batch->run_end = address + size;
  else
    program_state.elsewhere(address, size, writes, site);
}

#define ACCESSES(size)                                                                                                 \
  EXPORT void __tsan_read##size(const void* address)                                                                   \
  {                                                                                                                    \
    program_access(address, size, false, __builtin_return_address(0));                                                 \
  }                                                                                                                    \
  EXPORT void __tsan_write##size(const void* address)                                                                  \
  {                                                                                                                    \
    program_access(address, size, true, __builtin_return_address(0));                                                  \
  }                                                                                                                    \
  EXPORT void __tsan_unaligned_read##size(const void* address) __attribute__((alias("__tsan_read" #size)));            \
  EXPORT void __tsan_unaligned_write##size(const void* address) __attribute__((alias("__tsan_write" #size)));

ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */

/* What the compilers' thread-sanitizer instrumentation calls, and the functions of libc that smpicc -check wraps. */
#include "check/program/accesses.h"

#include <pthread.h>
#include <string.h>

/* Each is declared by the compiler, or by nobody. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */

#define SITE __builtin_return_address(0)

EXPORT void __tsan_init(void)
{
  program_is_instrumented = true;
}

EXPORT void __tsan_read_range(const void* address, size_t size)
{
  program_access_range(address, size, false, "a load", SITE);
}

EXPORT void __tsan_write_range(const void* address, size_t size)
{
  program_state.stores++;
  program_access_range(address, size, true, "a store", SITE);
}

static void ignore(void) {}

#define IGNORED(name) EXPORT void name(void) __attribute__((alias("ignore")));

IGNORED(__tsan_func_entry)
IGNORED(__tsan_func_exit)
IGNORED(__tsan_vptr_read)
IGNORED(__tsan_vptr_update)
IGNORED(__tsan_ignore_thread_begin)
IGNORED(__tsan_ignore_thread_end)
IGNORED(__tsan_atomic_signal_fence)

/* It orders through plain flags, as after "omp flush", so each is taken to follow those before it. */
EXPORT void __tsan_atomic_thread_fence(void)
{
  program_synchronise(NULL, true, true);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* The instrumentation replaces an atomic operation, so the hook has to do it. Each is taken as sequentially
 * consistent, whatever order it asks for. */
#define UPDATE(bits, Type, name, builtin)                                                                              \
  EXPORT Type __tsan_atomic##bits##_##name(volatile Type* address, Type value)                                         \
  {                                                                                                                    \
    program_access_atomically(address, sizeof value, true, true, SITE);                                                \
    return builtin(address, value, __ATOMIC_SEQ_CST);                                                                  \
  }

#define ATOMICS(bits, Type)                                                                                            \
  EXPORT Type __tsan_atomic##bits##_load(const volatile Type* address)                                                 \
  {                                                                                                                    \
    program_access_atomically(address, sizeof(Type), true, false, SITE);                                               \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                                                 \
  }                                                                                                                    \
  EXPORT void __tsan_atomic##bits##_store(volatile Type* address, Type value)                                          \
  {                                                                                                                    \
    program_access_atomically(address, sizeof value, false, true, SITE);                                               \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                                                \
  }                                                                                                                    \
  EXPORT int __tsan_atomic##bits##_compare_exchange_strong(volatile Type* address, Type* expected, Type value)         \
  {                                                                                                                    \
    program_access_atomically(address, sizeof value, true, true, SITE);                                                \
    return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);           \
  }                                                                                                                    \
  EXPORT int __tsan_atomic##bits##_compare_exchange_weak(volatile Type* address, Type* expected, Type value)           \
      __attribute__((alias("__tsan_atomic" #bits "_compare_exchange_strong")));                                        \
  EXPORT Type __tsan_atomic##bits##_compare_exchange_val(volatile Type* address, Type expected, Type value)            \
  {                                                                                                                    \
    program_access_atomically(address, sizeof value, true, true, SITE);                                                \
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);                 \
    return expected;                                                                                                   \
  }                                                                                                                    \
  UPDATE(bits, Type, exchange, __atomic_exchange_n)                                                                    \
  UPDATE(bits, Type, fetch_add, __atomic_fetch_add)                                                                    \
  UPDATE(bits, Type, fetch_sub, __atomic_fetch_sub)                                                                    \
  UPDATE(bits, Type, fetch_and, __atomic_fetch_and)                                                                    \
  UPDATE(bits, Type, fetch_or, __atomic_fetch_or)                                                                      \
  UPDATE(bits, Type, fetch_xor, __atomic_fetch_xor)                                                                    \
  UPDATE(bits, Type, fetch_nand, __atomic_fetch_nand)

ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)

static void note_copy(void* to, const void* from, size_t size, const char* call, const void* site)
{
  program_state.stores++;
  program_access_range(from, size, false, call, site);
  program_access_range(to, size, true, call, site);
}

EXPORT void* __wrap_memcpy(void* to, const void* from, size_t size)
{
  note_copy(to, from, size, "memcpy", SITE);
  return memmove(to, from, size); /* compilers assign a structure to itself with it */
}

EXPORT void* __wrap_memmove(void* to, const void* from, size_t size)
{
  note_copy(to, from, size, "memmove", SITE);
  return memmove(to, from, size);
}

EXPORT void* __wrap_memset(void* to, int byte, size_t size)
{
  program_state.stores++;
  program_access_range(to, size, true, "memset", SITE);
  return memset(to, byte, size);
}

EXPORT int __wrap_memcmp(const void* a, const void* b, size_t size)
{
  program_access_range(a, size, false, "memcmp", SITE);
  program_access_range(b, size, false, "memcmp", SITE);
  return memcmp(a, b, size);
}

EXPORT char* __wrap_strcpy(char* to, const char* from)
{
  size_t size = strlen(from) + 1;
  note_copy(to, from, size, "strcpy", SITE);
  return memmove(to, from, size);
}

/* The libraries mark these as done with stores that are not instrumented. */
int __cxa_guard_acquire(int64_t* guard);
void __cxa_guard_release(int64_t* guard);

EXPORT int __wrap___cxa_guard_acquire(int64_t* guard)
{
  int is_first = __cxa_guard_acquire(guard);
  program_synchronise(guard, true, false);
  return is_first;
}

EXPORT void __wrap___cxa_guard_release(int64_t* guard)
{
  program_synchronise(guard, false, true);
  __cxa_guard_release(guard);
}

EXPORT int __wrap_pthread_once(pthread_once_t* once, void (*routine)(void))
{
  int error = pthread_once(once, routine);
  program_synchronise(once, true, true);
  return error;
}

/* Newer versions of Clang call these. */
EXPORT void* __tsan_memcpy(void* to, const void* from, size_t size) __attribute__((alias("__wrap_memcpy")));
EXPORT void* __tsan_memmove(void* to, const void* from, size_t size) __attribute__((alias("__wrap_memmove")));
EXPORT void* __tsan_memset(void* to, int byte, size_t size) __attribute__((alias("__wrap_memset")));
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */

#include "runtime/libc/state.h"

#include "base/log.h"
#include "runtime/libc/open_files.h"
#include "runtime/libc/real.h"
#include "runtime/loader/objects.h"
#include "runtime/state.h"
#include "sim/kernel/thread_pointer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <unistd.h>

Exceptions* __cxa_get_globals(void);

typedef struct Key {
  pthread_key_t key;
  void (*destructor)(void* value);
} Key;

static Exceptions* exceptions;
static LibcVariables first_variables;
static int home_directory = -1;
static Key keys[LIBC_KEY_LIMIT];
static size_t key_count;
static void (*destructors[PTHREAD_KEYS_MAX])(void* value); /* by key */
static pthread_key_t key_limit;
/* libc clears __libc_single_threaded once, when the first thread starts. The executable may hold that variable among
 * its private globals, so it is cleared again for each rank. */
static bool has_had_threads;

static LibcVariables read_variables(void)
{
  return (LibcVariables){environ, optarg, optind, opterr, optopt, *exceptions};
}

void libc_state_prepare(void)
{
  exceptions = __cxa_get_globals();
  first_variables = read_variables();
  size_t count = 0;
  while (environ[count])
    count++;
  first_variables.environment = memory_copy(environ, (count + 1) * sizeof *environ); /* libc may free its own */
}

void libc_state_start(RankState* rank)
{
  rank->variables = first_variables;
}

LibcState* libc_state(void)
{
  RankState* rank = rank_state(rank_current);
  if (!rank->libc) {
    rank->libc = NEW(LibcState);
    rank->libc->directory = -1;
  }
  return rank->libc;
}

static int directory_of(const RankState* rank)
{
  return rank && rank->libc && rank->libc->directory >= 0 ? rank->libc->directory : home_directory;
}

static int open_directory(void)
{
  int directory = REAL(open)(".", O_PATH | O_CLOEXEC);
  if (directory < 0)
    log_fatal("cannot keep the working directory of rank %d: %s", rank_current->id, strerror(errno));
  return directory;
}

static void enter_directory(int directory)
{
  if (REAL(fchdir)(directory) != 0)
    log_fatal("cannot return to a working directory: %s", strerror(errno));
}

void libc_state_leave_directory(void)
{
  if (home_directory < 0)
    home_directory = open_directory();
}

void libc_state_keep_directory(void)
{
  LibcState* libc = libc_state();
  if (libc->directory >= 0)
    close(libc->directory);
  libc->directory = open_directory();
}

void libc_state_return_home(void)
{
  descriptors_switch_to(NULL);
  if (home_directory >= 0)
    enter_directory(home_directory);
}

int libc_state_create_key(pthread_key_t* key, void (*destructor)(void* value))
{
  LibcState* libc = libc_state();
  size_t index = 0;
  while (index < key_count && (keys[index].destructor != destructor || libc->keys_taken >> index & 1))
    index++;
  if (index == key_count) {
    int error = REAL(pthread_key_create)(key, destructor);
    if (error || key_count == LIBC_KEY_LIMIT)
      return error;
    keys[key_count++] = (Key){*key, destructor};
  }
  libc->keys_taken |= UINT64_C(1) << index;
  while (libc->key_values.count <= index)
    VECTOR_PUSH(&libc->key_values, NULL);
  *key = keys[index].key;
  void* pointer = thread_pointer_set(NULL);
  int error = pthread_setspecific(*key, NULL);
  thread_pointer_set(pointer);
  return error;
}

void libc_state_note_key(pthread_key_t key, void (*destructor)(void* value))
{
  destructors[key] = destructor;
  key_limit = MAX(key_limit, key + 1);
}

/* AddressSanitizer would take away the signal stack of the real thread, which all simulated ones share. */
static bool is_of_sanitizer(const void* destructor)
{
  return strstr(objects_name_at(destructor), "asan");
}

void libc_state_destroy_keys(void)
{
  bool has_found = true;
  for (int round = 0; has_found && round <= PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
    has_found = false;
    for (pthread_key_t key = 0; key < key_limit; key++) {
      void* value = pthread_getspecific(key);
      if (!value)
        continue;
      pthread_setspecific(key, NULL);
      if (destructors[key] && !is_of_sanitizer((void*)destructors[key]) && round < PTHREAD_DESTRUCTOR_ITERATIONS)
        destructors[key](value);
      has_found = true;
    }
  }
}

bool libc_state_shares_key(pthread_key_t key)
{
  for (size_t i = 0; i < key_count; i++)
    if (keys[i].key == key)
      return true;
  return false;
}

void libc_state_save(RankState* from)
{
  if (UNLIKELY(!__libc_single_threaded) && !has_had_threads) {
    has_had_threads = true;
    open_files_need_locks();
  }
  if (!from)
    return;
  from->variables = read_variables();
  for (size_t i = 0; from->libc && i < from->libc->key_values.count; i++)
    from->libc->key_values.items[i] = pthread_getspecific(keys[i].key);
}

void libc_state_restore(const RankState* from, const RankState* to)
{
  environ = to->variables.environment;
  optarg = to->variables.option_argument;
  optind = to->variables.option_index;
  opterr = to->variables.option_errors;
  optopt = to->variables.option_letter;
  *exceptions = to->variables.exceptions;
  if (UNLIKELY(has_had_threads))
    __libc_single_threaded = false;
  for (size_t i = 0; to->libc && i < to->libc->key_values.count; i++)
    pthread_setspecific(keys[i].key, to->libc->key_values.items[i]);
  if (UNLIKELY(home_directory >= 0) && directory_of(from) != directory_of(to))
    enter_directory(directory_of(to));
}

/* The calls that take a path: for /proc, which knows only the real process id, and for descriptors that a rank closed.
 */
#include "runtime/libc/interposed/interposed.h"
#include "runtime/libc/process_ids.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct ProcPath {
  char text[256];
} ProcPath;

static const char* with_real_id(const char* path, ProcPath* room)
{
  static const char prefix[] = "/proc/";
  const char* volatile given = path; /* libc declares that it is not null, but some calls answer EFAULT if it is */
  if (!given || strncmp(path, prefix, strlen(prefix)) != 0 || !isdigit((unsigned char)path[strlen(prefix)]))
    return path;
  char* rest;
  long id = strtol(path + strlen(prefix), &rest, 10);
  if (id != (pid_t)id || !process_id_owner((pid_t)id))
    return path;
  int length = snprintf(room->text, sizeof room->text, "%s%d%s", prefix, process_id_of_run(), rest);
  return length < (int)sizeof room->text ? room->text : path;
}

/* The arguments may use `path`, which is translated. */
#define TAKES_PATH(Result, function, parameters, ...)                                                                  \
  EXPORT Result function parameters;                                                                                   \
  Result function parameters                                                                                           \
  {                                                                                                                    \
    ProcPath room;                                                                                                     \
    path = with_real_id(path, &room);                                                                                  \
    return __VA_ARGS__;                                                                                                \
  }

#define MODE_AFTER(flags)                                                                                              \
  ({                                                                                                                   \
    va_list arguments;                                                                                                 \
    va_start(arguments, flags);                                                                                        \
    mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(arguments, mode_t) : 0;                                            \
    va_end(arguments);                                                                                                 \
    mode;                                                                                                              \
  })

#define NOTE_OPENER(makes_stream) (open_files_opener = (Opener){__builtin_return_address(0), makes_stream})
#define OPENS(function, parameters, ...)                                                                               \
  TAKES_PATH(int, function, parameters, NOTE_OPENER(false), renumber_new_descriptor(REAL(function)(__VA_ARGS__)))
#define OPENS_STREAM(function, parameters, ...)                                                                        \
  TAKES_PATH(FILE*, function, parameters, NOTE_OPENER(true), own_new_stream(REAL(function)(__VA_ARGS__)))
#define FORWARDS(Result, function, parameters, ...)                                                                    \
  TAKES_PATH(Result, function, parameters, REAL(function)(__VA_ARGS__))

/* clang-format off */
OPENS(open, (const char* path, int flags, ...), path, flags, MODE_AFTER(flags))
OPENS(open64, (const char* path, int flags, ...), path, flags, MODE_AFTER(flags))
OPENS(openat, (int folder, const char* path, int flags, ...), folder, path, flags, MODE_AFTER(flags))
OPENS(openat64, (int folder, const char* path, int flags, ...), folder, path, flags, MODE_AFTER(flags))
OPENS(__open_2, (const char* path, int flags), path, flags)
OPENS(__open64_2, (const char* path, int flags), path, flags)
OPENS(__openat_2, (int folder, const char* path, int flags), folder, path, flags)
OPENS(__openat64_2, (int folder, const char* path, int flags), folder, path, flags)
OPENS(creat, (const char* path, mode_t mode), path, mode)
OPENS(creat64, (const char* path, mode_t mode), path, mode)
OPENS_STREAM(fopen, (const char* path, const char* mode), path, mode)
OPENS_STREAM(fopen64, (const char* path, const char* mode), path, mode)
FORWARDS(DIR*, opendir, (const char* path), path)
FORWARDS(int, access, (const char* path, int mode), path, mode)
FORWARDS(int, stat, (const char* path, struct stat* status), path, status)
FORWARDS(int, stat64, (const char* path, struct stat64* status), path, status)
FORWARDS(int, lstat, (const char* path, struct stat* status), path, status)
FORWARDS(int, lstat64, (const char* path, struct stat64* status), path, status)
FORWARDS(int, fstatat, (int folder, const char* path, struct stat* status, int flags), folder, path, status, flags)
FORWARDS(int, fstatat64, (int folder, const char* path, struct stat64* status, int flags), folder, path, status, flags)
FORWARDS(ssize_t, readlink, (const char* path, char* target, size_t size), path, target, size)
FORWARDS(ssize_t, __readlink_chk, (const char* path, char* target, size_t size, size_t most), path, target, size, most)
FORWARDS(char*, realpath, (const char* path, char* resolved), path, resolved)
FORWARDS(char*, __realpath_chk, (const char* path, char* resolved, size_t most), path, resolved, most)
/* What programs call that were built for glibc 2.32 or older, as conda's are. */
TAKES_PATH(int, __xstat, (UNUSED int version, const char* path, struct stat* status), stat(path, status))
TAKES_PATH(int, __xstat64, (UNUSED int version, const char* path, struct stat64* status), stat64(path, status))
/* clang-format on */

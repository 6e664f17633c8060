/* Replacements for libc's wrappers of the system calls that reach files.
 *
 * stdio and the rest of libc call those wrappers directly, so interposing their names would miss most of a program's
 * I/O. Instead the first instruction of each becomes a jump to its replacement, which makes the system call itself.
 * All take six words, as a system call does, so one that has fewer arguments passes on some that nobody reads. */
#include "base/log.h"
#include "runtime/libc/open_files.h"
#include "runtime/libc/real.h"
#include "runtime/loader/code_patch.h"
#include "runtime/state.h"
#include "storage/posix/charge.h"
#include "storage/posix/control.h"
#include "storage/posix/data.h"
#include "storage/posix/paths.h"

#include <fcntl.h>
#include <gnu/lib-names.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <utime.h>

enum { LAST_ERROR = 4095 };

static long with_errno(long result, int error_before)
{
  bool failed = result < 0 && result >= -LAST_ERROR;
  errno = failed ? (int)-result : error_before;
  return failed ? -1 : result;
}

#define CALL(name, ...) (&(FileCall){SYS_##name, .arguments = {__VA_ARGS__}})
#define WAITING_CALL(name, ...) (&(FileCall){SYS_##name, {__VA_ARGS__}, .is_cancellation_point = true})
#define ON(handler, call) call_on_descriptor(call, handler)

static long duplicate_to(long descriptor, long number)
{
  if ((int)descriptor != (int)number)
    return control_duplicate_to(CALL(dup3, descriptor, number));
  long result = call_kernel_on(CALL(fcntl, descriptor, F_GETFD), 0);
  return result < 0 ? result : (int)number;
}

static long check_access(long folder, long path, long mode, long flags)
{
  return paths_look_up((int)flags ? CALL(faccessat2, folder, path, mode, flags) : CALL(faccessat, folder, path, mode));
}

/* The system call always follows a link. */
static long change_mode(long folder, long path, long mode, long flags)
{
  struct stat status;
  if ((int)flags & ~AT_SYMLINK_NOFOLLOW)
    return -EINVAL;
  if ((int)flags && paths_examine(CALL(newfstatat, folder, path, (long)&status, flags)) == 0 && S_ISLNK(status.st_mode))
    return -EOPNOTSUPP;
  return paths_set_attributes(CALL(fchmodat, folder, path, mode));
}

static long set_times(long path, const struct timeval* given)
{
  struct timespec times[2];
  for (int i = 0; given && i < 2; i++)
    TIMEVAL_TO_TIMESPEC(&given[i], &times[i]);
  return paths_set_attributes(CALL(utimensat, AT_FDCWD, path, given ? (long)times : 0));
}

static long set_whole_seconds(long path, const struct utimbuf* given)
{
  return set_times(path, given ? (struct timeval[]){{given->actime, 0}, {given->modtime, 0}} : NULL);
}

/* Where the file system cannot allocate, the file still has to grow. */
static long allocate(long descriptor, long offset, long size)
{
  long result = ON(data_allocate, CALL(fallocate, descriptor, 0, offset, size));
  struct stat status;
  if (result != -EOPNOTSUPP || ON(control_examine, CALL(fstat, descriptor, (long)&status)) != 0)
    return result;
  return status.st_size >= offset + size ? 0 : ON(data_truncate, CALL(ftruncate, descriptor, offset + size));
}

/* In the expressions, the arguments are a to f. Aliases, such as the names that end in 64, share an address. */
/* clang-format off */
#define EACH_WRAPPER(X)                                                                                                \
  X(read, ON(data_access, WAITING_CALL(read, a, b, c)))                                                                \
  X(__read_nocancel, ON(data_access, CALL(read, a, b, c)))                                                             \
  X(write, ON(data_access, WAITING_CALL(write, a, b, c)))                                                              \
  X(__write_nocancel, ON(data_access, CALL(write, a, b, c)))                                                           \
  X(pread, ON(data_access, WAITING_CALL(pread64, a, b, c, d)))                                                         \
  X(__pread64_nocancel, ON(data_access, CALL(pread64, a, b, c, d)))                                                    \
  X(pwrite, ON(data_access, WAITING_CALL(pwrite64, a, b, c, d)))                                                       \
  X(readv, ON(data_access, WAITING_CALL(readv, a, b, (int)c)))                                                         \
  X(writev, ON(data_access, WAITING_CALL(writev, a, b, (int)c)))                                                       \
  X(preadv, d < 0 ? -EINVAL : ON(data_access, WAITING_CALL(preadv2, a, b, (int)c, d)))                                 \
  X(pwritev, d < 0 ? -EINVAL : ON(data_access, WAITING_CALL(pwritev2, a, b, (int)c, d)))                               \
  X(preadv2, ON(data_access, WAITING_CALL(preadv2, a, b, (int)c, d, 0, (int)e)))                                       \
  X(pwritev2, ON(data_access, WAITING_CALL(pwritev2, a, b, (int)c, d, 0, (int)e)))                                     \
  X(lseek, ON(data_seek, CALL(lseek, a, b, c)))                                                                        \
  X(fsync, ON(data_sync, WAITING_CALL(fsync, a)))                                                                      \
  X(fdatasync, ON(data_sync, WAITING_CALL(fdatasync, a)))                                                              \
  X(syncfs, ON(data_sync, CALL(syncfs, a)))                                                                            \
  X(sync, data_sync_all(CALL(sync, 0)))                                                                                \
  X(sync_file_range, ON(control_pass, CALL(sync_file_range, a, b, c, d)))                                              \
  X(ftruncate, ON(data_truncate, CALL(ftruncate, a, b)))                                                               \
  X(fallocate, ON(data_allocate, CALL(fallocate, a, b, c, d)))                                                         \
  X(sendfile, data_copy(CALL(sendfile, a, b, c, d)))                                                                   \
  X(copy_file_range, data_copy(CALL(copy_file_range, a, b, c, d, e, f)))                                               \
  X(mmap, data_map(CALL(mmap, a, b, (int)c, (int)d, (int)e, f)))                                                       \
                                                                                                                       \
  X(close, control_close(WAITING_CALL(close, a)))                                                                      \
  X(__close_nocancel, control_close(CALL(close, a)))                                                                   \
  X(close_range, control_close_range(CALL(close_range, a, b, (int)c)))                                                 \
  X(dup, control_fcntl(CALL(fcntl, a, F_DUPFD, 0)))                                                                    \
  X(dup2, duplicate_to(a, b))                                                                                          \
  X(dup3, control_duplicate_to(CALL(dup3, a, b, c)))                                                                   \
  X(fcntl, control_fcntl(CALL(fcntl, a, b, c)))                                                                        \
  X(flock, ON(control_flock, CALL(flock, a, b)))                                                                       \
  X(ioctl, call_kernel_on(CALL(ioctl, a, b, c), 0))                                                                    \
  X(fstat, ON(control_examine, CALL(fstat, a, b)))                                                                     \
  X(__fxstat, ON(control_examine, CALL(fstat, b, c)))                                                                  \
  X(fstatfs, ON(control_pass, CALL(fstatfs, a, b)))                                                                    \
  X(fchmod, ON(control_set_attributes, CALL(fchmod, a, b)))                                                            \
  X(fchown, ON(control_set_attributes, CALL(fchown, a, b, c)))                                                         \
  X(futimens, (int)a < 0 ? -EBADF : paths_set_attributes(CALL(utimensat, a, 0, b)))                                    \
  X(getdents64, ON(control_list, CALL(getdents64, a, b, MIN((size_t)c, INT32_MAX))))                                   \
                                                                                                                       \
  X(open, paths_open(WAITING_CALL(openat, AT_FDCWD, a, b, c)))                                                         \
  X(__open_nocancel, paths_open(CALL(openat, AT_FDCWD, a, b, c)))                                                      \
  X(openat, paths_open(WAITING_CALL(openat, a, b, c, d)))                                                              \
  X(creat, paths_open(WAITING_CALL(openat, AT_FDCWD, a, O_CREAT | O_WRONLY | O_TRUNC, b)))                             \
  X(stat, paths_examine(CALL(newfstatat, AT_FDCWD, a, b)))                                                             \
  X(__xstat, paths_examine(CALL(newfstatat, AT_FDCWD, b, c)))                                                          \
  X(lstat, paths_examine(CALL(newfstatat, AT_FDCWD, a, b, AT_SYMLINK_NOFOLLOW)))                                       \
  X(__lxstat, paths_examine(CALL(newfstatat, AT_FDCWD, b, c, AT_SYMLINK_NOFOLLOW)))                                    \
  X(fstatat, paths_examine(CALL(newfstatat, a, b, c, d)))                                                              \
  X(__fxstatat, paths_examine(CALL(newfstatat, b, c, d, e)))                                                           \
  X(statx, paths_examine(CALL(statx, a, b, c, d, e)))                                                                  \
  X(access, check_access(AT_FDCWD, a, b, 0))                                                                           \
  X(faccessat, check_access(a, b, c, d))                                                                               \
  X(readlink, paths_look_up(CALL(readlinkat, AT_FDCWD, a, b, c)))                                                      \
  X(readlinkat, paths_look_up(CALL(readlinkat, a, b, c, d)))                                                           \
  X(statfs, paths_look_up_plain(CALL(statfs, a, b)))                                                                   \
  X(chdir, paths_change_directory(CALL(chdir, a)))                                                                     \
  X(getxattr, paths_look_up_plain(CALL(getxattr, a, b, c, d)))                                                         \
  X(listxattr, paths_look_up_plain(CALL(listxattr, a, b, c)))                                                          \
  X(setxattr, paths_set_attributes_plain(CALL(setxattr, a, b, c, d, e)))                                               \
  X(truncate, paths_truncate(CALL(truncate, a, b)))                                                                    \
  X(chmod, change_mode(AT_FDCWD, a, b, 0))                                                                             \
  X(fchmodat, change_mode(a, b, c, d))                                                                                 \
  X(chown, paths_set_attributes(CALL(fchownat, AT_FDCWD, a, b, c)))                                                    \
  X(lchown, paths_set_attributes(CALL(fchownat, AT_FDCWD, a, b, c, AT_SYMLINK_NOFOLLOW)))                              \
  X(fchownat, paths_set_attributes(CALL(fchownat, a, b, c, d, e)))                                                     \
  X(utimensat, b ? paths_set_attributes(CALL(utimensat, a, b, c, d)) : -EINVAL)                                        \
  X(utimes, set_times(a, (void*)b))                                                                                    \
  X(utime, set_whole_seconds(a, (void*)b))                                                                             \
  X(mkdir, paths_make(CALL(mkdirat, AT_FDCWD, a, b)))                                                                  \
  X(mkdirat, paths_make(CALL(mkdirat, a, b, c)))                                                                       \
  X(mknodat, paths_make(CALL(mknodat, a, b, c, d)))                                                                    \
  X(unlink, paths_remove(CALL(unlinkat, AT_FDCWD, a, 0)))                                                              \
  X(unlinkat, paths_remove(CALL(unlinkat, a, b, (int)c)))                                                              \
  X(rmdir, paths_remove(CALL(unlinkat, AT_FDCWD, a, AT_REMOVEDIR)))                                                    \
  X(rename, paths_rename_or_link(CALL(renameat2, AT_FDCWD, a, AT_FDCWD, b)))                                           \
  X(renameat, paths_rename_or_link(CALL(renameat2, a, b, c, d)))                                                       \
  X(renameat2, paths_rename_or_link(CALL(renameat2, a, b, c, d, (unsigned)e)))                                         \
  X(link, paths_rename_or_link(CALL(linkat, AT_FDCWD, a, AT_FDCWD, b)))                                                \
  X(linkat, paths_rename_or_link(CALL(linkat, a, b, c, d, e)))                                                         \
  X(symlink, paths_make_symbolic_link(CALL(symlinkat, a, AT_FDCWD, b)))                                                \
  X(symlinkat, paths_make_symbolic_link(CALL(symlinkat, a, b, c)))

/* These return their error, and leave errno alone. */
#define EACH_WRAPPER_WITHOUT_ERRNO(X)                                                                                  \
  X(posix_fallocate, allocate(a, b, c))                                                                                \
  X(posix_fallocate64, allocate(a, b, c))                                                                              \
  X(posix_fadvise, ON(control_pass, CALL(fadvise64, a, b, c, d)))
/* clang-format on */

#define REPLACEMENT(name)                                                                                              \
  static long replace_##name(UNUSED long a, UNUSED long b, UNUSED long c, UNUSED long d, UNUSED long e, UNUSED long f)

#define DEFINE(name, expression)                                                                                       \
  REPLACEMENT(name)                                                                                                    \
  {                                                                                                                    \
    int error = errno;                                                                                                 \
    return with_errno(expression, error);                                                                              \
  }

#define DEFINE_WITHOUT_ERRNO(name, expression)                                                                         \
  REPLACEMENT(name)                                                                                                    \
  {                                                                                                                    \
    int error = errno;                                                                                                 \
    long result = expression;                                                                                          \
    errno = error;                                                                                                     \
    return -result;                                                                                                    \
  }

EACH_WRAPPER(DEFINE)
EACH_WRAPPER_WITHOUT_ERRNO(DEFINE_WITHOUT_ERRNO)

#define LIST(name, expression) {#name, (const void*)replace_##name},

static const struct {
  const char* name;
  const void* replacement;
} wrappers[] = {EACH_WRAPPER(LIST) EACH_WRAPPER_WITHOUT_ERRNO(LIST)};

/* Diverts all or none. A function that this libc lacks has no callers. */
static const char* divert_wrappers(void)
{
  void* libc = REAL(dlopen)(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  void* functions[COUNT_OF(wrappers)];
  const char* obstacle = NULL;
  for (size_t i = 0; i < COUNT_OF(wrappers) && !obstacle; i++)
    if ((functions[i] = dlsym(libc, wrappers[i].name)))
      obstacle = code_patch_obstacle(functions[i]);
  dlerror();
  for (size_t i = 0; i < COUNT_OF(wrappers) && !obstacle; i++)
    if (functions[i])
      obstacle = code_patch_divert(functions[i], wrappers[i].replacement);
  return obstacle;
}

static void job_began(Job* job)
{
  if (job->first_id > 0 || run_is_adopted() || storage_is_imagined() || !posix_is_timed())
    return;
  const char* obstacle = divert_wrappers();
  if (obstacle)
    log_warning("only the files of MPI-IO are timed, and others count as computation, since libc cannot be changed: %s",
                obstacle);
  else
    open_files_owner_of = descriptor_owner;
}

static void rank_ended(UNUSED Rank* rank, UNUSED int status)
{
  descriptors_unlock_all();
}

RUN_OBSERVER(posix, .job_began = job_began, .rank_ended = rank_ended);

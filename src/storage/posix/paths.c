/* The real call is made first, since its outcome decides its cost: of many ranks that ask to create a file, one does.
 */
#include "storage/posix/paths.h"

#include "runtime/libc/open_files.h"
#include "runtime/loader/objects.h"
#include "runtime/state.h"
#include "storage/posix/charge.h"
#include "storage/posix/control.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct PathCall PathCall;

/* How a system call takes its paths, and what it does. */
typedef struct PathCallType {
  int path_count;
  int places[2];    /* of the paths among the arguments */
  bool has_folders; /* each path follows the descriptor of one */
  bool creates;     /* its last path */
  FileOperationKind kind;
  long (*handle)(PathCall* call);
} PathCallType;

struct PathCall {
  FileCall real; /* with the real paths */
  const PathCallType* type;
  Name names[2];
  Opener opener;
  bool is_ahead; /* see call_may_run_ahead */
};

static int folder_of(const PathCall* call, int index)
{
  return call->type->has_folders ? (int)call->real.arguments[call->type->places[index] - 1] : AT_FDCWD;
}

static const char* path_of(const PathCall* call, int index)
{
  return call_pointer(&call->real, call->type->places[index]);
}

static bool examine(const PathCall* call, int index, int flags, struct stat* status)
{
  return fstatat(folder_of(call, index), path_of(call, index), status, flags) == 0;
}

/* Allocated. NULL for the working directory, and for a descriptor that the kernel will refuse. */
static char* real_folder(int descriptor, const char* path)
{
  if (descriptor == AT_FDCWD || path[0] == '/')
    return NULL;
  char* link = text_format("/proc/self/fd/%d", descriptor);
  char* folder = memory_zeroed(PATH_MAX, 1);
  bool is_known = readlink(link, folder, PATH_MAX - 1) > 0 && folder[0] == '/';
  free(link);
  if (is_known)
    return folder;
  free(folder);
  return NULL;
}

static void resolve(PathCall* call, const FileCall* given)
{
  const PathCallType* type = call->type;
  call->real = *given;
  for (int i = 0; i < type->path_count; i++) {
    char* folder = real_folder(folder_of(call, i), path_of(call, i));
    unsigned use = type->creates && i == type->path_count - 1 ? NAME_CREATES : 0;
    name_clear(&call->names[i]);
    call->names[i] = name_resolve(rank_current->host, folder, path_of(call, i), use);
    free(folder);
  }
  if (type->path_count == 2)
    name_put_beside(&call->names[1], &call->names[0]);
  for (int i = 0; i < type->path_count; i++)
    if (call->names[i].is_moved)
      call->real.arguments[type->places[i]] = (long)call->names[i].real;
}

static bool is_free(const PathCall* call)
{
  return call->names[call->type->path_count - 1].is_free;
}

static void charge_operation(const PathCall* call, StorageFile* file, FileOperation operation)
{
  (call->is_ahead ? posix_owe : call_charge)(file, operation);
}

static long charge(const PathCall* call, long result)
{
  const char* path = call->names[call->type->path_count - 1].shown;
  charge_operation(call, NULL,
                   (FileOperation){call->type->kind, FILE_BY_POSIX, path, .failed = result < 0,
                                   .old_path = call->type->kind == FILE_RENAME ? call->names[0].shown : NULL});
  return result;
}

static bool runs_ahead(const PathCall* call)
{
  bool looks_up = call->type->kind == FILE_STAT && call->real.number != SYS_chdir;
  bool opens = call->type->kind == FILE_OPEN && (call->real.arguments[2] & (O_ACCMODE | O_CREAT | O_TRUNC)) == O_RDONLY;
  struct stat status;
  return (looks_up || opens) && call_may_run_ahead() &&
         (name_is_installed(call->names[0].shown) ||
          (looks_up && examine(call, 0, 0, &status) && S_ISDIR(status.st_mode)));
}

/* Other ranks may make files while this one settles, so its names are then worked out again. */
static long call_by_rank(PathCall* call, const FileCall* given)
{
  CallScope scope;
  call_enter(&scope);
  resolve(call, given);
  call->is_ahead = !is_free(call) && runs_ahead(call);
  if (!is_free(call) && !call->is_ahead) {
    double before = sim_now;
    call_settle();
    if (sim_now != before)
      resolve(call, given);
  }
  long result = is_free(call) ? call_kernel(&call->real) : call->type->handle(call);
  name_clear(&call->names[0]);
  name_clear(&call->names[1]);
  call_leave(&scope);
  return result;
}

/* It stays in user code, so the calls that resolving makes come back here. */
static __thread bool is_resolving __attribute__((tls_model("initial-exec")));

static long call_by_thread(PathCall* call, const FileCall* given)
{
  is_resolving = true;
  resolve(call, given);
  is_resolving = false;
  long result = call_kernel(&call->real);
  struct stat status;
  if (given->number == SYS_openat && !is_free(call) && fstat((int)result, &status) == 0 && S_ISREG(status.st_mode))
    call_warn_of_thread(call->names[0].shown);
  name_clear(&call->names[0]);
  name_clear(&call->names[1]);
  return result;
}

static long call_on_paths(const FileCall* given, const PathCallType* type, Opener opener)
{
  PathCall call = {*given, type, .opener = opener};
  bool is_of_machine = true;
  for (int i = 0; i < type->path_count; i++) {
    const char* path = path_of(&call, i);
    if (!path || !*path)
      return type->places[0] == 1 ? call_kernel_on(given, 0) : call_kernel(given);
    is_of_machine &= name_is_of_machine(path);
  }
  Caller caller = is_of_machine || is_resolving ? CALLER_OTHER : call_caller();
  return caller == CALLER_OTHER    ? call_kernel(given)
         : caller == CALLER_THREAD ? call_by_thread(&call, given)
                                   : call_by_rank(&call, given);
}

static long at_folder(const FileCall* call, FileOperationKind kind, bool creates, long (*handle)(PathCall* call))
{
  return call_on_paths(call, &(PathCallType){1, {1}, true, creates, kind, handle}, (Opener){0});
}

static long at_plain_path(const FileCall* call, FileOperationKind kind, long (*handle)(PathCall* call))
{
  return call_on_paths(call, &(PathCallType){1, {0}, false, false, kind, handle}, (Opener){0});
}

static bool is_about_descriptor(const FileCall* call)
{
  const char* path = call_pointer(call, 1);
  return !path || !*path;
}

static long handle_plainly(PathCall* call)
{
  return charge(call, call_kernel(&call->real));
}

static bool is_in(Opener opener, const char* library)
{
  return opener.site && strncmp(objects_name_at(opener.site), library, strlen(library)) == 0;
}

/* A sanitizer reads the program's symbols in the middle of a report, which no other rank may interrupt. */
static bool is_sanitizer(Opener opener)
{
  return is_in(opener, "libasan") || is_in(opener, "libubsan") || is_in(opener, "liblsan") || is_in(opener, "libtsan");
}

/* Ranks share these, and they read their configuration while they hold a lock. */
static bool is_for_cryptography(Opener opener)
{
  return is_in(opener, "libcrypto") || is_in(opener, "libgnutls");
}

/* libc reads time zones, locales and translations while it holds a lock that all ranks share. It opens them by no name
 * that Orrery stands in for. */
static bool is_for_libc(Opener opener, int flags)
{
  return !opener.site && (flags & (O_ACCMODE | O_CLOEXEC | O_DIRECTORY | O_CREAT)) == (O_RDONLY | O_CLOEXEC);
}

static FileInterface interface_of(Opener opener)
{
  if (is_in(opener, "libgfortran"))
    return FILE_BY_FORTRAN;
  if (is_in(opener, "libstdc++") || is_in(opener, "libc++"))
    return FILE_BY_CXX;
  return opener.makes_stream ? FILE_BY_STDIO : FILE_BY_POSIX;
}

static StorageFile* attach(const Name* name, const struct stat* status, int flags, bool is_new)
{
  StorageFile* file = storage_attach(name, status, is_new, false, (Striping){0});
  if (flags & O_TRUNC)
    storage_set_size(file, 0);
  if (status->st_nlink == 0)
    storage_forget(file);
  return file;
}

/* Pipes and devices are left to the kernel. */
static long handle_open(PathCall* call)
{
  const Name* name = &call->names[0];
  int flags = (int)call->real.arguments[2];
  struct stat status;
  bool is_new = (flags & O_TMPFILE) == O_TMPFILE || (flags & O_CREAT && !examine(call, 0, 0, &status));
  int result = real_file_open(folder_of(call, 0), path_of(call, 0), flags, (mode_t)call->real.arguments[3]);
  if (result < 0)
    return charge(call, result);
  if (flags & O_PATH || result < STANDARD_DESCRIPTORS || fstat(result, &status) != 0 ||
      (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
    return result;
  StorageFile* file = S_ISREG(status.st_mode) ? attach(name, &status, flags, is_new) : NULL;
  Description* description = description_new(file, name->shown, interface_of(call->opener), flags);
  result = descriptor_add_opened(result, description);
  charge_operation(call, file,
                   (FileOperation){is_new ? FILE_CREATE : FILE_OPEN, description->interface, name->shown,
                                   .size = file ? file->claimed : -1, .empties = flags & O_TRUNC});
  description_release(description);
  return result;
}

long paths_open(FileCall* call)
{
  Opener opener = open_files_opener;
  open_files_opener = (Opener){0};
  int flags = (int)call->arguments[2];
  bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
  if (flags & O_PATH && strcmp(call->arguments[1] ? call_pointer(call, 1) : "", ".") == 0) /* Orrery's own, at chdir */
    return call_kernel(call);
  if (call_caller() == CALLER_RANK &&
      (is_sanitizer(opener) || is_for_cryptography(opener) || is_for_libc(opener, flags)))
    return call_kernel(call);
  if (opener.makes_stream && call_caller() == CALLER_RANK)
    open_files_note_opening();
  return call_on_paths(call, &(PathCallType){1, {1}, true, creates, FILE_OPEN, handle_open}, opener);
}

static long handle_examine(PathCall* call)
{
  long result = call_kernel(&call->real);
  if (result == 0)
    control_correct_size(&call->real, NULL);
  return charge(call, result);
}

long paths_examine(FileCall* call)
{
  return is_about_descriptor(call) ? call_on_descriptor(call, control_examine)
                                   : at_folder(call, FILE_STAT, false, handle_examine);
}

long paths_look_up(FileCall* call)
{
  return at_folder(call, FILE_STAT, false, handle_plainly);
}

static long handle_attributes(PathCall* call)
{
  struct stat status;
  if (call->real.number == SYS_fchmodat && (~call->real.arguments[2] & (S_IRUSR | S_IWUSR)) &&
      examine(call, 0, 0, &status))
    storage_prepare_removal(&status); /* its path may no longer open it */
  return handle_plainly(call);
}

long paths_set_attributes(FileCall* call)
{
  return is_about_descriptor(call) ? call_on_descriptor(call, control_set_attributes)
                                   : at_folder(call, FILE_SETATTR, false, handle_attributes);
}

long paths_make(FileCall* call)
{
  return at_folder(call, call->number == SYS_mkdirat ? FILE_MKDIR : FILE_CREATE, true, handle_plainly);
}

static long handle_remove(PathCall* call)
{
  struct stat status;
  StorageFile* file = examine(call, 0, AT_SYMLINK_NOFOLLOW, &status) ? storage_prepare_removal(&status) : NULL;
  long result = call_kernel(&call->real);
  if (result == 0)
    storage_forget(file);
  return charge(call, result);
}

long paths_remove(FileCall* call)
{
  return at_folder(call, call->arguments[2] & AT_REMOVEDIR ? FILE_RMDIR : FILE_UNLINK, false, handle_remove);
}

static long handle_rename(PathCall* call)
{
  struct stat moved, other;
  bool exchanges = call->real.arguments[4] & RENAME_EXCHANGE;
  bool exists = examine(call, 0, AT_SYMLINK_NOFOLLOW, &moved);
  bool replaces = exists && examine(call, 1, AT_SYMLINK_NOFOLLOW, &other) && other.st_ino != moved.st_ino;
  StorageFile* replaced = replaces ? storage_prepare_removal(&other) : NULL;
  long result = call_kernel(&call->real);
  if (result == 0 && exists) {
    storage_renamed(&moved, &call->names[0], &call->names[1]);
    storage_forget(exchanges ? NULL : replaced);
  }
  return charge(call, result);
}

long paths_rename_or_link(FileCall* call)
{
  static const PathCallType renaming = {2, {1, 3}, true, true, FILE_RENAME, handle_rename};
  static const PathCallType linking = {2, {1, 3}, true, true, FILE_LINK, handle_plainly};
  return call_on_paths(call, call->number == SYS_linkat ? &linking : &renaming, (Opener){0});
}

long paths_make_symbolic_link(FileCall* call)
{
  static const PathCallType type = {1, {2}, true, true, FILE_LINK, handle_plainly};
  return call_on_paths(call, &type, (Opener){0});
}

static long handle_truncate(PathCall* call)
{
  int64_t size = call->real.arguments[1];
  struct stat status;
  if (size < 0 || !examine(call, 0, 0, &status) || !S_ISREG(status.st_mode))
    return handle_plainly(call);
  StorageFile* file = storage_attach(&call->names[0], &status, false, false, (Striping){0});
  long result = storage_room(file, size) < size ? -ENOSPC : file->keeps_only_size ? 0 : call_kernel(&call->real);
  if (result == 0)
    storage_set_size(file, size);
  storage_close(file);
  call_charge(NULL,
              (FileOperation){FILE_TRUNCATE, FILE_BY_POSIX, call->names[0].shown, .size = size, .failed = result < 0});
  return result;
}

long paths_truncate(FileCall* call)
{
  return at_plain_path(call, FILE_TRUNCATE, handle_truncate);
}

/* The rank's new directory is noted only when the call has returned, so no other rank may run after the real one. */
static long handle_change_directory(PathCall* call)
{
  charge(call, examine(call, 0, 0, &(struct stat){0}) ? 0 : -1);
  return call_kernel(&call->real);
}

long paths_change_directory(FileCall* call)
{
  return at_plain_path(call, FILE_STAT, handle_change_directory);
}

long paths_look_up_plain(FileCall* call)
{
  return at_plain_path(call, FILE_STAT, handle_plainly);
}

long paths_set_attributes_plain(FileCall* call)
{
  return at_plain_path(call, FILE_SETATTR, handle_plainly);
}

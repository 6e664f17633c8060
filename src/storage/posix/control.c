#include "storage/posix/control.h"

#include "instr/events.h"
#include "runtime/libc/process_ids.h"
#include "runtime/state.h"
#include "storage/range_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

long control_pass(FileCall* call, UNUSED Description* description)
{
  return call_kernel_on(call, 0);
}

void control_correct_size(const FileCall* call, const StorageFile* file)
{
  enum { BLOCK = 512 };
  if (storage_keeps_contents())
    return;
  struct statx* extended = call->number == SYS_statx ? call_pointer(call, 4) : NULL;
  struct stat* status = call_pointer(call, call->number == SYS_fstat ? 1 : 2);
  if (!file)
    file = extended ? storage_find(makedev(extended->stx_dev_major, extended->stx_dev_minor), extended->stx_ino)
                    : storage_find(status->st_dev, status->st_ino);
  if (!file || !file->keeps_only_size)
    return;
  int64_t blocks = file->claimed / BLOCK + (file->claimed % BLOCK > 0);
  if (extended) {
    extended->stx_size = file->claimed;
    extended->stx_blocks = blocks;
  } else {
    status->st_size = file->claimed;
    status->st_blocks = blocks;
  }
}

/* A client has the attributes of what it has open, and stdio and Fortran ask for them after every open. */
long control_examine(FileCall* call, Description* description)
{
  call_settle_to_read(description);
  long result = call_kernel_on(call, 0);
  if (result == 0)
    control_correct_size(call, description->file);
  return result;
}

long control_set_attributes(FileCall* call, Description* description)
{
  call_settle();
  if (description->file && call->number == SYS_fchmod && (~call->arguments[1] & (S_IRUSR | S_IWUSR)))
    real_files_keep(&description->file->real_files);
  long result = call_kernel_on(call, 0);
  call_charge_on(description, FILE_SETATTR);
  return result;
}

long control_list(FileCall* call, Description* description)
{
  call_settle_to_read(description);
  long result = call_kernel_on(call, 0);
  if (result > 0)
    call_charge_read(description, (FileOperation){.kind = FILE_READDIR});
  return result;
}

static long close_timed(FileCall* call, Description* description)
{
  int number = (int)call->arguments[0];
  call_settle_to_read(description);
  if (description->file)
    call_charge_read(description, (FileOperation){.kind = FILE_CLOSE});
  int result = descriptor_remove(number);
  return descriptor_is_virtual(number) ? result : call_kernel(call);
}

long control_close(FileCall* call)
{
  int number = (int)call->arguments[0];
  if (!descriptor_owner(number))
    return call_kernel(call);
  if (descriptor_description(number) && call_caller() == CALLER_RANK)
    return call_on_descriptor(call, close_timed);
  if (!run_owns_this_process()) /* the child of a vfork must leave the run's memory alone */
    return descriptor_is_virtual(number) ? 0 : call_kernel(call);
  return descriptor_close_quietly(number);
}

long control_close_range(FileCall* call)
{
  unsigned last = MIN((unsigned)call->arguments[1], (unsigned)getdtablesize());
  if (call->arguments[2] == 0 && call_caller() != CALLER_OTHER)
    for (unsigned number = call->arguments[0]; number <= last; number++)
      if (descriptor_owner((int)number))
        control_close(&(FileCall){SYS_close, .arguments = {number}});
  return call_kernel(call);
}

/* A duplicate shares its position with the original, which the kernel can only see to while both are real. */
static long duplicate(const FileCall* call)
{
  FileCall real = *call;
  real.arguments[0] = descriptor_real((int)call->arguments[0], run_owns_this_process());
  return real.arguments[0] < 0 && descriptor_is_virtual((int)call->arguments[0]) ? real.arguments[0]
                                                                                 : call_kernel(&real);
}

static long duplicate_to_virtual(const FileCall* call)
{
  int number = (int)call->arguments[1];
  long real = duplicate(&(FileCall){SYS_fcntl, .arguments = {call->arguments[0], F_DUPFD_CLOEXEC}});
  if (real < 0)
    return real;
  descriptor_add_duplicate(number, (int)real, descriptor_description((int)call->arguments[0]));
  return number;
}

/* The standard streams are never timed, wherever they lead. */
static long duplicate_to(FileCall* call)
{
  int number = (int)call->arguments[1];
  if (descriptor_is_virtual(number))
    return number == (int)call->arguments[0] ? -EINVAL : duplicate_to_virtual(call);
  long result = duplicate(call);
  Description* description = descriptor_description((int)call->arguments[0]);
  if (result >= STANDARD_DESCRIPTORS && description)
    descriptor_add_duplicate(number, number, description);
  else if (result >= 0)
    descriptor_remove(number);
  return result;
}

long control_duplicate_to(FileCall* call)
{
  int number = (int)call->arguments[1];
  bool is_known = descriptor_owner((int)call->arguments[0]) || descriptor_owner(number);
  if (!is_known || number < STANDARD_DESCRIPTORS || call_caller() != CALLER_RANK) {
    if (descriptor_owner(number) && !descriptor_is_virtual(number) && run_owns_this_process())
      descriptor_close_quietly(number);
    return duplicate(call);
  }
  CallScope scope;
  call_enter(&scope);
  call_settle();
  long result = duplicate_to(call);
  call_leave(&scope);
  return result;
}

static void await_lock(const Description* description, const RangeLock* lock)
{
  FileOperation operation = {FILE_LOCK_WAIT, description->interface, description->path, .began = sim_now};
  instr_state_begin(rank_current, &file_operation_types[FILE_LOCK_WAIT], -1, NULL);
  range_lock_await(description->file, lock);
  instr_state_end(rank_current);
  instr_file_operation(lock->rank, &operation);
}

static long set_lock(const Description* description, const RangeLock* lock, bool waits)
{
  call_settle();
  call_charge_on(description, FILE_LOCK);
  if (!range_lock_conflicts(description->file, lock, &(RangeLock){0}))
    range_lock_set(description->file, lock);
  else if (!waits)
    return -EAGAIN;
  else if (lock->owner == lock->rank && range_lock_would_deadlock(description->file, lock))
    return -EDEADLK;
  else
    await_lock(description, lock);
  return 0;
}

/* As on Linux, a lock that has to wait to be converted is first given up. */
long control_flock(FileCall* call, Description* description)
{
  int operation = (int)call->arguments[1] & ~LOCK_NB;
  if (!description->file || (operation != LOCK_SH && operation != LOCK_EX && operation != LOCK_UN))
    return call_kernel_on(call, 0);
  RangeLockMode mode = operation == LOCK_SH ? RANGE_SHARED : operation == LOCK_EX ? RANGE_EXCLUSIVE : RANGE_UNLOCKED;
  RangeLock lock = {description, rank_current, mode, RANGE_END, INT64_MAX};
  call_settle();
  if (range_lock_conflicts(description->file, &lock, &(RangeLock){0}))
    range_lock_set(description->file, &(RangeLock){description, rank_current, RANGE_UNLOCKED, RANGE_END, INT64_MAX});
  return set_lock(description, &lock, !(call->arguments[1] & LOCK_NB));
}

static int read_range(const Description* description, const struct flock* given, RangeLock* lock)
{
  if (given->l_whence < SEEK_SET || given->l_whence > SEEK_END ||
      (given->l_type != F_RDLCK && given->l_type != F_WRLCK && given->l_type != F_UNLCK))
    return -EINVAL;
  int64_t origin = given->l_whence == SEEK_CUR   ? description->position
                   : given->l_whence == SEEK_END ? description->file->claimed
                                                 : 0;
  int64_t start, other;
  if (__builtin_add_overflow(origin, given->l_start, &start) || __builtin_add_overflow(start, given->l_len, &other))
    return -EOVERFLOW;
  lock->mode = given->l_type == F_RDLCK ? RANGE_SHARED : given->l_type == F_WRLCK ? RANGE_EXCLUSIVE : RANGE_UNLOCKED;
  lock->start = MIN(MIN(start, other), RANGE_END - 1);
  lock->end = given->l_len == 0 ? RANGE_END : MIN(MAX(start, other), RANGE_END);
  return lock->start < 0 ? -EINVAL : 0;
}

static long test_lock(const Description* description, const RangeLock* lock, struct flock* answer)
{
  call_settle();
  call_charge_on(description, FILE_LOCK);
  RangeLock held;
  if (!range_lock_conflicts(description->file, lock, &held)) {
    answer->l_type = F_UNLCK;
    return 0;
  }
  *answer = (struct flock){.l_type = held.mode == RANGE_SHARED ? F_RDLCK : F_WRLCK,
                           .l_whence = SEEK_SET,
                           .l_start = held.start,
                           .l_len = held.end >= RANGE_END ? 0 : held.end - held.start,
                           .l_pid = held.owner == held.rank ? process_id_of(held.rank) : -1};
  return 0;
}

static long lock_range(FileCall* call, Description* description)
{
  int command = (int)call->arguments[1];
  struct flock* given = call_pointer(call, 2);
  if (!description->file || !given)
    return call_kernel_on(call, 0);
  bool is_of_description = command == F_OFD_GETLK || command == F_OFD_SETLK || command == F_OFD_SETLKW;
  RangeLock lock = {is_of_description ? (void*)description : rank_current, .rank = rank_current};
  int error = is_of_description && given->l_pid != 0 ? -EINVAL : read_range(description, given, &lock);
  if (error)
    return error;
  if (command == F_GETLK || command == F_OFD_GETLK)
    return test_lock(description, &lock, given);
  if (lock.mode != RANGE_UNLOCKED &&
      (description->flags & O_ACCMODE) == (lock.mode == RANGE_SHARED ? O_WRONLY : O_RDONLY))
    return -EBADF;
  return set_lock(description, &lock, command == F_SETLKW || command == F_OFD_SETLKW);
}

static long duplicate_timed(FileCall* call, Description* description)
{
  long result = duplicate(call);
  if (result >= STANDARD_DESCRIPTORS)
    descriptor_add_duplicate((int)result, (int)result, description);
  return result;
}

static long set_flags(FileCall* call, Description* description)
{
  enum { FOLLOWED = O_APPEND | O_DIRECT };
  long result = call_kernel_on(call, 0);
  if (result == 0)
    description->flags = (description->flags & ~FOLLOWED) | ((int)call->arguments[2] & FOLLOWED);
  return result;
}

long control_fcntl(FileCall* call)
{
  switch ((int)call->arguments[1]) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
      return call_on_descriptor(call, duplicate_timed);
    case F_SETFL:
      return call_on_descriptor(call, set_flags);
    case F_SETLKW:
    case F_OFD_SETLKW:
      call->is_cancellation_point = true;
      return call_on_descriptor(call, lock_range);
    case F_GETLK:
    case F_SETLK:
    case F_OFD_GETLK:
    case F_OFD_SETLK:
      return call_on_descriptor(call, lock_range);
    default:
      return call_kernel_on(call, 0);
  }
}

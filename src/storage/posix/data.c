/* A write first takes its simulated time and then moves its bytes, so a stream that is flushed at the end of a failed
 * run is not written twice. A read goes the other way round, since its result decides its cost. */
#include "storage/posix/data.h"

#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* Linux moves no more in one call. */
enum { MOST_BYTES = 0x7ffff000 };

typedef struct DataAccess {
  Direction direction;
  bool is_vectored;
  bool moves_position;
  struct iovec only;
  const struct iovec* pieces;
  int count;
  int64_t offset;
  int64_t size;
  int flags; /* of the description, and those that the call adds */
} DataAccess;

/* False if the kernel will refuse the call. */
static bool read_arguments(const FileCall* call, const Description* description, DataAccess* access)
{
  long number = call->number;
  bool has_flags = number == SYS_preadv2 || number == SYS_pwritev2;
  bool writes = number == SYS_write || number == SYS_pwrite64 || number == SYS_writev || number == SYS_pwritev2;
  *access = (DataAccess){.direction = writes ? WRITING : READING,
                         .is_vectored = has_flags || number == SYS_readv || number == SYS_writev,
                         .moves_position =
                             has_flags ? call->arguments[3] == -1 : number != SYS_pread64 && number != SYS_pwrite64,
                         .only = {call_pointer(call, 1), call->arguments[2]},
                         .flags = description->flags};
  access->pieces = access->is_vectored ? call_pointer(call, 1) : &access->only;
  access->count = access->is_vectored ? (int)call->arguments[2] : 1;
  access->offset = access->moves_position ? description->position : call->arguments[3];
  int added = has_flags ? (int)call->arguments[5] : 0;
  access->flags |= (added & RWF_APPEND ? O_APPEND : 0) | (added & (RWF_SYNC | RWF_DSYNC) ? O_DSYNC : 0);
  if (!description->file || (access->flags & O_ACCMODE) == (writes ? O_RDONLY : O_WRONLY) || access->offset < 0 ||
      access->count < 0 || access->count > IOV_MAX || !access->pieces)
    return false;
  for (int i = 0; i < access->count; i++) {
    if (access->pieces[i].iov_len > SSIZE_MAX)
      return false;
    access->size += (int64_t)MIN(access->pieces[i].iov_len, (size_t)(MOST_BYTES - access->size));
  }
  return access->size <= INT64_MAX - access->offset;
}

static long read_zeros(const StorageFile* file, const DataAccess* access)
{
  int64_t size = MIN(access->size, MAX(file->claimed - access->offset, 0)), left = size;
  for (const struct iovec* piece = access->pieces; left > 0; piece++) {
    size_t part = MIN(piece->iov_len, (size_t)left);
    if (part > 0)
      memset(piece->iov_base, 0, part);
    left -= (int64_t)part;
  }
  return size;
}

static long read_file(FileCall* call, Description* description, const DataAccess* access)
{
  StorageFile* file = description->file;
  long result = file->keeps_only_size ? read_zeros(file, access) : call_kernel_on(call, 0);
  if (result < 0)
    return result;
  if (result > 0 && access->offset + result > file->claimed) /* another process has written there */
    storage_set_size(file, access->offset + result);
  if (access->moves_position)
    description->position = access->offset + result;
  call_charge_read(description, (FileOperation){FILE_READ, .offset = access->offset, .size = result,
                                                .is_direct = access->flags & O_DIRECT});
  return result;
}

/* What fits is written, as on a real disk. Of several pieces, that is the first at most. */
static bool cut_to_room(FileCall* call, StorageFile* file, DataAccess* access)
{
  access->size = storage_room(file, access->offset + access->size) - access->offset;
  if (access->size <= 0)
    return false;
  while (access->pieces->iov_len == 0)
    access->pieces++;
  access->size = (int64_t)MIN((size_t)access->size, access->pieces->iov_len);
  access->only = (struct iovec){access->pieces->iov_base, access->size};
  call->arguments[1] = access->is_vectored ? (long)&access->only : call->arguments[1];
  call->arguments[2] = access->is_vectored ? 1 : access->size;
  return storage_claim(file, access->offset + access->size) == 0;
}

static void take_real_size(const FileCall* call, StorageFile* file)
{
  struct stat status;
  if (call_kernel_on(&(FileCall){SYS_fstat, .arguments = {call->arguments[0], (long)&status}}, 0) == 0)
    storage_set_size(file, status.st_size);
}

static long write_file(FileCall* call, Description* description, DataAccess* access)
{
  StorageFile* file = description->file;
  if (access->flags & O_APPEND)
    access->offset = file->claimed;
  if (access->size > INT64_MAX - access->offset)
    return -EFBIG;
  if (access->size > 0 && storage_claim(file, access->offset + access->size) != 0 && !cut_to_room(call, file, access))
    return -ENOSPC;
  if (access->moves_position)
    description->position = access->offset + access->size;
  call_charge(file, (FileOperation){FILE_WRITE, description->interface, description->path, access->offset, access->size,
                                    .is_direct = access->flags & (O_DIRECT | O_DSYNC)});
  long result = file->keeps_only_size ? access->size : call_kernel_on(call, 0);
  if (result < access->size) {
    take_real_size(call, file);
    if (access->moves_position)
      description->position = access->offset + MAX(result, 0);
  }
  return result;
}

long data_access(FileCall* call, Description* description)
{
  call_settle_to_read(description); /* a write to a file that is open for reading only fails */
  DataAccess access;
  if (!read_arguments(call, description, &access))
    return call_kernel_on(call, 0);
  return access.direction == WRITING ? write_file(call, description, &access) : read_file(call, description, &access);
}

static long seek_by_size(const Description* description, int64_t offset, int whence)
{
  int64_t size = description->file->claimed;
  if (whence == SEEK_DATA || whence == SEEK_HOLE)
    return offset < 0 || offset >= size ? -ENXIO : whence == SEEK_DATA ? offset : size;
  int64_t origin = whence == SEEK_CUR ? description->position : whence == SEEK_END ? size : 0;
  bool is_valid = whence >= SEEK_SET && whence <= SEEK_END && !__builtin_add_overflow(origin, offset, &offset);
  return is_valid && offset >= 0 ? offset : -EINVAL;
}

long data_seek(FileCall* call, Description* description)
{
  int whence = (int)call->arguments[2];
  if (whence != SEEK_SET && whence != SEEK_CUR)
    call_settle_to_read(description);
  long result = description->file && description->file->keeps_only_size
                    ? seek_by_size(description, call->arguments[1], whence)
                    : call_kernel_on(call, 0);
  if (result >= 0)
    description->position = result;
  return result;
}

long data_sync(FileCall* call, Description* description)
{
  call_settle();
  if (call->number == SYS_syncfs)
    call_charge(NULL, (FileOperation){.kind = FILE_SYNC});
  else if (description->file)
    call_charge_on(description, FILE_SYNC);
  return description->file && description->file->keeps_only_size ? 0 : call_kernel_on(call, 0);
}

long data_sync_all(FileCall* call)
{
  if (call_caller() != CALLER_RANK)
    return call_kernel(call);
  CallScope scope;
  call_enter(&scope);
  call_settle();
  call_charge(NULL, (FileOperation){.kind = FILE_SYNC});
  long result = call_kernel(call);
  call_leave(&scope);
  return result;
}

static bool may_resize(const Description* description)
{
  return description->file && (description->flags & O_ACCMODE) != O_RDONLY;
}

static long resize(FileCall* call, Description* description, int64_t size)
{
  StorageFile* file = description->file;
  long result = storage_room(file, size) < size ? -ENOSPC : file->keeps_only_size ? 0 : call_kernel_on(call, 0);
  if (result == 0)
    storage_set_size(file, size);
  call_charge(file, (FileOperation){FILE_TRUNCATE, description->interface, description->path, .size = size,
                                    .failed = result < 0});
  return result;
}

long data_truncate(FileCall* call, Description* description)
{
  call_settle();
  int64_t size = call->arguments[1];
  return may_resize(description) && size >= 0 ? resize(call, description, size) : call_kernel_on(call, 0);
}

/* Only its plain form changes the size in a way that is followed here. */
long data_allocate(FileCall* call, Description* description)
{
  call_settle();
  int64_t offset = call->arguments[2], size = call->arguments[3];
  if (!may_resize(description) || offset < 0 || size <= 0 || size > INT64_MAX - offset)
    return call_kernel_on(call, 0);
  StorageFile* file = description->file;
  if ((int)call->arguments[1] == 0)
    return resize(call, description, MAX(offset + size, file->claimed));
  long result = file->keeps_only_size ? 0 : call_kernel_on(call, 0);
  if (!file->keeps_only_size)
    take_real_size(call, file);
  call_charge_on(description, FILE_SETATTR);
  return result;
}

long data_map(FileCall* call)
{
  enum { FLAGS = 3, DESCRIPTOR = 4 };
  static bool has_warned;
  int number = (int)call->arguments[DESCRIPTOR];
  if (call->arguments[FLAGS] & MAP_ANONYMOUS)
    return call_kernel(call);
  const Description* description = descriptor_description(number);
  if (description && description->file && call_caller() != CALLER_OTHER) {
    if (!has_warned)
      log_warning("rank %d maps %s; what is read or written through a mapping is not timed, and counts as computation",
                  rank_current->id, description->path);
    has_warned = true;
    if (description->file->keeps_only_size) /* its pages have to exist */
      return -ENODEV;
  }
  return call_kernel_on(call, DESCRIPTOR);
}

static long access_at(Direction direction, int number, const int64_t* offset, void* bytes, size_t size)
{
  static const long numbers[2][2] = {[READING] = {SYS_read, SYS_pread64}, [WRITING] = {SYS_write, SYS_pwrite64}};
  FileCall call = {numbers[direction][offset != NULL],
                   .arguments = {number, (long)bytes, (long)size, offset ? *offset : 0}};
  return call_on_descriptor(&call, data_access);
}

/* The copy becomes reads and writes, each of which is timed if its file is. */
long data_copy(FileCall* call)
{
  enum { PIECE = 4 << 20 };
  bool sends = call->number == SYS_sendfile;
  int from = (int)call->arguments[sends ? 1 : 0], to = (int)call->arguments[sends ? 0 : 2];
  if (!descriptor_description(from) && !descriptor_description(to))
    return call_kernel(call);
  int64_t* offsets[2] = {call_pointer(call, sends ? 2 : 1), sends ? NULL : call_pointer(call, 3)};
  size_t size = call->arguments[sends ? 3 : 4], done = 0;
  char* bytes = memory_allocate(MIN(size, PIECE) + 1);
  long count = 0, written = 0;
  while (done < size && written == count &&
         (written = count = access_at(READING, from, offsets[READING], bytes, MIN(size - done, PIECE))) > 0) {
    written = access_at(WRITING, to, offsets[WRITING], bytes, count);
    long moved = MAX(written, 0);
    done += moved;
    for (Direction direction = READING; direction <= WRITING; direction++)
      if (offsets[direction])
        *offsets[direction] += moved;
    if (moved < count && !offsets[READING])
      call_on_descriptor(&(FileCall){SYS_lseek, .arguments = {from, moved - count, SEEK_CUR}}, data_seek);
  }
  free(bytes);
  return done > 0 ? (long)done : written;
}

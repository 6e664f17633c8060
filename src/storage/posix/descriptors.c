#include "storage/posix/descriptors.h"

#include "runtime/libc/real.h"
#include "storage/range_lock.h"

#include <fcntl.h>
#include <sys/syscall.h>

/* Linux has no descriptor as high as the first virtual number. Real ones beyond the table count as scarce. */
enum { FIRST_VIRTUAL = 1 << 30, REAL_SLOTS = 1 << 20, VIRTUAL_SLOTS = 1 << 22 };

typedef struct Descriptor {
  Link of_rank;
  int number; /* -1 if it was closed quietly */
  Description* description;
  RealFile* real; /* of a virtual number */
  Rank* owner;
} Descriptor;

/* It never moves, since other threads read it, and is paid for only where it is touched. */
static Descriptor** slots;
static int virtual_count;
static VECTOR(int) free_numbers;
static Map by_rank; /* Lists of descriptors */

Description* description_new(StorageFile* file, const char* path, FileInterface interface, int flags)
{
  Description* description = NEW(Description);
  *description = (Description){1,
                               file,
                               text_copy(path),
                               interface,
                               flags,
                               (flags & O_ACCMODE) == O_RDONLY && name_is_installed(path),
                               .position = 0};
  return description;
}

Description* description_retain(Description* description)
{
  if (description)
    description->references++;
  return description;
}

void description_release(Description* description)
{
  if (!description || --description->references > 0)
    return;
  if (description->file) {
    range_lock_release_all(description->file, description);
    storage_close(description->file);
  }
  free(description->path);
  free(description);
}

bool descriptor_is_virtual(int number)
{
  return number >= FIRST_VIRTUAL && number - FIRST_VIRTUAL < VIRTUAL_SLOTS;
}

static Descriptor** slot_of(int number)
{
  if (!slots)
    return NULL;
  if (number >= 0 && number < REAL_SLOTS)
    return &slots[number];
  return descriptor_is_virtual(number) ? &slots[REAL_SLOTS + number - FIRST_VIRTUAL] : NULL;
}

static Descriptor* find(int number)
{
  Descriptor** slot = slot_of(number);
  return slot ? *slot : NULL;
}

Description* descriptor_description(int number)
{
  const Descriptor* descriptor = find(number);
  return descriptor ? descriptor->description : NULL;
}

const Rank* descriptor_owner(int number)
{
  const Descriptor* descriptor = find(number);
  return descriptor ? descriptor->owner : NULL;
}

int descriptor_real(int number, bool keeps)
{
  if (!descriptor_is_virtual(number))
    return number;
  const Descriptor* descriptor = find(number);
  return !descriptor ? -EBADF : keeps ? real_file_keep(descriptor->real) : real_file_descriptor(descriptor->real);
}

int descriptor_close_quietly(int number)
{
  Descriptor* descriptor = find(number);
  if (descriptor) {
    *slot_of(number) = NULL;
    descriptor->number = -1;
  }
  if (descriptor && descriptor->real)
    return real_file_close(descriptor->real);
  return real_system_call(SYS_close, (long[6]){number}) < 0 ? -errno : 0;
}

static List* descriptors_of(const Rank* rank)
{
  List* descriptors = map_get(&by_rank, rank->id, 0);
  if (!descriptors)
    map_put(&by_rank, rank->id, 0, descriptors = NEW(List));
  return descriptors;
}

static void unlock(const Descriptor* descriptor)
{
  if (descriptor->description && descriptor->description->file)
    range_lock_release_all(descriptor->description->file, descriptor->owner);
}

static int discard(Descriptor* descriptor)
{
  list_remove(descriptors_of(descriptor->owner), &descriptor->of_rank);
  *slot_of(descriptor->number) = NULL;
  int result = descriptor->real ? real_file_close(descriptor->real) : 0;
  unlock(descriptor);
  description_release(descriptor->description);
  free(descriptor);
  return result;
}

static void add(int number, RealFile* real, Description* description)
{
  if (!slots)
    slots = NEW_ARRAY(Descriptor*, REAL_SLOTS + VIRTUAL_SLOTS);
  Descriptor** slot = slot_of(number);
  if (!slot)
    return;
  description_retain(description);
  if (*slot) /* a duplicate replaces it, or it was closed by a call that went past libc */
    discard(*slot);
  Descriptor* descriptor = NEW(Descriptor);
  *descriptor = (Descriptor){.number = number, .description = description, .real = real, .owner = rank_current};
  list_append(descriptors_of(rank_current), &descriptor->of_rank);
  *slot = descriptor;
}

static int take_virtual_number(void)
{
  while (free_numbers.count > 0) {
    int number = free_numbers.items[--free_numbers.count];
    if (!find(number))
      return number;
  }
  while (virtual_count < VIRTUAL_SLOTS && find(FIRST_VIRTUAL + virtual_count))
    virtual_count++;
  return virtual_count < VIRTUAL_SLOTS ? FIRST_VIRTUAL + virtual_count++ : -1;
}

/* A folder keeps its real descriptor, which libc passes to calls that cannot be diverted. */
int descriptor_add_opened(int real, Description* description)
{
  StorageFile* file = description->file;
  int number = file && real_files_are_scarce(real) ? take_virtual_number() : -1;
  if (number < 0) {
    add(real, NULL, description);
    return real;
  }
  add(number, real_file_adopt(real, &file->real_path, &file->real_files), description);
  return number;
}

void descriptor_add_duplicate(int number, int real, Description* description)
{
  add(number, descriptor_is_virtual(number) ? real_file_adopt(real, NULL, NULL) : NULL, description);
}

int descriptor_remove(int number)
{
  Descriptor* descriptor = find(number);
  if (!descriptor)
    return 0;
  if (descriptor->real)
    VECTOR_PUSH(&free_numbers, number);
  return discard(descriptor);
}

void descriptors_unlock_all(void)
{
  if (!map_get(&by_rank, rank_current->id, 0))
    return;
  LIST_EACH (Descriptor, descriptor, descriptors_of(rank_current), of_rank) {
    unlock(descriptor);
    if (descriptor->description && descriptor->description->file)
      range_lock_release_all(descriptor->description->file, descriptor->description);
  }
}

#include "launcher/first_library.h"

#include "base/memory.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SEGMENTS = 32, MOST_ENTRIES = 64 };

typedef struct Program {
  int file;
  int segment_count;
  ElfW(Phdr) segments[MOST_SEGMENTS];
  ElfW(Dyn) entries[MOST_ENTRIES]; /* the first of its dynamic section; zeros where it has fewer */
} Program;

static bool read_headers(Program* program)
{
  ElfW(Ehdr) header;
  if (pread(program->file, &header, sizeof header, 0) != sizeof header ||
      memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof *program->segments ||
      header.e_phnum > MOST_SEGMENTS ||
      pread(program->file, program->segments, sizeof program->segments, (off_t)header.e_phoff) < 0)
    return false;
  program->segment_count = header.e_phnum;
  for (const ElfW(Phdr)* segment = program->segments; segment < program->segments + header.e_phnum; segment++)
    if (segment->p_type == PT_DYNAMIC)
      return pread(program->file, program->entries, MIN(segment->p_filesz, sizeof program->entries),
                   (off_t)segment->p_offset) > 0;
  return false;
}

static const ElfW(Dyn) * first_entry(const Program* program, int tag)
{
  for (const ElfW(Dyn)* entry = program->entries; entry < program->entries + MOST_ENTRIES && entry->d_tag; entry++)
    if (entry->d_tag == tag)
      return entry;
  return NULL;
}

/* `text` is zeros at first. */
static bool read_text(const Program* program, int tag, char text[PATH_MAX])
{
  const ElfW(Dyn)* table = first_entry(program, DT_STRTAB), *entry = first_entry(program, tag);
  for (int i = 0; table && entry && i < program->segment_count; i++) {
    const ElfW(Phdr)* segment = &program->segments[i];
    size_t place = table->d_un.d_ptr + entry->d_un.d_val - segment->p_vaddr;
    if (segment->p_type == PT_LOAD && place < segment->p_filesz)
      return pread(program->file, text, PATH_MAX - 1, (off_t)(segment->p_offset + place)) > 0;
  }
  return false;
}

char* first_library_of(const char* path)
{
  if (getenv("LD_LIBRARY_PATH") || getenv("LD_PRELOAD") || getenv("LD_AUDIT"))
    return NULL;
  Program program = {.file = open(path, O_RDONLY | O_CLOEXEC)};
  char name[PATH_MAX] = "", folders[PATH_MAX] = "";
  bool is_known =
      read_headers(&program) && read_text(&program, DT_NEEDED, name) && read_text(&program, DT_RUNPATH, folders);
  close(program.file);
  return is_known && *folders == '/' && !strchr(name, '/')
             ? text_format("%.*s/%s", (int)strcspn(folders, ":"), folders, name)
             : NULL;
}

#include "storage/path.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/option.h"

#include <string.h>
#include <sys/stat.h>

OPTION(root, .name = "storage/root", .type = OPTION_TEXT, .preset = "orrery-files",
       .help = "The real folder that holds the files under the platform's mounts, other than /.");

/* Follows the next name of *path from the tidy path in `place`, whose root is "". False at the end. */
static bool step(const char** path, char* place)
{
  const char* name = *path + strspn(*path, "/");
  size_t length = strcspn(name, "/");
  *path = name + length;
  char* last_slash = strrchr(place, '/');
  if (length == 2 && strncmp(name, "..", 2) == 0)
    *(last_slash ? last_slash : place) = '\0';
  else if (length > 1 || (length == 1 && name[0] != '.'))
    strncat(place, name - 1, length + 1);
  return length > 0;
}

char* path_tidy(const char* absolute_path)
{
  char* place = memory_zeroed(strlen(absolute_path) + 1, 1);
  while (step(&absolute_path, place))
    continue;
  if (!*place)
    memcpy(place, "/", sizeof "/");
  return place;
}

bool path_enters(const char* path, const char* mount)
{
  bool entered = strcmp(mount, "/") == 0;
  if (entered || path[0] != '/')
    return entered;
  char* place = memory_zeroed(strlen(path) + 1, 1);
  while (!entered && step(&path, place))
    entered = strcmp(place, mount) == 0;
  free(place);
  return entered;
}

char* path_redirect(const char* absolute_path)
{
  if (!*root.text)
    log_fatal("option %s is empty, and must name a folder", root.name);
  char* tidy = path_tidy(absolute_path);
  char* real = text_format("%s%s", root.text, tidy);
  free(tidy);
  return real;
}

void path_make_parents(char* path)
{
  for (char* slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, ACCESSPERMS);
    *slash = '/';
  }
}

#include "launcher/prefix.h"

#include "base/log.h"
#include "base/memory.h"

#include <libgen.h>

char* prefix_path(const char* relative)
{
  char* command = realpath("/proc/self/exe", NULL);
  if (!command)
    log_fatal("cannot find where Orrery is installed: /proc/self/exe: %m");
  char* path = text_format("%s/%s", dirname(dirname(command)), relative);
  free(command);
  return path;
}

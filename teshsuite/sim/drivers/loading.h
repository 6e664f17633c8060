/* Loads a platform for a driver. */
#pragma once

#include "base/log.h"
#include "base/option.h"
#include "sim/platform/platform.h"

#include <string.h>

static bool assign(const char* name, const char* value, OptionSource source)
{
  Option* option = option_find(name);
  char* complaint = option ? option_assign(option, value, source) : NULL;
  if (complaint)
    log_fatal("%s", complaint);
  return option;
}

/* The options of the rooms above are not linked in. */
static bool read_config(const char* name, const char* value)
{
  assign(name, value, OPTION_FROM_PLATFORM);
  return true;
}

/* `options` are words OPTION:VALUE, and end with NULL. */
static void load_platform(const char* path, char** options)
{
  options_reset();
  for (; *options; options++) {
    const char* name = strsep(options, ":");
    if (!*options || (!assign(name, *options, OPTION_FROM_USER) && !sim_configure(name, *options)))
      log_fatal("no option %s", name);
  }
  sim_platform_load(path, 0, read_config);
}

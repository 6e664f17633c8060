/* Inside src/sim: reading a platform file before SimGrid does. SimGrid's own parser wants one exact prologue and aborts
 * on much, so the file is read with libxml2, checked against Orrery's limits, and written out again plainly. */
#pragma once

#include "base/map.h"
#include "base/vector.h"

#include <stdbool.h>

enum {
  PLATFORM_HOST_LIMIT = 1 << 20,
  PLATFORM_LINK_LIMIT = 1 << 23,
  PLATFORM_NESTING_LIMIT = 64,
  PLATFORM_SIZE_LIMIT = 256 << 20
};

typedef struct Property {
  char* zone; /* NULL for an entry of <config> */
  char* name;
  char* value;
  long line;
} Property;

typedef VECTOR(Property) Properties;

typedef struct Description {
  char* xml; /* for SimGrid: each element is on the line where the file has it */
  size_t xml_size;
  VECTOR(Property) config;
  VECTOR(Property) cluster_properties; /* kept from SimGrid, which would copy them to every host */
  Map property_names;                  /* of all zones, hosts and disks, by text_id; the values mean nothing */
  Properties first_uses;               /* of those names; they have no zone and no value */
  VECTOR(char*) storage_servers;
  struct Cluster* cluster; /* NULL unless that is all it has, and Orrery can lay it out */
  bool has_profiles;
  bool needs_simgrid_network; /* it has links that only SimGrid's engine models */
} Description;

/* Bad input ends the run with a message that has the path and the line. */
Description description_read(const char* path);
/* Likewise for a text, which messages call `name`. */
Description description_parse(const char* text, size_t size, const char* name);
void description_free(Description* description);

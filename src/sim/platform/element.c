#include "sim/platform/element.h"

#include <stdlib.h>
#include <string.h>

bool element_is(const xmlNode* node, const char* name)
{
  return strcmp((const char*)node->name, name) == 0;
}

bool element_read_range(const char** list, long* first, long* last)
{
  char* end;
  *first = *last = strtol(*list, &end, 10);
  bool valid = end != *list;
  if (valid && *end == '-') {
    const char* second = end + 1;
    *last = strtol(second, &end, 10);
    valid = end != second;
  }
  end += strspn(end, " ");
  if (!valid || *first < 0 || *last < *first || (*end && *end != ','))
    return false;
  *list = end + (*end == ',');
  return true;
}

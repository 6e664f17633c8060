/* Inside this folder: what the readers of a platform's elements share. */
#pragma once

#include <libxml/tree.h>
#include <stdbool.h>

bool element_is(const xmlNode* node, const char* name);
/* Reads the first range of a list such as "0-3,8", and moves `list` past it. False, with `list` where it was, if that
 * is not a number or a rising range. */
bool element_read_range(const char** list, long* first, long* last);

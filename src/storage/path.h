/* Inside src/storage: paths as text, and the real place of those under a simulated mount. */
#pragma once

#include <stdbool.h>

/* An allocated absolute path without ".", ".." and repeated or final slashes. ".." at the top stays there. */
char* path_tidy(const char* absolute_path);
/* Whether following `path` passes through the tidy path `mount`. Every path enters "/"; a relative one, no other. */
bool path_enters(const char* path, const char* mount);
/* The allocated real path of an absolute one, inside the folder that storage/root names. */
char* path_redirect(const char* absolute_path);
/* Makes the folders that lead to `path`. Any failure will show when the file is opened. */
void path_make_parents(char* path);

/* Where Orrery is: the folder above the running command's own, in a build or in an installation. */
#pragma once

#define LIBRARY_FILE "libmpi_abi.so.1"

/* An allocated absolute path, such as that of "lib". */
char* prefix_path(const char* relative);

/* What marks a process as having Orrery loaded, for those that look with dlsym. */
#include "base/macros.h"

EXPORT const char orrery_version[] = ORRERY_VERSION;

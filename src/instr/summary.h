/* The run in figures: a few lines for people, and a JSON file on request. docs/traces.md describes its format. */
#pragma once

#include "runtime/run.h"

/* False, with nothing done, unless a file was asked for. It is opened now, so that a bad path costs no run. */
bool summary_begin(void);
void summary_write(RunEnding ending);

void summary_print(void);

/* The stacks of ranks: how large they are, and whether ranks share one. */
#pragma once

#include "runtime/rank.h"

/* Call before the tasks of the job's ranks are started. */
void job_reserve_stacks(const Job* job);

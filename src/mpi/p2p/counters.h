/* Figures on a rank's messages, those inside collectives included. */
#pragma once

#include "mpi/core/process.h"

uint64_t counter_messages_sent(const Process* process);
uint64_t counter_bytes_sent(const Process* process);
/* These two walk the rank's queue. */
uint64_t counter_unmatched_receives(const Process* process);
uint64_t counter_unmatched_messages(const Process* process);

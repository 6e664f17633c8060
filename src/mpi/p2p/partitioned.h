/* Partitioned communication. The two requests pair up in the order they are made. Each partition travels by itself,
 * once it is ready and the receiver has started. */
#pragma once

#include "mpi/p2p/message.h"

/* `partition` describes the first of them. */
int partitioned_create(const Buffer* partition, int partitions, int peer, int tag, Comm* comm, bool sends,
                       Request** request);
int partition_ready_range(int low, int high, Request* request);
int partition_ready_list(int length, const int* partitions, Request* request);
/* `request` may be NULL. */
int partition_arrived(Request* request, int partition, bool* arrived);

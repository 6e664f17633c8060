/* The user's sends and receives. Each function makes an inactive request. */
#pragma once

#include "mpi/p2p/probe.h"

int send_create(const Buffer* data, int destination, int tag, Comm* comm, SendMode mode, Request** request);
int receive_create(const Buffer* data, int source, int tag, Comm* comm, Request** request);
int receive_matched_create(const Buffer* data, Message* message, Request** request);
/* If the two buffers are the same one, the outgoing data is set aside first. */
int sendrecv_create(const Buffer* outgoing, int destination, int send_tag, const Buffer* incoming, int source,
                    int receive_tag, Comm* comm, Request** request);

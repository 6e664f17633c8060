/* The data of a message: the copy that a detached sender leaves, and its way into the receive. For matching.c. */
#pragma once

#include "mpi/p2p/matching.h"

/* Takes the data of a posted send whose sender does not wait, and tells the sender. */
void posted_send_detach(PostedSend* send);
/* Moves the copy into the buffer of its receive, if posted_receive_await allows that. */
void posted_send_deliver_early(PostedSend* send, const PostedReceive* receive);
void posted_send_free(PostedSend* send);

/* Ports and published names, which connect ranks of one run that share no communicator. */
#pragma once

#include "mpi/core/comm.h"

/* Names of ports hold MPI_MAX_PORT_NAME characters. */
int port_open(char* name);
int port_close(const char* name);
/* Collective. The name counts only at the root. */
int port_accept(const char* name, int root, Comm* comm, Comm** inter);
int port_connect(const char* name, int root, Comm* comm, Comm** inter);

int service_publish(const char* service, const char* port);
int service_unpublish(const char* service, const char* port);
int service_look_up(const char* service, char* port);

/* Always fails. */
int comm_join(Comm** inter);

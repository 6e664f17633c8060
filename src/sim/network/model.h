/* Inside src/sim: the constants of the network model, which both engines follow. See docs/models/network.md. */
#pragma once

#include <stdbool.h>

typedef struct NetworkModel {
  bool in_simgrid; /* which engine runs transfers */
  bool cross_traffic;
  double weight_s;
  double tcp_window; /* INFINITY if there is no bound */
  double precision;
  double copy_bandwidth; /* of a rank that sends to itself on a host without a loopback */
} NetworkModel;

typedef struct Factors {
  double latency;
  double bandwidth;
} Factors;

extern NetworkModel network_model;

/* Settles the model from the options. `needs_simgrid` rules the flow engine out. */
void model_settle(bool needs_simgrid);
/* Comes after that, and before SimGrid loads the platform. */
void model_pass_to_simgrid(void);
Factors model_factors(double bytes);

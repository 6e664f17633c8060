/* Weighted max-min fairness, kept up to date as demands come and go.
 *
 * A demand's rate is its weight times its level. In the fair allocation each demand is either at its own ceiling or
 * held by a bottleneck: a full channel on which no demand has a higher level. A change is repaired from the lowest
 * level upwards, and spreads only as far as levels really change, not over everything that is connected. */
#pragma once

#include "sim/kernel/agenda.h"

#include <stdint.h>

/* Set `capacity`, and leave the rest zero. */
typedef struct Channel {
  double capacity;
  double load;   /* the sum of its members' rates, each times its share */
  double weight; /* likewise, of their weights */
  struct Member* members;
  uint32_t member_count;
  uint32_t member_room;
  uint32_t held_count;        /* the members whose bottleneck this is */
  uint32_t reservations : 24; /* these two belong to bundle.c */
  bool is_bundled : 1;
  bool disturbed : 1;
  double level; /* of the members that it holds */
  AgendaEntry review;
} Channel;

/* A demand's use of one channel. */
typedef struct Hop {
  Channel* channel;
  float share;    /* of the demand's rate */
  uint32_t place; /* among the channel's members */
} Hop;

/* The caller sets the first four fields. No channel may be in `hops` twice. */
typedef struct Demand {
  double weight;
  double ceiling; /* the highest level that it can use */
  Hop* hops;
  uint32_t hop_count;
  bool changed;
  bool is_bundle; /* belongs to bundle.c */
  double level;
  Channel* bottleneck;
} Demand;

void fairness_add(Demand* demand);
/* Not between the demand's fairness_add and the next fairness_solve. */
void fairness_remove(Demand* demand);
void fairness_reweigh(Demand* demand, double weight);
/* `place` is below its member_count. */
Demand* fairness_member(const Channel* channel, uint32_t place);
/* Restores fairness, then reports each demand that is new or whose level may have changed. */
void fairness_solve(void (*report)(Demand* demand));
/* Frees the memory of a channel that no demand uses. */
void fairness_close(Channel* channel);

/* The ranks that run one algorithm, and the bytes they run it on. */
#pragma once

#include "mpi/core/comm.h"
#include "mpi/core/nodes.h"

/* Some ranks of a communicator's local group, numbered from 0. */
typedef struct Team {
  int size;
  int rank;
  int rotation;       /* member i has the index (i + rotation) % size */
  int first;          /* the rank at index 0, if they are consecutive */
  const int* ranks;   /* by index; NULL if they are */
  const int* indices; /* optional: where each index is in `ranks` */
} Team;

static inline Team team_of(const Comm* comm)
{
  return (Team){.size = comm->group->size, .rank = comm->rank};
}

/* The member modulo the size, for one from -size up to 2 * size. */
static inline int team_wrap(const Team* team, int member)
{
  return member < 0 ? member + team->size : member >= team->size ? member - team->size : member;
}

static inline int team_comm_rank(const Team* team, int member)
{
  int index = team_wrap(team, member + team->rotation);
  return team->ranks ? team->ranks[team->indices ? team->indices[index] : index] : team->first + index;
}

/* The same ranks, numbered from `root`. */
static inline Team team_from(Team team, int root)
{
  team.rank = team_wrap(&team, team.rank - root);
  team.rotation = team_wrap(&team, team.rotation + root);
  return team;
}

static inline Team team_of_node(const NodeLayout* nodes, int rank)
{
  int node = node_of(nodes, rank), start = nodes->start[node];
  if (nodes->blocked)
    return (Team){node_size(nodes, node), rank - start, .first = start};
  return (Team){node_size(nodes, node), nodes->seat_of[rank], .ranks = nodes->ranks + start};
}

/* The lowest rank of each node. */
static inline Team team_of_leaders(const NodeLayout* nodes, int rank)
{
  if (nodes->blocked)
    return (Team){nodes->count, node_of(nodes, rank), .ranks = nodes->start};
  return (Team){nodes->count, node_of(nodes, rank), .ranks = nodes->ranks, .indices = nodes->start};
}

static inline int power_of_two_within(int number)
{
  return 1 << (31 - __builtin_clz((unsigned)number));
}

static inline bool is_power_of_two(int number)
{
  return (number & (number - 1)) == 0;
}

/* In a binomial tree whose root is member 0: the distance to the parent. The children are at the powers of two below
 * it. */
static inline int binomial_reach(const Team* team)
{
  return team->rank ? team->rank & -team->rank : 2 * power_of_two_within(team->size);
}

/* Fits a team to an algorithm that needs a power of two. Members 2i and 2i + 1 pair up, for the first `pairs` values of
 * i, and only one of each pair is active in the rounds. The active members get new ranks, from 0 up to `size`. */
typedef struct Fold {
  int size;
  int pairs;
  int favoured; /* a member that must be active; in other pairs the odd one is */
  int new_rank; /* of this rank, or of its partner if that is the active one */
  int partner;  /* -1 if it has none */
  bool is_active;
} Fold;

/* The lowest member that a new rank stands for. For `size`, the size of the team. */
static inline int fold_first(const Fold* fold, int new_rank)
{
  return new_rank + MIN(new_rank, fold->pairs);
}

static inline int fold_member(const Fold* fold, int new_rank)
{
  return fold_first(fold, new_rank) + (new_rank < fold->pairs && 2 * new_rank != fold->favoured);
}

static inline int fold_new_rank(const Fold* fold, int member)
{
  return member < 2 * fold->pairs ? member / 2 : member - fold->pairs;
}

static inline Fold fold_of(const Team* team, int favoured)
{
  Fold fold = {.size = power_of_two_within(team->size), .favoured = favoured};
  fold.pairs = team->size - fold.size;
  fold.new_rank = fold_new_rank(&fold, team->rank);
  fold.partner = fold.new_rank < fold.pairs ? team->rank ^ 1 : -1;
  fold.is_active = fold_member(&fold, fold.new_rank) == team->rank;
  return fold;
}

/* Packed data: a dense buffer of the user's, or memory of Orrery's own. */
typedef struct PackedData {
  char* base;
  MPI_Count size;
  Rank* owner;
} PackedData;

static inline PackedData packed_part(PackedData packed, MPI_Count start, MPI_Count size)
{
  return (PackedData){(char*)((uintptr_t)packed.base + (uintptr_t)start), size, packed.owner};
}

/* How packed data is divided into consecutive blocks. */
typedef struct Cuts {
  const MPI_Count* starts; /* of each block and one more; if NULL, the other fields hold */
  MPI_Count size;
  MPI_Count extra; /* what the first `longer` blocks have besides */
  int longer;
  const int* firsts; /* if given, block i joins those from firsts[i] up to firsts[i + 1] */
} Cuts;

/* As evenly as whole units allow. */
static inline Cuts cuts_even(MPI_Count size, MPI_Count unit, int blocks)
{
  return (Cuts){NULL, size / unit / blocks * unit, unit, (int)(size / unit % blocks), NULL};
}

static inline MPI_Count cuts_start(const Cuts* cuts, int block)
{
  if (UNLIKELY(cuts->firsts))
    block = cuts->firsts[block];
  return cuts->starts ? cuts->starts[block] : block * cuts->size + MIN(block, cuts->longer) * cuts->extra;
}

static inline PackedData packed_blocks(PackedData packed, const Cuts* cuts, int first, int count)
{
  MPI_Count start = cuts_start(cuts, first);
  return packed_part(packed, start, cuts_start(cuts, first + count) - start);
}

/* The variables in which the mpiexec of MPICH and that of Open MPI tell a process its place. Their text exists once,
 * and a switch of ranks rewrites its digits. */
#pragma once

#include <stdbool.h>

/* A number up to RANK_LIMIT, as text. */
typedef struct Digits {
  char text[8];
} Digits;

Digits digits_of(int number);

typedef struct RankPlace {
  Digits rank;
  Digits size;
  Digits local_rank; /* among the ranks of its job on its host */
  Digits local_size;
} RankPlace;

void rank_variables_set(const RankPlace* place);
/* A list like `environment`, with them added. That must have none of them, and be the same at each call. The list is
 * allocated if it is to be the caller's own. */
char** rank_variables_add(char* const* environment, bool is_own);
/* Removes them from the environment of this process. */
void rank_variables_unset(void);

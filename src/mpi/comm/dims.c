/* MPI_Dims_create: the factors whose largest and smallest are closest. Of those it takes, as MPICH does, the ones with
 * the largest smallest factor, then the largest second smallest, and so on. */
#include "mpi/comm/topology.h"
#include "mpi/core/error.h"

#include <limits.h>
#include <string.h>

/* An int has fewer prime factors, so any further ones are 1. */
enum { MOST_FACTORS = 32 };

typedef struct Search {
  int nodes;
  int count;
  VECTOR(int) divisors; /* rising */
  int factors[MOST_FACTORS];
  int best[MOST_FACTORS];
  int best_spread;
} Search;

/* base^exponent, or anything above INT_MAX. */
static int64_t power(int base, int exponent)
{
  int64_t result = 1;
  while (exponent-- > 0 && result <= INT_MAX)
    result *= base;
  return result;
}

/* The search only reaches factors whose spread is at most the best so far. */
static void consider(Search* search)
{
  int last = search->count - 1;
  int spread = search->factors[0] - search->factors[last];
  while (last > 0 && search->factors[last] == search->best[last])
    last--;
  if (spread == search->best_spread && search->factors[last] < search->best[last])
    return;
  search->best_spread = spread;
  memcpy(search->best, search->factors, sizeof search->best);
}

/* Tries every way to write `rest` as the falling factors from `place` on. */
static void choose(Search* search, int place, int rest)
{
  if (place == search->count) {
    consider(search);
    return;
  }
  int left = search->count - place;
  VECTOR_EACH (int, divisor, &search->divisors) {
    if (*divisor > (place ? MIN(search->factors[place - 1], rest) : rest))
      return;
    search->factors[place] = *divisor;
    int least = MAX(search->factors[0] - search->best_spread, 1); /* for any factor of a result that is no worse */
    if (rest % *divisor == 0 && power(*divisor, left) >= rest && *divisor >= least &&
        power(least, left - 1) <= rest / *divisor)
      choose(search, place + 1, rest / *divisor);
  }
}

/* Every rank asks the same, so the latest answer is kept. */
static const int* factorize(int nodes, int count)
{
  static Search search;
  if (search.nodes == nodes && search.count == count)
    return search.best;
  search = (Search){nodes, count, .best_spread = INT_MAX};
  for (int divisor = 1; divisor <= nodes / divisor; divisor++)
    if (nodes % divisor == 0)
      VECTOR_PUSH(&search.divisors, divisor);
  for (size_t i = search.divisors.count; i-- > 0;)
    if (nodes / search.divisors.items[i] != search.divisors.items[i])
      VECTOR_PUSH(&search.divisors, nodes / search.divisors.items[i]);
  choose(&search, 0, nodes);
  free(search.divisors.items);
  return search.best;
}

int dims_create(int nodes, int count, int* sizes)
{
  if (nodes < 1)
    return error_raise(MPI_ERR_ARG, "nnodes is %d, which is not positive", nodes);
  int rest = nodes;
  int open = 0;
  for (int i = 0; i < count; i++) {
    if (sizes[i] < 0 || (sizes[i] > 0 && rest % sizes[i] != 0))
      return error_raise(MPI_ERR_DIMS, "%d nodes cannot be divided with dims[%d] = %d", nodes, i, sizes[i]);
    rest /= MAX(sizes[i], 1);
    open += sizes[i] == 0;
  }
  if (open == 0)
    return rest == 1 ? MPI_SUCCESS : error_raise(MPI_ERR_DIMS, "the product of dims is not %d", nodes);

  const int* factors = factorize(rest, MIN(open, MOST_FACTORS));
  for (int i = 0, next = 0; i < count; i++)
    if (sizes[i] == 0)
      sizes[i] = next < MOST_FACTORS ? factors[next++] : 1;
  return MPI_SUCCESS;
}

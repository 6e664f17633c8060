#include "runtime/launch/rank_variables.h"

#include "base/vector.h"
#include "runtime/launch/command_line.h"

#include <string.h>

_Static_assert(RANK_LIMIT < 10000000, "Digits holds any count of ranks");

static const struct {
  const char* name;
  size_t field;
} variables[] = {
    {"PMI_RANK", offsetof(RankPlace, rank)},
    {"PMI_SIZE", offsetof(RankPlace, size)},
    {"MPI_LOCALRANKID", offsetof(RankPlace, local_rank)},
    {"MPI_LOCALNRANKS", offsetof(RankPlace, local_size)},
    {"PMIX_RANK", offsetof(RankPlace, rank)},
    {"OMPI_COMM_WORLD_RANK", offsetof(RankPlace, rank)},
    {"OMPI_COMM_WORLD_SIZE", offsetof(RankPlace, size)},
    {"OMPI_COMM_WORLD_LOCAL_RANK", offsetof(RankPlace, local_rank)},
    {"OMPI_COMM_WORLD_LOCAL_SIZE", offsetof(RankPlace, local_size)},
    {"OMPI_COMM_WORLD_NODE_RANK", offsetof(RankPlace, local_rank)},
};

static struct {
  char name[28]; /* at the end of this, with its equals sign */
  Digits value;
} assignments[COUNT_OF(variables)];

/* Unlike printf, this is quick enough for a million ranks. */
Digits digits_of(int number)
{
  Digits digits = {{0}};
  int length = 1;
  for (int rest = number; rest >= 10; rest /= 10)
    length++;
  for (; length-- > 0; number /= 10)
    digits.text[length] = (char)('0' + number % 10);
  return digits;
}

void rank_variables_set(const RankPlace* place)
{
#pragma GCC unroll 16
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    assignments[i].value = *(const Digits*)((const char*)place + variables[i].field);
}

static char* name_assignment(size_t index)
{
  size_t length = strlen(variables[index].name);
  char* start = (char*)&assignments[index] + sizeof assignments[index].name - length - 1;
  *(char*)mempcpy(start, variables[index].name, length) = '=';
  return start;
}

char** rank_variables_add(char* const* environment, bool is_own)
{
  static VECTOR(char*) list;
  if (list.count == 0) {
    for (; *environment; environment++)
      VECTOR_PUSH(&list, *environment);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
      VECTOR_PUSH(&list, name_assignment(i));
    VECTOR_PUSH(&list, NULL);
  }
  return is_own ? memory_copy(list.items, list.count * sizeof(char*)) : list.items;
}

void rank_variables_unset(void)
{
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    unsetenv(variables[i].name);
}

#include "sim/platform/topology.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FIELDS = 4, MOST_NUMBERS = 32 };

/* Fields are separated by semicolons, and their numbers by commas. */
typedef struct Parameters {
  int field_count;
  int counts[MOST_FIELDS];
  double numbers[MOST_FIELDS][MOST_NUMBERS];
} Parameters;

/* False unless all are whole numbers above zero. */
static bool parse(const char* text, Parameters* parameters)
{
  for (int field = 0; field < MOST_FIELDS && parameters->counts[field] < MOST_NUMBERS;) {
    char* end;
    long number = strtol(text, &end, 10);
    parameters->numbers[field][parameters->counts[field]++] = (double)number;
    parameters->field_count = field + 1;
    if (number <= 0 || (*end != ',' && *end != ';'))
      return number > 0 && !*end;
    field += *end == ';';
    text = end + 1;
  }
  return false;
}

static double product(const double* numbers, int count)
{
  double result = 1;
  for (int i = 0; i < count; i++)
    result *= numbers[i];
  return result;
}

static TopologySize measure_torus(const Parameters* torus)
{
  if (torus->field_count != 1)
    return (TopologySize){.fault = "a torus takes the length of each dimension, such as 8,8,4"};
  double hosts = product(torus->numbers[0], torus->counts[0]);
  return (TopologySize){hosts, hosts * torus->counts[0], NULL};
}

static TopologySize measure_fat_tree(const Parameters* tree)
{
  int levels = tree->counts[1];
  if (tree->field_count != 4 || tree->counts[0] != 1 || tree->numbers[0][0] != levels || tree->counts[2] != levels ||
      tree->counts[3] != levels)
    return (TopologySize){.fault = "a fat tree takes LEVELS;CHILDREN;PARENTS;LINKS, such as 2;16,8;1,4;1,1"};
  const double* children = tree->numbers[1];
  TopologySize size = {.hosts = product(children, levels)};
  for (int level = 0; level < levels; level++)
    size.links +=
        product(children + level, levels - level) * product(tree->numbers[2], level + 1) * tree->numbers[3][level];
  return size;
}

static TopologySize measure_dragonfly(const Parameters* fly)
{
  if (fly->field_count != 4 || fly->counts[0] != 2 || fly->counts[1] != 2 || fly->counts[2] != 2 || fly->counts[3] != 1)
    return (TopologySize){.fault = "a dragonfly takes GROUPS,LINKS;CHASSIS,LINKS;ROUTERS,LINKS;NODES"};
  double groups = fly->numbers[0][0];
  double chassis = fly->numbers[1][0];
  double routers = fly->numbers[2][0];
  if (groups > routers) /* SimGrid reaches group N through router N of a chassis, and crashes if there is none */
    return (TopologySize){.fault = "a dragonfly needs at least as many routers in a chassis as it has groups"};
  double hosts = groups * chassis * routers * fly->numbers[3][0];
  return (TopologySize){hosts, hosts + groups * chassis * routers * (routers + chassis) / 2, NULL};
}

TopologySize topology_measure(const char* topology, const char* text)
{
  Parameters parameters = {0};
  if (!parse(text, &parameters))
    return (TopologySize){.fault = "they must be whole numbers above zero, between commas and semicolons"};
  if (strcmp(topology, "TORUS") == 0)
    return measure_torus(&parameters);
  if (strcmp(topology, "FAT_TREE") == 0)
    return measure_fat_tree(&parameters);
  if (strcmp(topology, "DRAGONFLY") == 0)
    return measure_dragonfly(&parameters);
  return (TopologySize){.fault = "the topology must be FLAT, TORUS, FAT_TREE or DRAGONFLY"};
}

bool topology_read_fat_tree(const char* text, FatTree* tree)
{
  Parameters parameters = {0};
  if (!parse(text, &parameters) || parameters.counts[1] > FAT_TREE_MOST_LEVELS)
    return false;
  tree->levels = parameters.counts[1];
  for (int level = 0; level < tree->levels; level++) {
    tree->children[level] = (int)parameters.numbers[1][level];
    tree->parents[level] = (int)parameters.numbers[2][level];
  }
  return product(parameters.numbers[3], tree->levels) == 1;
}

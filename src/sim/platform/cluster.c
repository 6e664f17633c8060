#include "sim/platform/cluster.h"

#include "base/units.h"
#include "sim/platform/element.h"

#include <fnmatch.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#define NUMBER "+([0-9])?(.*([0-9]))?([eE]?([-+])+([0-9]))"
#define BANDWIDTH NUMBER "?([kMGT]|[KMGT]i)[Bb]ps"
#define LATENCY NUMBER "?([munp])s"

/* An attribute, with a pattern of fnmatch for the values that are understood. */
typedef struct Attribute {
  const char* name;
  const char* pattern;
  bool is_required;
} Attribute;

static const Attribute of_platform[] = {{"version", "4.1", true}, {0}};
static const Attribute of_zone[] = {{"id", "?*", true}, {"routing", "Full", true}, {0}};
static const Attribute of_cluster[] = {{"id", "?*", true},
                                       {"prefix", "*", true},
                                       {"suffix", "*", true},
                                       {"radical", "[0-9]*", true},
                                       {"speed", NUMBER "?([kMGTP])f", true},
                                       {"bw", BANDWIDTH, true},
                                       {"lat", LATENCY, true},
                                       {"core", "[1-9]?([0-9])?([0-9])?([0-9])?([0-9])", false},
                                       {"sharing_policy", "@(SHARED|SPLITDUPLEX)", false},
                                       {"topology", "@(FLAT|FAT_TREE)", false},
                                       {"topo_parameters", "+([0-9,;])", false},
                                       {"bb_bw", BANDWIDTH, false},
                                       {"bb_lat", LATENCY, false},
                                       {"bb_sharing_policy", "@(SHARED|FATPIPE)", false},
                                       {"loopback_bw", BANDWIDTH, false},
                                       {"loopback_lat", LATENCY, false},
                                       {0}};

/* It lives as long as the document. NULL if the attribute is absent, or is more than plain text. */
static const char* value_of(const xmlNode* node, const char* name)
{
  const xmlAttr* attribute = xmlHasProp(node, (const xmlChar*)name);
  if (!attribute || attribute->type != XML_ATTRIBUTE_NODE || attribute->ns)
    return NULL;
  const xmlNode* text = attribute->children;
  return !text ? "" : xmlNodeIsText(text) && !text->next ? (const char*)text->content : NULL;
}

/* The patterns take more than linear time, and only a name or a list of radicals is long. */
static bool matches(const char* value, const char* pattern)
{
  enum { LONGEST_VALUE = 64 };
  return (!strchr(pattern, '(') || strlen(value) <= LONGEST_VALUE) && fnmatch(pattern, value, FNM_EXTMATCH) == 0;
}

static bool is_understood(const xmlNode* node, const Attribute* attributes)
{
  int left = 0;
  for (const xmlAttr* given = node->properties; given; given = given->next)
    left++;
  for (const Attribute* attribute = attributes; attribute->name; attribute++) {
    const char* value = value_of(node, attribute->name);
    if (value ? !matches(value, attribute->pattern) : attribute->is_required)
      return false;
    left -= value != NULL;
  }
  return left == 0;
}

static xmlNode* only_cluster(xmlNode* platform)
{
  xmlNode* found = NULL;
  for (xmlNode* child = xmlFirstElementChild(platform); child; child = xmlNextElementSibling(child)) {
    if (found && !element_is(child, "config"))
      return NULL;
    found = element_is(child, "config") ? found : child;
  }
  if (found && element_is(found, "zone") && is_understood(found, of_zone) && xmlChildElementCount(found) == 1)
    found = xmlFirstElementChild(found);
  return found && element_is(found, "cluster") && is_understood(found, of_cluster) ? found : NULL;
}

static bool has_value(const xmlNode* node, const char* name, const char* expected)
{
  return value_of(node, name) && strcmp(value_of(node, name), expected) == 0;
}

static bool read_quantity(const xmlNode* node, const char* name, Unit unit, double* value)
{
  return !value_of(node, name) || units_parse(value_of(node, name), unit, value);
}

/* Links with a latency need a bandwidth. */
static bool read_links(const xmlNode* node, const char* bandwidth, const char* latency, LinkClass* links)
{
  return read_quantity(node, bandwidth, UNIT_BYTES_PER_SECOND, &links->bandwidth) &&
         read_quantity(node, latency, UNIT_SECONDS, &links->latency) && (links->bandwidth > 0 || links->latency == 0);
}

/* They must rise, so that no two hosts have one name. description.c has checked the list's form and size. */
static bool read_radicals(Cluster* cluster, const char* list)
{
  if (list[strspn(list, "0123456789,-")] || list[strlen(list) - 1] == ',')
    return false;
  for (long next = 0, first, last; *list;) {
    if (!element_read_range(&list, &first, &last) || first < next || last > INT_MAX - 1)
      return false;
    for (next = first; next <= last; next++)
      VECTOR_PUSH(&cluster->radicals, (int)next);
  }
  return true;
}

static bool read_topology(Cluster* cluster, const xmlNode* node)
{
  const char* parameters = value_of(node, "topo_parameters");
  cluster->is_star = !has_value(node, "topology", "FAT_TREE");
  if (cluster->is_star) {
    cluster->tree = (FatTree){1, {(int)cluster->radicals.count}, {1}};
    return !parameters;
  }
  if (!parameters || !topology_read_fat_tree(parameters, &cluster->tree))
    return false;
  cluster->radicals.count = (size_t)topology_measure("FAT_TREE", parameters).hosts;
  return cluster->backbone.bandwidth == 0;
}

Cluster* cluster_read(xmlNode* platform)
{
  const xmlNode* node = is_understood(platform, of_platform) ? only_cluster(platform) : NULL;
  if (!node)
    return NULL;
  Cluster* cluster = NEW(Cluster);
  *cluster = (Cluster){.id = text_copy(value_of(node, "id")),
                       .prefix = text_copy(value_of(node, "prefix")),
                       .suffix = text_copy(value_of(node, "suffix")),
                       .cores = value_of(node, "core") ? (int)strtol(value_of(node, "core"), NULL, 10) : 1,
                       .cable.is_shared = true,
                       .backbone.is_shared = !has_value(node, "bb_sharing_policy", "FATPIPE"),
                       .is_split = !has_value(node, "sharing_policy", "SHARED")};
  if (read_quantity(node, "speed", UNIT_FLOPS, &cluster->speed) && read_links(node, "bw", "lat", &cluster->cable) &&
      read_links(node, "bb_bw", "bb_lat", &cluster->backbone) &&
      read_links(node, "loopback_bw", "loopback_lat", &cluster->loopback) && cluster->speed > 0 &&
      cluster->cable.bandwidth > 0 && read_radicals(cluster, value_of(node, "radical")) && read_topology(cluster, node))
    return cluster;
  cluster_free(cluster);
  return NULL;
}

double cluster_least_latency(const Cluster* cluster)
{
  const double latencies[] = {cluster->cable.latency, cluster->backbone.latency, cluster->loopback.latency};
  double least = INFINITY;
  for (size_t i = 0; i < COUNT_OF(latencies); i++)
    least = latencies[i] > 0 ? MIN(least, latencies[i]) : least;
  return least;
}

void cluster_free(Cluster* cluster)
{
  if (!cluster)
    return;
  free(cluster->id);
  free(cluster->prefix);
  free(cluster->suffix);
  free(cluster->radicals.items);
  free(cluster);
}

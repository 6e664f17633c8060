#include "sim/platform/description.h"

#include "base/log.h"
#include "sim/platform/cluster.h"
#include "sim/platform/element.h"
#include "sim/platform/proofreading.h"
#include "sim/platform/topology.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <libxml/parser.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct Reader {
  Description* description;
  const char* path;
  FILE* out;
  long line; /* of `out` */
  double host_count;
} Reader;

/* Those of SimGrid's DTD that may stand below <platform>, between spaces. */
static const char known_elements[] =
    " AS ASroute backbone bypassASroute bypassRoute bypassZoneRoute cabinet cluster disk "
    "host host_link include link link_ctn model_prop mount peer prop random route router storage storage_type trace "
    "trace_connect zone zoneRoute ";

static NORETURN PRINTF_LIKE(3) void refuse(const Reader* reader, const xmlNode* node, const char* format, ...)
{
  char message[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  log_fatal("%s:%ld: %s", reader->path, xmlGetLineNo(node), message);
}

/* Allocated; empty if the element has no such attribute. */
static char* attribute(const xmlNode* node, const char* name)
{
  xmlChar* value = xmlGetNoNsProp(node, (const xmlChar*)name);
  char* copy = text_copy(value ? (const char*)value : "");
  xmlFree(value);
  return copy;
}

/* Like element_read_range, but false only at the end. */
static bool next_range(const Reader* reader, const xmlNode* node, const char** list, long* first, long* last)
{
  if (!**list)
    return false;
  if (!element_read_range(list, first, last))
    refuse(reader, node, "'%s' is not a list of numbers and rising ranges, such as 0-3,8", *list);
  return true;
}

static double count_radical(const Reader* reader, const xmlNode* node, const char* list)
{
  double count = 0;
  for (long first, last; next_range(reader, node, &list, &first, &last);)
    count += (double)(last - first) + 1;
  return count;
}

static void check_host_count(const Reader* reader, const xmlNode* node, double count)
{
  if (count > PLATFORM_HOST_LIMIT)
    refuse(reader, node, "the platform has more than the limit of %d hosts", PLATFORM_HOST_LIMIT);
}

static double count_topology(const Reader* reader, const xmlNode* node, const char* topology, double named)
{
  char* parameters = attribute(node, "topo_parameters");
  TopologySize size = topology_measure(topology, parameters);
  if (size.fault)
    refuse(reader, node, "topology=\"%s\" topo_parameters=\"%s\": %s", topology, parameters, size.fault);
  check_host_count(reader, node, size.hosts);
  if (size.links > PLATFORM_LINK_LIMIT)
    refuse(reader, node, "the cluster has more than the limit of %d links", PLATFORM_LINK_LIMIT);
  if (size.hosts > named)
    refuse(reader, node, "topo_parameters=\"%s\" needs %.0f hosts, and radical names %.0f", parameters, size.hosts,
           named);
  free(parameters);
  return size.hosts;
}

static void count_hosts(Reader* reader, const xmlNode* node)
{
  if (element_is(node, "host") || element_is(node, "peer")) {
    reader->host_count++;
  } else if (element_is(node, "cluster") || element_is(node, "cabinet")) {
    char* radical = attribute(node, "radical");
    char* topology = attribute(node, "topology");
    double named = count_radical(reader, node, radical);
    check_host_count(reader, node, named);
    bool flat = !*topology || strcmp(topology, "FLAT") == 0;
    reader->host_count += flat ? named : count_topology(reader, node, topology, named);
    free(radical);
    free(topology);
  }
  check_host_count(reader, node, reader->host_count);
}

static FilePlace place_of(const Reader* reader, const xmlNode* node)
{
  return (FilePlace){reader->path, xmlGetLineNo(node), (const char*)node->name};
}

static void inspect_attribute(Reader* reader, const xmlNode* node, const char* name, char* value)
{
  proofread_attribute(place_of(reader, node), name, value);
  const char* ending = strrchr(name, '_');
  if (ending && strcmp(ending, "_file") == 0 && *value)
    reader->description->has_profiles = true;
  if ((strcmp(name, "sharing_policy") == 0 || strcmp(name, "routing") == 0) && strcasecmp(value, "WIFI") == 0)
    reader->description->needs_simgrid_network = true;
}

static void add_servers(Reader* reader, const xmlNode* cluster, const xmlNode* node, const char* list)
{
  char* prefix = attribute(cluster, "prefix");
  char* suffix = attribute(cluster, "suffix");
  check_host_count(reader, node, count_radical(reader, node, list));
  for (long first, last; next_range(reader, node, &list, &first, &last);)
    for (long i = 0; i <= last - first; i++)
      VECTOR_PUSH(&reader->description->storage_servers, text_format("%s%ld%s", prefix, first + i, suffix));
  free(prefix);
  free(suffix);
}

static void note_property_name(Reader* reader, const xmlNode* node)
{
  Map* names = &reader->description->property_names;
  char* name = attribute(node, "id");
  if (map_get(names, text_id(name), 0)) {
    free(name);
    return;
  }
  map_put(names, text_id(name), 0, names);
  VECTOR_PUSH(&reader->description->first_uses, (Property){.name = name, .line = xmlGetLineNo(node)});
}

/* Takes a <prop> of <config> or <cluster>. */
static void take_property(Reader* reader, const xmlNode* node)
{
  if (!element_is(node, "prop") || !xmlHasProp(node, (const xmlChar*)"id") ||
      !xmlHasProp(node, (const xmlChar*)"value"))
    refuse(reader, node, "<%s> may hold only <prop id=\"...\" value=\"...\"/>", node->parent->name);
  Property property = {NULL, attribute(node, "id"), attribute(node, "value"), xmlGetLineNo(node)};
  proofread_attribute(place_of(reader, node), "value", property.value);
  if (element_is(node->parent, "config")) {
    VECTOR_PUSH(&reader->description->config, property);
    return;
  }
  note_property_name(reader, node);
  property.zone = attribute(node->parent, "id");
  VECTOR_PUSH(&reader->description->cluster_properties, property);
  if (strcmp(property.name, "storage/servers") == 0)
    add_servers(reader, node->parent, node, property.value);
}

/* SimGrid 3.32 cannot open a profile by an absolute path, so it gets the way there from the working directory. */
static void write_way_to_root(Reader* reader)
{
  char* folder = getcwd(NULL, 0);
  for (const char* letter = folder; letter && *letter; letter++)
    fputs(*letter == '/' ? "../" : "", reader->out);
  fputc('.', reader->out);
  free(folder);
}

static void write_start_tag(Reader* reader, const xmlNode* node)
{
  for (; reader->line < xmlGetLineNo(node); reader->line++)
    fputc('\n', reader->out);
  fprintf(reader->out, "<%s", node->name);
  for (const xmlAttr* entry = node->properties; entry; entry = entry->next) {
    if (entry->ns)
      continue;
    char* value = attribute(node, (const char*)entry->name);
    inspect_attribute(reader, node, (const char*)entry->name, value);
    xmlChar* escaped = xmlEncodeSpecialChars(node->doc, (const xmlChar*)value);
    fprintf(reader->out, " %s=\"", entry->name);
    if (*value == '/' && fnmatch("?(*_)file", (const char*)entry->name, FNM_EXTMATCH) == 0)
      write_way_to_root(reader);
    fprintf(reader->out, "%s\"", escaped);
    xmlFree(escaped);
    free(value);
  }
  fputc('>', reader->out);
}

/* The points of a profile that is given in place. */
static void write_text(Reader* reader, const xmlNode* node)
{
  xmlChar* text = xmlNodeGetContent(node);
  xmlChar* escaped = xmlEncodeSpecialChars(node->doc, text);
  for (const xmlChar* c = escaped; c && *c; c++) {
    reader->line += *c == '\n';
    fputc(*c, reader->out);
  }
  xmlFree(escaped);
  xmlFree(text);
}

static void write_element(Reader* reader, xmlNode* node, int depth)
{
  if (depth > PLATFORM_NESTING_LIMIT)
    refuse(reader, node, "elements are nested deeper than the limit of %d", PLATFORM_NESTING_LIMIT);
  char* word = text_format(" %s ", node->name);
  if (!strstr(known_elements, word))
    refuse(reader, node, "<%s> is not an element that <%s> may hold", node->name, node->parent->name);
  free(word);
  count_hosts(reader, node);
  if (element_is(node, "prop") && xmlHasProp(node, (const xmlChar*)"id"))
    note_property_name(reader, node);
  reader->description->has_profiles |= element_is(node, "trace_connect");
  write_start_tag(reader, node);
  if (element_is(node, "trace"))
    write_text(reader, node);
  for (xmlNode* child = xmlFirstElementChild(node); child; child = xmlNextElementSibling(child))
    if (element_is(node, "cluster"))
      take_property(reader, child);
    else
      write_element(reader, child, depth + 1);
  fprintf(reader->out, "</%s>", node->name);
}

/* SimGrid needs one zone around everything. */
static bool needs_outer_zone(xmlNode* platform)
{
  int zones = 0;
  for (xmlNode* child = xmlFirstElementChild(platform); child; child = xmlNextElementSibling(child)) {
    if (element_is(child, "cluster") || element_is(child, "cabinet") || element_is(child, "peer"))
      return true;
    zones += element_is(child, "zone") || element_is(child, "AS");
  }
  return zones != 1;
}

static void write_platform(Reader* reader, xmlNode* platform)
{
  if (!element_is(platform, "platform"))
    refuse(reader, platform, "the outermost element is <%s>, and a platform's is <platform>", platform->name);
  if (!xmlHasProp(platform, (const xmlChar*)"version"))
    xmlSetProp(platform, (const xmlChar*)"version", (const xmlChar*)"4.1");
  fputs("<?xml version='1.0'?><!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">", reader->out);
  write_start_tag(reader, platform);

  bool wrapped = needs_outer_zone(platform);
  fputs(wrapped ? "<zone id=\"(platform)\" routing=\"Full\">" : "", reader->out);
  for (xmlNode* child = xmlFirstElementChild(platform); child; child = xmlNextElementSibling(child))
    if (element_is(child, "config"))
      for (xmlNode* entry = xmlFirstElementChild(child); entry; entry = xmlNextElementSibling(entry))
        take_property(reader, entry);
    else if (!element_is(child, "actor") && !element_is(child, "process")) /* a deployment is for other simulators */
      write_element(reader, child, 2);
  fputs(wrapped ? "</zone></platform>\n" : "</platform>\n", reader->out);
  if (reader->host_count == 0)
    log_fatal("%s: the platform has no hosts", reader->path);
}

/* The first error is the cause; libxml2 would go on to list its consequences. */
static void refuse_xml(void* parser, const xmlError* error)
{
  const char* path = ((xmlParserCtxt*)parser)->_private;
  if (error->level < XML_ERR_FATAL)
    return;
  if (((xmlParserCtxt*)parser)->nameNr > PLATFORM_NESTING_LIMIT)
    log_fatal("%s:%d: elements are nested deeper than the limit of %d", path, error->line, PLATFORM_NESTING_LIMIT);
  log_fatal("%s:%d: not well-formed XML: %.*s", path, error->line, (int)strcspn(error->message, "\n"), error->message);
}

Description description_parse(const char* text, size_t size, const char* name)
{
  if (size == 0)
    log_fatal("%s: the platform file is empty", name);
  xmlParserCtxt* parser = xmlNewParserCtxt();
  if (!parser)
    memory_exhausted(sizeof *parser);
  parser->_private = (void*)name;
  parser->sax->serror = (xmlStructuredErrorFunc)refuse_xml;
  xmlDoc* document =
      xmlCtxtReadMemory(parser, text, (int)size, name, NULL, XML_PARSE_NONET | XML_PARSE_BIG_LINES | XML_PARSE_COMPACT);
  if (!document)
    log_fatal("%s: not an XML file", name);

  Description description = {0};
  Reader reader = {&description, name, open_memstream(&description.xml, &description.xml_size), 1, 0};
  write_platform(&reader, xmlDocGetRootElement(document));
  if (fclose(reader.out) != 0)
    memory_exhausted(size);
  description.cluster = cluster_read(xmlDocGetRootElement(document));
  xmlFreeDoc(document);
  xmlFreeParserCtxt(parser);
  return description;
}

/* XML allows nothing before its declaration, but SimGrid does. Moving the space behind it keeps the lines' numbers. */
static void put_declaration_first(char* text, size_t size)
{
  static const char mark[] = "\xef\xbb\xbf", opening[] = "<?xml", closing[] = "?>";
  char* end = text + size;
  if (size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0)
    text += strlen(mark);
  char* start = text;
  while (start < end && isspace((unsigned char)*start))
    start++;
  const char* last = memmem(start, end - start, closing, strlen(closing));
  if (start == text || !last || memmem(start, last - start, opening, strlen(opening)) != start)
    return;
  size_t length = last + strlen(closing) - start;
  char* declaration = memory_copy(start, length);
  memmove(text + length, text, start - text);
  memcpy(text, declaration, length);
  free(declaration);
}

Description description_read(const char* path)
{
  FILE* file = fopen(path, "re");
  char* text = NULL;
  size_t size = 0;
  for (size_t room = 1 << 16; file && !feof(file) && !ferror(file); room = MIN(4 * room, PLATFORM_SIZE_LIMIT + 1U)) {
    text = memory_resize(text, room, 1);
    size += fread(text + size, 1, room - size, file);
    if (size > PLATFORM_SIZE_LIMIT)
      log_fatal("%s: the platform file is larger than the limit of %d MiB", path, PLATFORM_SIZE_LIMIT >> 20);
  }
  if (!file || ferror(file))
    log_fatal("cannot read the platform file %s: %s", path, strerror(errno));
  fclose(file);
  put_declaration_first(text, size);
  Description description = description_parse(text, size, path);
  free(text);
  return description;
}

static void free_properties(Property* properties, size_t count)
{
  for (size_t i = 0; i < count; i++) {
    free(properties[i].zone);
    free(properties[i].name);
    free(properties[i].value);
  }
  free(properties);
}

void description_free(Description* description)
{
  free_properties(description->config.items, description->config.count);
  free_properties(description->cluster_properties.items, description->cluster_properties.count);
  free_properties(description->first_uses.items, description->first_uses.count);
  VECTOR_EACH (char*, name, &description->storage_servers)
    free(*name);
  free(description->storage_servers.items);
  map_clear(&description->property_names, NULL);
  cluster_free(description->cluster);
  free(description->xml);
}

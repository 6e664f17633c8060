#include "base/units.h"

#include "base/macros.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Scale {
  const char* name;
  double factor;
} Scale;

static const Scale no_prefixes[] = {{"", 1}, {0}};
static const Scale small_prefixes[] = {{"", 1}, {"m", 1e-3}, {"u", 1e-6}, {"n", 1e-9}, {"p", 1e-12}, {0}};
static const Scale large_prefixes[] = {{"", 1},        {"k", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},
                                       {"P", 1e15},    {"E", 1e18},    {"K", 1e3},     {"Ki", 0x1p10}, {"Mi", 0x1p20},
                                       {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"Ei", 0x1p60}, {0}};

static const struct {
  const char* name;
  const char* sample;
  const Scale* prefixes;
  Scale symbols[6];
} units[] = {
    [UNIT_NONE] = {"a number", "2", no_prefixes, {{"", 1}}},
    [UNIT_SECONDS] = {"seconds",
                      "1.5us",
                      small_prefixes,
                      {{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"w", 604800}}},
    [UNIT_BYTES] = {"bytes", "64KiB", large_prefixes, {{"B", 1}, {"b", 0.125}}},
    [UNIT_BYTES_PER_SECOND] = {"bytes a second", "100Gbps", large_prefixes, {{"Bps", 1}, {"bps", 0.125}}},
    [UNIT_FLOPS] = {"flops", "10Gf", large_prefixes, {{"f", 1}, {"flops", 1}}},
};

/* 0 if the suffix is not one of this unit's. */
static double suffix_factor(const char* suffix, Unit unit)
{
  if (!*suffix)
    return 1;
  for (const Scale* prefix = units[unit].prefixes; prefix->name; prefix++) {
    size_t length = strlen(prefix->name);
    if (strncmp(suffix, prefix->name, length) != 0)
      continue;
    for (const Scale* symbol = units[unit].symbols; symbol->name; symbol++)
      if (strcmp(suffix + length, symbol->name) == 0)
        return prefix->factor * symbol->factor;
  }
  return 0;
}

bool units_parse(const char* text, Unit unit, double* value)
{
  char* rest;
  double number = strtod(text, &rest);
  char suffix[16] = "";
  char extra;
  if (rest == text || sscanf(rest, " %15s %c", suffix, &extra) == 2)
    return false;
  double factor = suffix_factor(suffix, unit);
  *value = number * factor;
  return factor != 0 && isfinite(*value);
}

const char* units_name(Unit unit)
{
  return units[unit].name;
}

const char* units_sample(Unit unit)
{
  return units[unit].sample;
}

Quantity units_format(double value, Unit unit)
{
  const Scale* best = units[unit].prefixes;
  for (const Scale* next = best + 1; next->name && value != 0; best = next++) {
    bool fits_better =
        next->factor < 1 ? fabs(value) < best->factor : next->factor > best->factor && fabs(value) >= next->factor;
    if (!fits_better)
      break;
  }
  Quantity quantity;
  double scaled = value / best->factor;
  snprintf(quantity.text, sizeof quantity.text, fabs(scaled) < 1000 ? "%.4g%s%s%s" : "%.0f%s%s%s", scaled,
           unit == UNIT_NONE ? "" : " ", best->name, units[unit].symbols[0].name);
  return quantity;
}

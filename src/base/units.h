/* Quantities with SimGrid's unit suffixes: "1.5us", "64KiB", "100Gbps", "10Gf". A bare number is in the base unit. */
#pragma once

#include <stdbool.h>

typedef enum Unit { UNIT_NONE, UNIT_SECONDS, UNIT_BYTES, UNIT_BYTES_PER_SECOND, UNIT_FLOPS } Unit;

/* False unless all of `text`, spaces aside, is one finite quantity of that kind. */
bool units_parse(const char* text, Unit unit, double* value);
/* "seconds", "bytes", ... and a sample such as "1.5us", for messages. */
const char* units_name(Unit unit);
const char* units_sample(Unit unit);

typedef struct Quantity {
  char text[32];
} Quantity;

/* Three or four digits and a fitting prefix, for people: units_format(0.0015, UNIT_SECONDS).text is "1.5 ms". */
Quantity units_format(double value, Unit unit);

/* The input is the value of an option of each type and unit, factor strings among them, and a misspelt name. */
#include "base/memory.h"
#include "base/option.h"

#include <assert.h>
#include <math.h>
#include <string.h>

OPTION(flag, .name = "flag", .alias = "switch", .type = OPTION_FLAG, .preset = "no");
OPTION(choice, .name = "choice", .type = OPTION_CHOICE, .choices = (const char* const[]){"a", "b", NULL},
       .preset = "a");
OPTION(number, .name = "number", .type = OPTION_INTEGER, .preset = "0");
OPTION(length, .name = "length", .type = OPTION_INTEGER, .unit = UNIT_BYTES, .preset = "0");
OPTION(delay, .name = "delay", .type = OPTION_REAL, .unit = UNIT_SECONDS, .preset = "0");
OPTION(rate, .name = "rate", .type = OPTION_REAL, .unit = UNIT_BYTES_PER_SECOND, .preset = "0");
OPTION(speed, .name = "speed", .type = OPTION_REAL, .unit = UNIT_FLOPS, .preset = "0");
OPTION(factor, .name = "factor", .type = OPTION_PIECEWISE, .preset = "");

static void check_value(const Option* option)
{
  if (option->type == OPTION_INTEGER)
    assert(option->integer >= 0);
  if (option->type == OPTION_REAL)
    assert(isfinite(option->real) && option->real >= 0);
  for (int i = 0; option->type == OPTION_PIECEWISE && i < option->piecewise.count; i++) {
    UNUSED const Piece* piece = &option->piecewise.pieces[i];
    assert(isfinite(piece->a) && piece->a >= 0 && isfinite(piece->b) && piece->b >= 0);
    assert(i == 0 || piece[-1].above <= piece->above);
  }
}

int LLVMFuzzerTestOneInput(const char* bytes, size_t size)
{
  char* text = strndup(bytes, size);
  options_reset();
  for (int i = 0; i < options_count(); i++) {
    free(option_assign(option_at(i), text, OPTION_FROM_USER));
    check_value(option_at(i));
  }
  assert(option_find(option_nearest(text)));
  free(text);
  return 0;
}

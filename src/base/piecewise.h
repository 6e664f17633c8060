/* Functions of a message's size, in SMPI's notation "SIZE:A[:B];SIZE:A[:B];...". A lone number is a constant. */
#pragma once

#include <stdbool.h>

typedef struct Piece {
  double above; /* the piece holds for sizes greater than this */
  double a;
  double b; /* 0 if not given */
} Piece;

typedef struct Piecewise {
  Piece* pieces; /* by rising `above` */
  int count;
} Piecewise;

/* False if `text` is malformed or holds a negative number. Release with free(function->pieces). */
bool piecewise_parse(const char* text, Piecewise* function);

/* The last piece whose bound is below `size`, or NULL. */
static inline const Piece* piecewise_find(const Piecewise* function, double size)
{
  const Piece* found = 0;
  for (int i = 0; i < function->count && function->pieces[i].above < size; i++)
    found = &function->pieces[i];
  return found;
}

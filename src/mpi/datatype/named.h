/* The named datatypes: what kind of value each holds, and how the machine stores it. */
#pragma once

#include "mpi/datatype/datatype.h"

/* The standard's groups of types, by the reductions that they allow. */
typedef enum Family {
  FAMILY_NONE = 0,
  FAMILY_INTEGER = 1,
  FAMILY_REAL = 2,
  FAMILY_COMPLEX = 4,
  FAMILY_LOGICAL = 8,
  FAMILY_BYTE = 16,
  FAMILY_PAIR = 32
} Family;

typedef enum Format {
  FORMAT_INT8,
  FORMAT_INT16,
  FORMAT_INT32,
  FORMAT_INT64,
  FORMAT_INT128,
  FORMAT_UINT8,
  FORMAT_UINT16,
  FORMAT_UINT32,
  FORMAT_UINT64,
  FORMAT_HALF,
  FORMAT_FLOAT,
  FORMAT_DOUBLE,
  FORMAT_LONG_DOUBLE,
  FORMAT_QUAD,
  FORMAT_COUNT
} Format;

#if __LDBL_MANT_DIG__ == 113
typedef long double Quad;
#else
typedef __float128 Quad;
#endif

typedef struct Named {
  const char* name;
  Family family;
  Format format;     /* of the value, or of each part of a complex number */
  int external_size; /* in external32; 0 for a pair */
} Named;

/* A basic type is a named one that is not a pair. */
static inline bool datatype_is_basic(const Datatype* type)
{
  return type->shape == SHAPE_BASIC;
}

int datatype_match_size(int type_class, int size, Datatype** type);
/* Gives NULL unless a named pair has those parts. */
int datatype_get_value_index(const Datatype* value, const Datatype* index, Datatype** pair);

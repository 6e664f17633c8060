#include "mpi/datatype/kernels.h"

#include "mpi/datatype/named.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* `a` is an element of `in`, and `b` the one of `inout` that gets the result. Runs of one element have a loop of their
 * own, since setting up the vectorised one would cost more than they do. */
#define KERNEL(name, Type, ...)                                                                                        \
  static inline void name##_one(const void* in, void* inout)                                                           \
  {                                                                                                                    \
    typedef struct __attribute__((packed, may_alias)) {                                                                \
      Type value;                                                                                                      \
    } Element;                                                                                                         \
    Type a = ((const Element*)in)->value;                                                                              \
    Type b = ((Element*)inout)->value;                                                                                 \
    ((Element*)inout)->value = __VA_ARGS__;                                                                            \
  }                                                                                                                    \
  static void name(const char* restrict in, MPI_Count in_stride, char* restrict inout, MPI_Count inout_stride,         \
                   MPI_Count size, MPI_Count count)                                                                    \
  {                                                                                                                    \
    for (MPI_Count run = 0; size == sizeof(Type) && run < count; run++)                                                \
      name##_one(in + run * in_stride, inout + run * inout_stride);                                                    \
    for (MPI_Count run = 0; size != sizeof(Type) && run < count; run++)                                                \
      for (size_t i = 0; i < (size_t)size / sizeof(Type); i++)                                                         \
        name##_one(in + run * in_stride + i * sizeof(Type), inout + run * inout_stride + i * sizeof(Type));            \
  }

#define ORDER_KERNELS(name, Type) KERNEL(min_##name, Type, a < b ? a : b) KERNEL(max_##name, Type, a > b ? a : b)

/* Signed and unsigned integers differ only in their order; sums and products wrap around. */
#define INTEGER_KERNELS(bits, Signed, Unsigned)                                                                        \
  KERNEL(sum_##bits, Unsigned, a + b)                                                                                  \
  KERNEL(prod_##bits, Unsigned, 1U * a * b)                                                                            \
  KERNEL(land_##bits, Unsigned, (a != 0) & (b != 0))                                                                   \
  KERNEL(lor_##bits, Unsigned, (a | b) != 0)                                                                           \
  KERNEL(lxor_##bits, Unsigned, !a != !b)                                                                              \
  KERNEL(band_##bits, Unsigned, (a & b))                                                                               \
  KERNEL(bor_##bits, Unsigned, a | b)                                                                                  \
  KERNEL(bxor_##bits, Unsigned, a ^ b)                                                                                 \
  ORDER_KERNELS(int##bits, Signed)

#define REAL_KERNELS(name, Type)                                                                                       \
  KERNEL(sum_##name, Type, a + b)                                                                                      \
  KERNEL(prod_##name, Type, (a * b))                                                                                   \
  ORDER_KERNELS(name, Type)                                                                                            \
  typedef struct {                                                                                                     \
    Type re, im;                                                                                                       \
  } Complex_##name;                                                                                                    \
  KERNEL(prod_complex_##name, Complex_##name, (Complex_##name){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re})

#define PAIR_KERNELS(name, Value, Index)                                                                               \
  typedef struct __attribute__((packed)) {                                                                             \
    Value value;                                                                                                       \
    Index index;                                                                                                       \
  } Pair_##name;                                                                                                       \
  KERNEL(minloc_##name, Pair_##name, a.value < b.value || (a.value == b.value && a.index < b.index) ? a : b)           \
  KERNEL(maxloc_##name, Pair_##name, a.value > b.value || (a.value == b.value && a.index < b.index) ? a : b)

/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
INTEGER_KERNELS(8, int8_t, uint8_t)
INTEGER_KERNELS(16, int16_t, uint16_t)
INTEGER_KERNELS(32, int32_t, uint32_t)
INTEGER_KERNELS(64, int64_t, uint64_t)
INTEGER_KERNELS(128, __int128, unsigned __int128)
ORDER_KERNELS(uint8, uint8_t)
ORDER_KERNELS(uint16, uint16_t)
ORDER_KERNELS(uint32, uint32_t)
ORDER_KERNELS(uint64, uint64_t)
#ifdef __FLT16_MAX__
REAL_KERNELS(half, _Float16)
#endif
REAL_KERNELS(float, float)
REAL_KERNELS(double, double)
REAL_KERNELS(long_double, long double)
REAL_KERNELS(quad, Quad)
PAIR_KERNELS(short_int, short, int)
PAIR_KERNELS(int_int, int, int)
PAIR_KERNELS(long_int, long, int)
PAIR_KERNELS(float_int, float, int)
PAIR_KERNELS(double_int, double, int)
PAIR_KERNELS(long_double_int, long double, int)
PAIR_KERNELS(float_float, float, float)
PAIR_KERNELS(double_double, double, double)

#define INTEGER_ROW(bits, order) \
  {sum_##bits, prod_##bits, min_##order, max_##order, land_##bits, lor_##bits, lxor_##bits, band_##bits, bor_##bits, \
   bxor_##bits}
#define REAL_ROW(name) {sum_##name, prod_##name, min_##name, max_##name}
#define COMPLEX_ROW(name) {sum_##name, prod_complex_##name}
#define PAIR_ROW(name) {[OP_MINLOC] = minloc_##name, [OP_MAXLOC] = maxloc_##name}

typedef const Kernel Table[FORMAT_COUNT][OP_COUNT];

static Table scalars = {
  [FORMAT_INT8] = INTEGER_ROW(8, int8),    [FORMAT_UINT8] = INTEGER_ROW(8, uint8),
  [FORMAT_INT16] = INTEGER_ROW(16, int16), [FORMAT_UINT16] = INTEGER_ROW(16, uint16),
  [FORMAT_INT32] = INTEGER_ROW(32, int32), [FORMAT_UINT32] = INTEGER_ROW(32, uint32),
  [FORMAT_INT64] = INTEGER_ROW(64, int64), [FORMAT_UINT64] = INTEGER_ROW(64, uint64),
  [FORMAT_INT128] = INTEGER_ROW(128, int128),
#ifdef __FLT16_MAX__
  [FORMAT_HALF] = REAL_ROW(half),
#endif
  [FORMAT_FLOAT] = REAL_ROW(float),             [FORMAT_DOUBLE] = REAL_ROW(double),
  [FORMAT_LONG_DOUBLE] = REAL_ROW(long_double), [FORMAT_QUAD] = REAL_ROW(quad)};

static Table complexes = {
#ifdef __FLT16_MAX__
  [FORMAT_HALF] = COMPLEX_ROW(half),
#endif
  [FORMAT_FLOAT] = COMPLEX_ROW(float),             [FORMAT_DOUBLE] = COMPLEX_ROW(double),
  [FORMAT_LONG_DOUBLE] = COMPLEX_ROW(long_double), [FORMAT_QUAD] = COMPLEX_ROW(quad)};

static Table integer_indexed = {
  [FORMAT_INT16] = PAIR_ROW(short_int),   [FORMAT_INT32] = PAIR_ROW(int_int),
  [FORMAT_INT64] = PAIR_ROW(long_int),    [FORMAT_FLOAT] = PAIR_ROW(float_int),
  [FORMAT_DOUBLE] = PAIR_ROW(double_int), [FORMAT_LONG_DOUBLE] = PAIR_ROW(long_double_int)};

static Table real_indexed = {[FORMAT_FLOAT] = PAIR_ROW(float_float), [FORMAT_DOUBLE] = PAIR_ROW(double_double)};
/* clang-format on */

Kernel kernel_for(OpNumber op, const Datatype* element)
{
  Format format = element->named->format;
  switch (element->named->family) {
    case FAMILY_INTEGER:
    case FAMILY_REAL:
      return scalars[format][op];
    case FAMILY_LOGICAL:
      return op >= OP_LAND && op <= OP_LXOR ? scalars[format][op] : NULL;
    case FAMILY_BYTE:
      return op >= OP_BAND && op <= OP_BXOR ? scalars[format][op] : NULL;
    case FAMILY_COMPLEX:
      return complexes[format][op];
    case FAMILY_PAIR:
      return (element->blocks[1].type->named->family == FAMILY_REAL ? real_indexed : integer_indexed)[format][op];
    default:
      return NULL;
  }
}

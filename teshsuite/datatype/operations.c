/* Every predefined operation on a type of each family and width, against C's own operators. */
#include "check.h"

#include <complex.h>
#include <stdbool.h>
#include <stdint.h>

enum { COUNT = 1237 }; /* more than a piece of a scattered reduction holds, and no multiple of a vector */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
/* Reduces dense items, and then every second one. */
#define TRY(Type, datatype, op, make, expected)                                                                        \
  for (int step = 1; step <= 2; step++) {                                                                              \
    static Type in[COUNT], inout[COUNT], before[COUNT];                                                                \
    MPI_Datatype whole;                                                                                                \
    MPI_Type_vector(COUNT / step, 1, step, datatype, &whole);                                                          \
    MPI_Type_commit(&whole);                                                                                           \
    for (int i = 0; i < COUNT; i++) {                                                                                  \
      in[i] = (Type)make;                                                                                              \
      before[i] = inout[i] = (Type)make;                                                                               \
    }                                                                                                                  \
    CHECK(MPI_Reduce_local(in, inout, 1, whole, op) == MPI_SUCCESS);                                                   \
    for (int i = 0; i < COUNT / step * step; i++) {                                                                    \
      Type a = in[i], b = before[i], result = inout[i];                                                                \
      CHECK(i % step ? SAME(result, b) : SAME(result, (expected)));                                                    \
    }                                                                                                                  \
    MPI_Type_free(&whole);                                                                                             \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

static unsigned long long seed;
#define SMALL ((int)draw(&seed, 9) - 4)
#define SAME(x, y) ((x) == (__typeof__(x))(y))

#define ARITHMETIC(Type, datatype, make)                                                                               \
  TRY(Type, datatype, MPI_SUM, make, a + b) TRY(Type, datatype, MPI_PROD, make, (a * b))
#define ORDERED(Type, datatype)                                                                                        \
  TRY(Type, datatype, MPI_MIN, SMALL, a < b ? a : b) TRY(Type, datatype, MPI_MAX, SMALL, a > b ? a : b)
#define LOGICAL(Type, datatype)                                                                                        \
  TRY(Type, datatype, MPI_LAND, SMALL, (a && b))                                                                       \
  TRY(Type, datatype, MPI_LOR, SMALL, a || b) TRY(Type, datatype, MPI_LXOR, SMALL, !a != !b)
#define BITWISE(Type, datatype)                                                                                        \
  TRY(Type, datatype, MPI_BAND, SMALL, (a & b))                                                                        \
  TRY(Type, datatype, MPI_BOR, SMALL, a | b) TRY(Type, datatype, MPI_BXOR, SMALL, a ^ b)
#define INTEGER(Type, datatype)                                                                                        \
  ARITHMETIC(Type, datatype, SMALL) ORDERED(Type, datatype) LOGICAL(Type, datatype) BITWISE(Type, datatype)
#define REAL(Type, datatype) ARITHMETIC(Type, datatype, SMALL) ORDERED(Type, datatype)

static void scalars(void)
{
  /* clang-format off */
  INTEGER(int8_t, MPI_SIGNED_CHAR) INTEGER(uint8_t, MPI_UINT8_T) INTEGER(short, MPI_INTEGER2) INTEGER(int, MPI_INT)
  INTEGER(unsigned, MPI_UNSIGNED) INTEGER(long, MPI_AINT) INTEGER(uint64_t, MPI_UNSIGNED_LONG)
  INTEGER(__int128, MPI_INTEGER16) ORDERED(uint16_t, MPI_UNSIGNED_SHORT)
  REAL(float, MPI_REAL) REAL(double, MPI_DOUBLE) REAL(long double, MPI_LONG_DOUBLE)
  ARITHMETIC(float complex, MPI_COMPLEX, (SMALL + SMALL * I))
  ARITHMETIC(double complex, MPI_C_DOUBLE_COMPLEX, (SMALL + SMALL * I))
  ARITHMETIC(long double complex, MPI_CXX_LONG_DOUBLE_COMPLEX, (SMALL + SMALL * I))
  LOGICAL(bool, MPI_C_BOOL) LOGICAL(int, MPI_LOGICAL) BITWISE(uint8_t, MPI_BYTE)
#ifdef __SIZEOF_FLOAT128__
  REAL(__float128, MPI_REAL16)
#endif
  /* clang-format on */
}

#undef SAME
#define SAME(x, y) ((x).value == (y).value && (x).index == (y).index)
#define PAIR(Value, Index, datatype)                                                                                   \
  do {                                                                                                                 \
    typedef struct {                                                                                                   \
      Value value;                                                                                                     \
      Index index;                                                                                                     \
    } Pair;                                                                                                            \
    TRY(Pair, datatype, MPI_MINLOC, ((Pair){SMALL, SMALL}),                                                            \
        (a.value == b.value ? a.index < b.index : a.value < b.value) ? a : b)                                          \
    TRY(Pair, datatype, MPI_MAXLOC, ((Pair){SMALL, SMALL}),                                                            \
        (a.value == b.value ? a.index < b.index : a.value > b.value) ? a : b)                                          \
  } while (0)

static void pairs(void)
{
  PAIR(short, int, MPI_SHORT_INT);
  PAIR(int, int, MPI_2INTEGER);
  PAIR(long, int, MPI_LONG_INT);
  PAIR(float, int, MPI_FLOAT_INT);
  PAIR(double, int, MPI_DOUBLE_INT);
  PAIR(long double, int, MPI_LONG_DOUBLE_INT);
  PAIR(float, float, MPI_2REAL);
  PAIR(double, double, MPI_2DOUBLE_PRECISION);
}

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  scalars();
  pairs();
  double in[2] = {0}, inout[2] = {0};
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_DOUBLE, MPI_BAND), MPI_ERR_OP);
  CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_DOUBLE_COMPLEX, MPI_MAX), MPI_ERR_OP);
  CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_INT, MPI_MAXLOC), MPI_ERR_OP);
  CHECK_ERROR(MPI_Reduce_local(in, inout, 1, MPI_INT, MPI_REPLACE), MPI_ERR_OP);
  MPI_Finalize();
  return 0;
}

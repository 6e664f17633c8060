/* The constructors: which elements they select, their bounds, and what envelope and contents tell of them. */
#include "check.h"

#include <string.h>

enum { MOST = 512 };
static int indices[MOST]; /* each holds its own index, so packing shows what a type selects */

/* Frees the type. */
static void check_selects(MPI_Datatype type, int count, const int* expected, MPI_Aint extent_in_ints)
{
  int packed[MOST], position = 0, restored[MOST] = {0};
  MPI_Aint lower, extent;
  MPI_Type_commit(&type);
  MPI_Pack(indices, 1, type, packed, sizeof packed, &position, MPI_COMM_SELF);
  CHECK(position == count * (int)sizeof(int) && memcmp(packed, expected, position) == 0);
  MPI_Sendrecv(indices, 1, type, 0, 0, restored, 1, type, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  for (int i = 0; i < count; i++)
    CHECK(restored[expected[i]] == expected[i]);
  MPI_Type_get_extent(type, &lower, &extent);
  CHECK(extent == extent_in_ints * (MPI_Aint)sizeof(int));
  MPI_Type_free(&type);
}

static void lists(void)
{
  MPI_Datatype type;
  MPI_Type_vector(3, 2, 4, MPI_INT, &type);
  check_selects(type, 6, (int[]){0, 1, 4, 5, 8, 9}, 10);
  MPI_Type_create_hvector_c(2, 1, 12, MPI_2INT, &type);
  check_selects(type, 4, (int[]){0, 1, 3, 4}, 5);
  MPI_Type_indexed(3, (int[]){2, 0, 1}, (int[]){5, 100, 1}, MPI_INT, &type);
  check_selects(type, 3, (int[]){5, 6, 1}, 6);
  MPI_Type_create_hindexed_block(2, 2, (MPI_Aint[]){16, 4}, MPI_INT, &type);
  check_selects(type, 4, (int[]){4, 5, 1, 2}, 5);

  MPI_Datatype marked; /* markers stay the bounds of what is made from their type */
  MPI_Type_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){-4, 0, 8}, (MPI_Datatype[]){MPI_LB, MPI_INT, MPI_UB}, &marked);
  MPI_Type_create_struct(2, (int[]){2, 1}, (MPI_Aint[]){0, 400}, (MPI_Datatype[]){marked, MPI_INT}, &type);
  MPI_Type_free(&marked);
  check_selects(type, 3, (int[]){0, 3, 100}, 6);
}

/* Subarrays and distributed arrays of up to three dimensions, against a test of each element. */
static void arrays(unsigned long long seed)
{
  int dimensions = 1 + (int)draw(&seed, 3), order = draw(&seed, 2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
  int sizes[3], parts[3], starts[3], kinds[3], arguments[3], blocks[3], grid[3], place[3];
  int total = 1, size = 1, rank = 0;
  for (int i = 0; i < dimensions; i++) {
    total *= sizes[i] = 1 + (int)draw(&seed, 8);
    starts[i] = (int)draw(&seed, sizes[i]);
    parts[i] = 1 + (int)draw(&seed, sizes[i] - starts[i]);
    kinds[i] = (int[]){MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC}[draw(&seed, 3)];
    size *= grid[i] = kinds[i] == MPI_DISTRIBUTE_NONE ? 1 : 1 + (int)draw(&seed, 4);
    place[i] = (int)draw(&seed, grid[i]);
    rank = rank * grid[i] + place[i];
    int extra = (int)draw(&seed, 3);
    blocks[i] = extra + (kinds[i] == MPI_DISTRIBUTE_CYCLIC ? 1 : (sizes[i] + grid[i] - 1) / grid[i]);
    arguments[i] = extra ? blocks[i] : MPI_DISTRIBUTE_DFLT_DARG;
  }
  int inside[MOST], owned[MOST], inside_count = 0, owned_count = 0;
  for (int element = 0; element < total; element++) {
    int is_inside = 1, is_owned = 1;
    for (int step = 0, rest = element; step < dimensions; step++) {
      int i = order == MPI_ORDER_C ? dimensions - 1 - step : step, index = rest % sizes[i];
      is_inside &= index >= starts[i] && index < starts[i] + parts[i];
      is_owned &= index / blocks[i] % grid[i] == place[i];
      rest /= sizes[i];
    }
    if (is_inside)
      inside[inside_count++] = element;
    if (is_owned)
      owned[owned_count++] = element;
  }
  MPI_Datatype type;
  MPI_Type_create_subarray(dimensions, sizes, parts, starts, order, MPI_INT, &type);
  check_selects(type, inside_count, inside, total);
  MPI_Type_create_darray(size, rank, dimensions, sizes, kinds, arguments, grid, order, MPI_INT, &type);
  check_selects(type, owned_count, owned, total);
}

static void large_contents(void)
{
  const MPI_Count big = 5000000000;
  MPI_Datatype type, old;
  MPI_Count counts[4], values[3], size;
  int combiner, integers[2], small;
  MPI_Type_create_subarray_c(1, (MPI_Count[]){2 * big}, &big, (MPI_Count[]){7}, MPI_ORDER_C, MPI_SHORT, &type);
  MPI_Type_get_envelope_c(type, &counts[0], &counts[1], &counts[2], &counts[3], &combiner);
  CHECK(counts[0] == 2 && counts[1] == 0 && counts[2] == 3 && counts[3] == 1 && combiner == MPI_COMBINER_SUBARRAY);
  MPI_Type_get_contents_c(type, 2, 0, 3, 1, integers, NULL, values, &old);
  CHECK(integers[0] == 1 && integers[1] == MPI_ORDER_C && old == MPI_SHORT);
  CHECK(values[0] == 2 * big && values[1] == big && values[2] == 7);
  CHECK_ERROR(MPI_Type_get_envelope(type, &small, &small, &small, &combiner), MPI_ERR_TYPE);
  MPI_Type_size(type, &small);
  MPI_Type_size_c(type, &size);
  CHECK(small == MPI_UNDEFINED && size == 2 * big);
  CHECK_ERROR(MPI_Type_contiguous_c(big, type, &old), MPI_ERR_COUNT);
  MPI_Type_free(&type);
}

static void predefined(void)
{
  MPI_Datatype type, again;
  int size;
  MPI_Type_create_f90_real(7, MPI_UNDEFINED, &type);
  MPI_Type_create_f90_real(7, MPI_UNDEFINED, &again);
  MPI_Type_size(type, &size);
  CHECK(type == again && size == 8);
  CHECK_ERROR(MPI_Type_free(&again), MPI_ERR_TYPE);
  CHECK_ERROR(MPI_Type_create_f90_integer(39, &type), MPI_ERR_ARG);
  MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &type);
  CHECK(type == MPI_COMPLEX16);
  MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &type);
  MPI_Type_get_value_index(MPI_DOUBLE, MPI_CHAR, &again);
  CHECK(type == MPI_DOUBLE_INT && again == MPI_DATATYPE_NULL);
}

static void external32(void)
{
  struct {
    long double real;
    long integer;
    float complex_parts[2];
  } value = {-1.5L, -2, {1, 2}}, restored = {0};
  const unsigned char expected[28] = {0xbf, 0xff, 0x80, [16] = 0xff, 0xff, 0xff, 0xfe, 0x3f, 0x80, 0, 0, 0x40};
  unsigned char packed[28];
  MPI_Datatype type;
  MPI_Aint size, position = 0;
  MPI_Type_create_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){0, 16, 24},
                         (MPI_Datatype[]){MPI_LONG_DOUBLE, MPI_LONG, MPI_C_COMPLEX}, &type);
  MPI_Type_commit(&type);
  MPI_Pack_external_size("external32", 1, type, &size);
  CHECK_ERROR(MPI_Pack_external("external32", &value, 1, type, packed, 27, &position), MPI_ERR_TRUNCATE);
  MPI_Pack_external("external32", &value, 1, type, packed, 28, &position);
  CHECK(size == 28 && position == 28 && memcmp(packed, expected, 28) == 0);
  MPI_Unpack_external("external32", packed, 28, &(MPI_Aint){0}, &restored, 1, type);
  CHECK(restored.real == -1.5L && restored.integer == -2 && restored.complex_parts[1] == 2);
  MPI_Type_free(&type);
}

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  for (int i = 0; i < MOST; i++)
    indices[i] = i;
  lists();
  for (int seed = 0; seed < 2000; seed++)
    arrays(seed);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  large_contents();
  predefined();
  external32();
  MPI_Finalize();
  return 0;
}

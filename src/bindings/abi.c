#include "bindings/abi.h"

#include "mpi/core/error.h"
#include "mpi/datatype/datatype.h"

#include <ctype.h>
#include <string.h>

static void put_size(Info* info, const char* key, MPI_Count size)
{
  char* value = text_format("%lld", (long long)size);
  info_put(info, key, value);
  free(value);
}

int abi_get_info(Info** info)
{
  *info = info_new();
  put_size(*info, "mpi_aint_size", sizeof(MPI_Aint));
  put_size(*info, "mpi_count_size", sizeof(MPI_Count));
  put_size(*info, "mpi_offset_size", sizeof(MPI_Offset));
  return MPI_SUCCESS;
}

/* "mpi_real8_supported" from "MPI_REAL8" and "supported". */
static char* key_for(const char* type_name, const char* property)
{
  char* key = text_format("%s_%s", type_name, property);
  for (char* letter = key; *letter; letter++)
    *letter = (char)tolower(*letter);
  return key;
}

int abi_get_fortran_info(Info** info)
{
  static const char* const sized[] = {"MPI_LOGICAL", "MPI_INTEGER", "MPI_REAL", "MPI_DOUBLE_PRECISION"};
  static const char* const optional[] = {"MPI_LOGICAL1",  "MPI_LOGICAL2",  "MPI_LOGICAL4",      "MPI_LOGICAL8",
                                         "MPI_LOGICAL16", "MPI_INTEGER1",  "MPI_INTEGER2",      "MPI_INTEGER4",
                                         "MPI_INTEGER8",  "MPI_INTEGER16", "MPI_REAL2",         "MPI_REAL4",
                                         "MPI_REAL8",     "MPI_REAL16",    "MPI_COMPLEX4",      "MPI_COMPLEX8",
                                         "MPI_COMPLEX16", "MPI_COMPLEX32", "MPI_DOUBLE_COMPLEX"};
  *info = info_new();
  for (size_t i = 0; i < COUNT_OF(sized); i++) {
    char* key = key_for(sized[i], "size");
    put_size(*info, key, datatype_named(sized[i])->size);
    free(key);
  }
  for (size_t i = 0; i < COUNT_OF(optional); i++) {
    char* key = key_for(optional[i], "supported");
    info_put(*info, key, datatype_named(optional[i]) ? "true" : "false");
    free(key);
  }
  return MPI_SUCCESS;
}

static int refuse_change(void)
{
  return error_raise(MPI_ERR_ABI, "the library already knows the properties of its Fortran compiler");
}

int abi_set_fortran_info(UNUSED const Info* info)
{
  return refuse_change();
}

int abi_get_fortran_booleans(int size, void* truth, void* falsehood, bool* known)
{
  if (size < 1 || size > 16 || (size & (size - 1)))
    return error_raise(MPI_ERR_ARG, "argument logical_size: no LOGICAL has %d bytes", size);
  memset(falsehood, 0, size);
  memset(truth, 0, size);
  ((char*)truth)[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0 : size - 1] = 1;
  *known = true;
  return MPI_SUCCESS;
}

int abi_set_fortran_booleans(UNUSED int size, UNUSED const void* truth, UNUSED const void* falsehood)
{
  return refuse_change();
}

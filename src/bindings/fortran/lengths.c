/* The lengths of arrays that Fortran has to convert and that no argument gives. */
#include "bindings/collectives.h"
#include "bindings/fortran/call.h"

/* NULL for a bad handle, which the C function will report. */
static const Comm* comm_of(const int* handle)
{
  return rank_current ? (Comm*)handle_object(process_current(), fortran_handle(handle), OBJECT_COMM) : NULL;
}

MPI_Count fortran_block_count(void* buffer, const int* comm, unsigned layout)
{
  const Comm* found = comm_of(comm);
  if (!found || fortran_address(buffer) == MPI_IN_PLACE || (layout & (SOURCES | DESTINATIONS) && !found->topology))
    return 0;
  return block_count(found, layout);
}

bool fortran_is_root(const int* root, const int* comm)
{
  return comm_of(comm) && comm_of(comm)->rank == *root;
}

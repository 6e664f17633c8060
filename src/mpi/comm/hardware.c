#include "mpi/comm/hardware.h"

#include "mpi/comm/assemble.h"
#include "mpi/comm/session.h"
#include "mpi/core/error.h"

#include <strings.h>

static const char* const resource_key = "mpi_hw_resource_type";
static const char* const host_resource = "hwloc://Machine";

static bool names_host(const char* resource)
{
  return resource && (strcasecmp(resource, "mpi_shared_memory") == 0 || strcasecmp(resource, host_resource) == 0 ||
                      strcasecmp(resource, "machine") == 0 || strcasecmp(resource, "host") == 0);
}

static int color_of(int type, const Info* info)
{
  int host = sim_host_index(rank_current->host);
  if (type == MPI_COMM_TYPE_SHARED || type == MPI_COMM_TYPE_HW_UNGUIDED)
    return host;
  if (type != MPI_UNDEFINED && names_host(info_find(info, resource_key)))
    return host;
  const char* set = type == MPI_COMM_TYPE_RESOURCE_GUIDED ? info_find(info, "mpi_pset_name") : NULL;
  Group* group = set ? process_set_group(set) : NULL;
  int color = group ? group_member(group, 0) : MPI_UNDEFINED;
  object_release(group);
  return color;
}

int comm_split_type(Comm* comm, int type, int key, Info* info, Comm** part)
{
  if (type != MPI_UNDEFINED && (type < MPI_COMM_TYPE_SHARED || type > MPI_COMM_TYPE_RESOURCE_GUIDED))
    return error_raise(MPI_ERR_ARG, "split_type is %d, which is none of the MPI_COMM_TYPE_ constants", type);
  int error = comm_divide(comm, color_of(type, info), key, true, part);
  if (error || !*part || type != MPI_COMM_TYPE_HW_UNGUIDED)
    return error;
  if (comm_seat_count(*part) == comm_seat_count(comm)) { /* an unguided split must give a strict subset */
    object_release(*part);
    *part = NULL;
  } else if (info && !info->object.predefined) {
    info_put(info, resource_key, host_resource);
  }
  return MPI_SUCCESS;
}

int hardware_get_info(Info** info)
{
  *info = info_new();
  info_put(*info, host_resource, "true");
  return MPI_SUCCESS;
}

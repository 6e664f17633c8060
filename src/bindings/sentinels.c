#include "bindings/sentinels.h"

#include <stdalign.h>

alignas(64) FortranSentinels orrerysentinels_;

EXPORT MPI_Fint* MPI_F_STATUS_IGNORE = (MPI_Fint*)&orrerysentinels_.status_ignore;
EXPORT MPI_Fint* MPI_F_STATUSES_IGNORE = (MPI_Fint*)&orrerysentinels_.statuses_ignore;
EXPORT MPI_F08_status* MPI_F08_STATUS_IGNORE = &orrerysentinels_.status_ignore;
EXPORT MPI_F08_status* MPI_F08_STATUSES_IGNORE = &orrerysentinels_.statuses_ignore;

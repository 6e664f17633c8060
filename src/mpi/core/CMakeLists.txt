orrery_room(core USES room_runtime mpi_values)

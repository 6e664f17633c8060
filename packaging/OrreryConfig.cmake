# find_package(Orrery) gives the library Orrery::mpi and the command Orrery::smpirun.
if(NOT TARGET Orrery::mpi)
  get_filename_component(Orrery_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(Orrery::mpi SHARED IMPORTED)
  set_target_properties(Orrery::mpi PROPERTIES IMPORTED_LOCATION "${Orrery_PREFIX}/lib/libmpi_abi.so.1"
                                               INTERFACE_INCLUDE_DIRECTORIES "${Orrery_PREFIX}/include"
                                               INTERFACE_COMPILE_OPTIONS -fstack-clash-protection)
  add_executable(Orrery::smpirun IMPORTED)
  set_target_properties(Orrery::smpirun PROPERTIES IMPORTED_LOCATION "${Orrery_PREFIX}/bin/smpirun")
endif()

# The rooms, lowest first. Each includes only those before it; teshsuite/structure checks that against this list.
set(rooms base sim runtime instr protocol storage mpi/core mpi/datatype mpi/p2p mpi/coll mpi/comm mpi/rma mpi/io bindings
          recording check launcher)
foreach(room IN LISTS rooms)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${room}/CMakeLists.txt")
    add_subdirectory(${room})
  endif()
endforeach()

add_library(mpi_abi SHARED bindings/library.c)
orrery_library_part(mpi_abi)
get_property(parts GLOBAL PROPERTY ORRERY_ROOMS)
foreach(part IN LISTS parts)
  target_sources(mpi_abi PRIVATE $<TARGET_OBJECTS:${part}>)
endforeach()
target_link_libraries(mpi_abi PRIVATE ${parts})
# Nothing may be bound lazily: the loader would look into a program whose pages are being swapped.
target_link_options(mpi_abi PRIVATE LINKER:-z,now LINKER:--as-needed)
orrery_load_without_ns3(mpi_abi)
target_include_directories(mpi_abi INTERFACE "${PROJECT_BINARY_DIR}/include")
set_target_properties(mpi_abi PROPERTIES SOVERSION 1 INTERFACE_COMPILE_DEFINITIONS ""
                                         INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_BINARY_DIR}/include")

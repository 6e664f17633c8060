# mpif.h, the modules mpi and mpi_f08, and the routines behind them. All but the modules is C.
set(generated "${PROJECT_BINARY_DIR}/generated")
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(bindings_fortran OBJECT ${sources} ${ORRERY_FORTRAN_ROUTINES})
orrery_library_part(bindings_fortran)
target_link_libraries(bindings_fortran PRIVATE room_bindings)
set_property(GLOBAL APPEND PROPERTY ORRERY_ROOMS bindings_fortran)

# The routines only pass arguments on, and there are thousands: the compiler's care would cost minutes and gain nothing.
set_target_properties(bindings_fortran PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
set_source_files_properties(${ORRERY_FORTRAN_ROUTINES} PROPERTIES GENERATED ON
                            COMPILE_OPTIONS "-O0;-g0;-fno-sanitize=all;-Wno-unused-parameter")

set(include "${PROJECT_BINARY_DIR}/include")
add_custom_command(
  OUTPUT "${generated}/modules.o"
  BYPRODUCTS "${include}/mpi.mod" "${include}/mpi_f08.mod" "${include}/mpi_orrery_common.mod" "${include}/mpif.h"
  COMMAND "${ORRERY_FORTRAN_COMPILER}" -O -fPIC -ffree-line-length-none -J "${include}" -c modules.f90
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different mpif.h "${include}"
  WORKING_DIRECTORY "${generated}"
  DEPENDS generate_bindings "${generated}/modules.f90" "${generated}/mpif.h"
  COMMENT "Compiling the Fortran modules"
  VERBATIM)
add_custom_target(fortran_modules DEPENDS "${generated}/modules.o")
add_dependencies(bindings_fortran fortran_modules)
target_link_libraries(bindings_fortran INTERFACE "${generated}/modules.o")

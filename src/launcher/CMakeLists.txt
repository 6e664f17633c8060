# The commands find the library and the headers from their own place, so the build and an installation look alike.
add_library(launcher_common STATIC prefix.c)
orrery_library_part(launcher_common)
target_link_libraries(launcher_common PUBLIC room_base)

function(orrery_command name)
  add_executable(${name} ${ARGN})
  orrery_library_part(${name})
  target_link_libraries(${name} PRIVATE launcher_common)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  add_dependencies(${name} mpi_abi)
endfunction()

orrery_command(smpirun smpirun.c contents.c first_library.c preload.c supervisor.c
               ../runtime/launch/command_line.c ../runtime/launch/rank_variables.c)
target_link_libraries(smpirun PRIVATE mpi_values)
add_dependencies(smpirun layers auditor replay)

# It is loaded into programs that know nothing of Orrery, where a sanitizer's runtime could not start.
add_library(auditor MODULE auditor.c contents.c)
orrery_library_part(auditor)
target_compile_options(auditor PRIVATE -fno-sanitize=all)
target_link_options(auditor PRIVATE -fno-sanitize=all)
set_target_properties(auditor PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/layers")
install(TARGETS auditor DESTINATION lib/layers)

add_executable(watch-inputs watch_inputs.c)
orrery_library_part(watch-inputs)
target_link_libraries(watch-inputs PRIVATE room_base)
set_target_properties(watch-inputs PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/orrery")
install(TARGETS watch-inputs DESTINATION lib/orrery)

function(orrery_wrapper name compiler variable)
  orrery_command(${name} wrapper.c)
  target_compile_definitions(${name} PRIVATE COMPILER="${compiler}" COMPILER_VARIABLE="${variable}"
                             FOR_FORTRAN=$<STREQUAL:${variable},ORRERY_FC> SANITIZED=$<BOOL:${ORRERY_SANITIZE}>)
endfunction()

orrery_wrapper(smpicc "${CMAKE_C_COMPILER}" ORRERY_CC)
orrery_wrapper(smpicxx "${CMAKE_CXX_COMPILER}" ORRERY_CXX)
if(TARGET bindings_fortran)
  orrery_wrapper(smpif90 "${ORRERY_FORTRAN_COMPILER}" ORRERY_FC)
  orrery_wrapper(smpiff "${ORRERY_FORTRAN_COMPILER}" ORRERY_FC)
endif()

configure_file(check.specs "${PROJECT_BINARY_DIR}/lib/check.specs" COPYONLY)
install(FILES check.specs DESTINATION lib)

# Debian links SimGrid with 15 libraries of ns-3, and loading them would be two thirds of a short run. They serve only
# network/model:ns-3, which Orrery refuses. So one small library takes their names, with functions that do nothing;
# SimGrid calls a few constructors among them when it is loaded. Without its folder, the loader takes the real ones.

# orrery_load_without_ns3(TARGET) has the shared library TARGET, which needs SimGrid, find that one first.
function(orrery_load_without_ns3 target)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${SIMGRID_LIBRARY}")
  execute_process(COMMAND "${CMAKE_READELF}" --wide --dynamic --dyn-syms "${SIMGRID_LIBRARY}" OUTPUT_VARIABLE listing
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "libns3[-.a-z0-9]+" names "${listing}")
  if(NOT names)
    return()
  endif()

  string(REGEX MATCHALL "(FUNC|OBJECT) +GLOBAL +DEFAULT +UND _Z[A-Z]*3ns3[A-Za-z0-9_]*" symbols "${listing}")
  list(TRANSFORM symbols REPLACE "^FUNC.* (.*)" "long \\1(void) { return 0@end@ }")
  list(TRANSFORM symbols REPLACE "^OBJECT.* (.*)" "char \\1[1024]@end@")
  list(JOIN symbols "\n" source)
  string(REPLACE "@end@" ";" source "${source}")
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/without_ns3.c" CONTENT "${source}\n")

  set(folder orrery/without-ns3)
  add_library(without_ns3 MODULE "${PROJECT_BINARY_DIR}/generated/without_ns3.c")
  target_compile_options(without_ns3 PRIVATE -fno-sanitize=all)
  set_target_properties(without_ns3 PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/${folder}")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib/${folder}")
  foreach(name IN LISTS names)
    file(CREATE_LINK libwithout_ns3.so "${PROJECT_BINARY_DIR}/lib/${folder}/${name}" SYMBOLIC)
  endforeach()
  install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/${folder}" DESTINATION lib/orrery)

  # DT_RPATH, unlike DT_RUNPATH, also holds for what the target's own libraries need.
  add_dependencies(${target} without_ns3)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/${folder}"
                                             INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

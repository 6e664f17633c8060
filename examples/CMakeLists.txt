# Every C file here is one program, built as build/examples/NAME.
file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS programs)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(example_${name} "${source}")
  target_link_libraries(example_${name} PRIVATE mpi_abi m)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()

orrery_room(check USES room_bindings)
# With any sanitizer on, GCC declares these hooks itself, with other types.
set_source_files_properties(program/instrumentation.c program/access_hooks.c PROPERTIES
                            COMPILE_OPTIONS -fno-sanitize=all)

add_library(orrery_check STATIC program/access_hooks.c)
orrery_library_part(orrery_check)
target_link_libraries(orrery_check PRIVATE mpi_values)
target_compile_definitions(orrery_check PRIVATE LINKED_INTO_PROGRAM)
target_compile_options(orrery_check PRIVATE -O2 -g0)
set_target_properties(orrery_check PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF
                                              ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
install(TARGETS orrery_check DESTINATION lib)

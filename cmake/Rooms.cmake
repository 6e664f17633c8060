# A room is one folder of src/: a static library of all the sources below it, and a part of libmpi_abi.

# orrery_room(NAME [USES library...] [EXCEPT regex]) makes the target room_NAME from the current folder.
function(orrery_room name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCEPT" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c *.cpp)
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCEPT}")
  endif()
  add_library(room_${name} STATIC ${sources})
  orrery_library_part(room_${name})
  target_link_libraries(room_${name} PUBLIC ${arg_USES})
  set_property(GLOBAL APPEND PROPERTY ORRERY_ROOMS room_${name})
endfunction()

# Gives a target the settings of code that goes into libmpi_abi.
function(orrery_library_part target)
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_compile_definitions(${target} PUBLIC _GNU_SOURCE ORRERY_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>" ${ORRERY_TUNING})
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON INTERPROCEDURAL_OPTIMIZATION ${ORRERY_LTO})
endfunction()

# Makes an MPI program of each C file in the current folder, as the target PREFIX_NAME.
function(orrery_programs prefix)
  file(GLOB programs CONFIGURE_DEPENDS *.c)
  foreach(source IN LISTS programs)
    get_filename_component(name "${source}" NAME_WE)
    add_executable(${prefix}_${name} "${source}")
    target_link_libraries(${prefix}_${name} PRIVATE mpi_abi m)
    set_target_properties(${prefix}_${name} PROPERTIES OUTPUT_NAME ${name})
  endforeach()
endfunction()

# Tests are found by where they lie:
#   AREA/NAME.c, AREA/NAME.cpp   an MPI program, built as build/teshsuite/AREA/NAME
#   AREA/NAME.tesh               the test AREA/NAME, which run-tesh starts in an empty folder
#   AREA/CMakeLists.txt          anything else that the area needs
#   unit/ROOM/*.cpp              Catch2 tests of that room, together the test unit/ROOM
find_package(Catch2 REQUIRED)
find_program(TESH tesh REQUIRED)

function(orrery_test_program area source)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(test_${area}_${name} "${source}")
  target_link_libraries(test_${area}_${name} PRIVATE mpi_abi m)
  target_include_directories(test_${area}_${name} PRIVATE "${PROJECT_SOURCE_DIR}/teshsuite")
  set_target_properties(test_${area}_${name} PROPERTIES
                        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/teshsuite/${area}")
endfunction()

function(orrery_tesh_test name script)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run-tesh" "${PROJECT_BINARY_DIR}" "${ORRERY_PYTHON}"
                                "${TESH}" "${script}" ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

# These run once more as the largest runs do, and must give the same results and times.
set(repeated_on_one_stack "^((arguments|coll|comm|core|datatype|p2p)/.*|rma/windows|failures/(failures|faults)|"
                          "io/(checkpoint|oracle|posix_oracle|processes|semantics|threads|timing)|"
                          "process/(endings|state|streams|time)|threads/(openmp|posix)|checker/cases)$")
list(JOIN repeated_on_one_stack "" repeated_on_one_stack)

function(orrery_tesh_area area)
  file(GLOB programs CONFIGURE_DEPENDS ${area}/*.c ${area}/*.cpp)
  foreach(source IN LISTS programs)
    orrery_test_program(${area} "${source}")
  endforeach()
  file(GLOB scripts CONFIGURE_DEPENDS ${area}/*.tesh)
  foreach(script IN LISTS scripts)
    get_filename_component(name "${script}" NAME_WE)
    orrery_tesh_test(${area}/${name} "${script}")
    if("${area}/${name}" MATCHES "${repeated_on_one_stack}")
      orrery_tesh_test(one-stack/${area}/${name} "${script}" --cfg=orrery/stacks:shared)
    endif()
  endforeach()
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${area}/CMakeLists.txt")
    add_subdirectory(${area})
  endif()
endfunction()

function(orrery_unit_tests room)
  file(GLOB sources CONFIGURE_DEPENDS unit/${room}/*.cpp)
  add_executable(unit_${room} ${sources})
  target_link_libraries(unit_${room} PRIVATE room_${room} Catch2::Catch2WithMain)
  target_include_directories(unit_${room} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_options(unit_${room} PRIVATE -O0 -g1) # Catch2's templates are slow to optimise
  target_compile_definitions(unit_${room} PRIVATE ORRERY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME unit/${room} COMMAND unit_${room})
endfunction()

file(GLOB areas CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
foreach(area IN LISTS areas)
  if(IS_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/${area}")
    orrery_tesh_area(${area})
  endif()
endforeach()

file(GLOB rooms CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/unit" unit/*)
foreach(room IN LISTS rooms)
  if(TARGET room_${room})
    orrery_unit_tests(${room})
  endif()
endforeach()

if(NOT TARGET bindings_fortran)
  set_tests_properties(fortran/bindings fortran/find-mpi released/interface layers/facts layers/fortran
                       checker/fortran io/interfaces recording/real-fortran threads/runtimes PROPERTIES DISABLED ON)
endif()
if(openmpi_VERSION VERSION_GREATER_EQUAL 5) # which has no C++ bindings
  set_tests_properties(layers/cxx-openmpi PROPERTIES DISABLED ON)
endif()
if(NOT EXISTS "${PROJECT_SOURCE_DIR}/.git") # it makes a build of its own, from the last commit
  set_tests_properties(install/package PROPERTIES DISABLED ON)
endif()

# The sanitizers have nothing to add to tests of Python, of packaging and of the source. Debuggers, build systems and
# other toolchains know nothing of their runtime, which cannot start under ulimit -v, and stops at a bad buffer that the
# checker is to find. Ranks share no stack under it.
set(patterns "(advice|pages|install|manual|sweep|calibration|validation|structure|released)/.*" "recording/(real|tool)-.*"
             "trace/(report|reader)" io/libraries "computation/(memory|noise)" tools/debuggers fortran/find-mpi failures/memory
             "launcher/(python|wrappers)" threads/runtimes "layers/(choice|facts|fortran|cxx-.*)"
             "checker/(buffers|toolchains)" "one-stack/.*" process/stacks)
list(JOIN patterns | patterns)
get_property(uninstrumented DIRECTORY PROPERTY TESTS)
list(FILTER uninstrumented INCLUDE REGEX "^(${patterns})$")
set_tests_properties(${uninstrumented} PROPERTIES LABELS uninstrumented)
if(ORRERY_SANITIZE)
  set_tests_properties(${uninstrumented} PROPERTIES DISABLED ON)
endif()

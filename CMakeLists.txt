cmake_minimum_required(VERSION 3.25)
project(Orrery VERSION 0.1.0 DESCRIPTION "A simulated MPI runtime" LANGUAGES C CXX)

option(ORRERY_LTO "Optimise across files when linking" ON)
option(ORRERY_WERROR "Treat compiler warnings as errors" OFF)
option(ORRERY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ORRERY_FORTRAN "Build the Fortran bindings, if gfortran is found" ON)
option(ORRERY_TESTS "Build the tests" OFF)

include(cmake/Settings.cmake)
include(cmake/Python.cmake)
include(cmake/Rooms.cmake)
include(cmake/Bindings.cmake)

install(SCRIPT packaging/spare_simgrid.cmake) # ahead of all else that is installed
add_subdirectory(src)
add_subdirectory(tools)
add_subdirectory(examples)
add_subdirectory(packaging)
if(ORRERY_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(teshsuite)
endif()

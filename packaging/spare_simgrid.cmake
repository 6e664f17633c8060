# Runs first in an installation. SimGrid's commands have the same names as Orrery's, and are scripts.
foreach(command smpicc smpirun)
  set(path "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/${command}")
  if(EXISTS "${path}")
    file(READ "${path}" start LIMIT 2 HEX)
    if(start STREQUAL "2321") # "#!"
      message(FATAL_ERROR "${path} is SimGrid's. Install Orrery elsewhere, with --prefix /opt/orrery for instance.")
    endif()
  endif()
endforeach()

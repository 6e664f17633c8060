# The build folder and an installation have one layout, and nothing in either records where it is:
#   bin  include  lib  lib/pkgconfig  lib/cmake/Orrery  share     and     mpi/bin, with the usual names of MPI's commands
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  # Not /usr/local, where mpi.h would hide that of every other MPI from the compiler.
  set(CMAKE_INSTALL_PREFIX /opt/orrery CACHE PATH "Where cmake --install puts Orrery" FORCE)
endif()

include(CMakePackageConfigHelpers)
configure_file(orrery.pc.in "${PROJECT_BINARY_DIR}/lib/pkgconfig/orrery.pc" @ONLY)
configure_file(OrreryConfig.cmake "${PROJECT_BINARY_DIR}/lib/cmake/Orrery/OrreryConfig.cmake" COPYONLY)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/lib/cmake/Orrery/OrreryConfigVersion.cmake"
                                 COMPATIBILITY SameMinorVersion)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include/*.h")
foreach(header IN LISTS headers)
  configure_file("${PROJECT_SOURCE_DIR}/${header}" "${PROJECT_BINARY_DIR}/${header}" COPYONLY)
endforeach()

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/mpi/bin")
function(orrery_install_command command)
  if(TARGET ${command})
    install(TARGETS ${command} DESTINATION bin)
    foreach(usual_name IN LISTS ARGN)
      file(CREATE_LINK ../../bin/${command} "${PROJECT_BINARY_DIR}/mpi/bin/${usual_name}" SYMBOLIC)
    endforeach()
  endif()
endfunction()

orrery_install_command(smpirun mpiexec mpirun)
orrery_install_command(smpicc mpicc)
orrery_install_command(smpicxx mpicxx mpic++ mpiCC)
orrery_install_command(smpif90 mpifort mpif90)
orrery_install_command(smpiff mpif77)

install(TARGETS mpi_abi DESTINATION lib)
install(DIRECTORY "${PROJECT_BINARY_DIR}/include" "${PROJECT_BINARY_DIR}/mpi" DESTINATION .)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/pkgconfig" "${PROJECT_BINARY_DIR}/lib/cmake" DESTINATION lib)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/platforms" "${PROJECT_SOURCE_DIR}/examples" DESTINATION share/orrery
        PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION share/doc/orrery PATTERN man EXCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" DESTINATION share/doc/orrery OPTIONAL)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/man/" DESTINATION share/man/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGING_INSTALL_PREFIX /opt/orrery)
set(CPACK_PACKAGE_CONTACT "The Orrery project")
set(CPACK_PACKAGE_DESCRIPTION "Orrery runs an unmodified MPI program on a simulated machine and predicts its time.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, libc6-dev, libdw1 | libdw1t64")
file(STRINGS "${PROJECT_SOURCE_DIR}/scripts/packages.txt" companion REGEX "^companion: ")
string(REGEX REPLACE "(^|;)companion: | " ", " companion "${companion}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, gfortran, python3${companion}")
include(CPack)

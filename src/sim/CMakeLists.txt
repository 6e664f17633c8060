find_package(Boost REQUIRED CONFIG COMPONENTS context)
find_package(LibXml2 REQUIRED)
find_library(SIMGRID_LIBRARY simgrid REQUIRED)

orrery_room(sim USES room_base Boost::context LibXml2::LibXml2 "${SIMGRID_LIBRARY}")

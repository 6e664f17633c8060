find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
orrery_room(instr USES room_runtime PkgConfig::JANSSON)

# These programs drive src/sim directly, with no MPI above it.
foreach(driver IN ITEMS compute routes traffic)
  add_executable(sim_${driver} drivers/${driver}.c)
  target_link_libraries(sim_${driver} PRIVATE room_sim)
  set_target_properties(sim_${driver} PROPERTIES OUTPUT_NAME ${driver})
endforeach()

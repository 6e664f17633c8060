# These programs drive src/sim directly, with no MPI above it.
add_executable(sim_traffic drivers/traffic.c)
target_link_libraries(sim_traffic PRIVATE room_sim)
set_target_properties(sim_traffic PROPERTIES OUTPUT_NAME traffic)

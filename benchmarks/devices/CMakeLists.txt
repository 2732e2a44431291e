add_library(drove_bench STATIC bench.c)
target_link_libraries(drove_bench PUBLIC drove_gpu drove_options)

add_executable(check_device check_device.c encoding.c no_commands.c)
target_link_libraries(check_device PRIVATE drove_bench drove_models)

if(DROVE_TESTS)
  add_executable(time_packs time_packs.c)
  target_link_libraries(time_packs PRIVATE drove_bench drove_models)
endif()

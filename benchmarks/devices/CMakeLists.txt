add_library(drove_outing STATIC outing.c)
target_link_libraries(drove_outing PUBLIC drove_gpu drove_options)

add_executable(check_device check_device.c encoding.c)
target_link_libraries(check_device PRIVATE drove_outing drove_models)

if(DROVE_TESTS)
  add_executable(time_packs time_packs.c)
  target_link_libraries(time_packs PRIVATE drove_outing drove_models)
endif()

drove_sources(spec text inputs user_model command spec)
add_library(drove_spec STATIC ${spec})
target_link_libraries(drove_spec PUBLIC drove_core ${CMAKE_DL_LIBS} PRIVATE Iconv::Iconv)

if(DROVE_DEVICE_CHECK_ONLY)
  return()
endif()

add_subdirectory(plot)

add_library(drove_toml STATIC text/toml_tree.cpp)
target_link_libraries(drove_toml PUBLIC drove_core PRIVATE tomlplusplus::tomlplusplus)

drove_sources(results results)
add_library(drove_results STATIC ${results} results/numerals.cpp)
target_include_directories(drove_results SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
target_link_libraries(drove_results PUBLIC drove_core PRIVATE ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES} MPI::MPI_C)

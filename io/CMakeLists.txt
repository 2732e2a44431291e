drove_sources(spec inputs spec)
add_library(drove_spec STATIC ${spec})
target_link_libraries(drove_spec PUBLIC drove_core)

if(DROVE_DEVICE_CHECK_ONLY)
  return()
endif()

add_subdirectory(report)

drove_sources(results results datasets)
add_library(drove_results STATIC ${results} results/numerals.cpp)
target_include_directories(drove_results SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
# A deprecated call does not compile. H5version.h comes first, or it would take the older API that a library may have as
# its default, such as Debian's, and refuse the definition.
target_compile_definitions(drove_results PRIVATE H5_NO_DEPRECATED_SYMBOLS)
target_compile_options(drove_results PRIVATE
  "$<$<COMPILE_LANGUAGE:C>:SHELL:-include H5version.h;-Werror=implicit-function-declaration>")
# A parallel HDF5's headers include MPI's.
target_link_libraries(drove_results PUBLIC drove_spec drove_toml PRIVATE ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES} MPI::MPI_C)

drove_sources(spec text inputs user_model command spec)
if(DROVE_DEVICE_CHECK_ONLY)
  list(REMOVE_ITEM spec text/encoding.c)
endif()
add_library(drove_spec STATIC ${spec})
target_link_libraries(drove_spec PUBLIC drove_core ${CMAKE_DL_LIBS})
string(JOIN " " model ${DROVE_FLAGS_exact} ${DROVE_FLAGS_model})
string(JOIN " " avx2 ${DROVE_FLAGS_avx2})
string(JOIN " " avx512 ${DROVE_FLAGS_avx512})
set_property(SOURCE user_model/compile.c PROPERTY COMPILE_DEFINITIONS
  MODEL_FLAGS="${model}" AVX2_FLAGS="${avx2}" AVX512_FLAGS="${avx512}")

if(DROVE_DEVICE_CHECK_ONLY)
  return()
endif()

target_link_libraries(drove_spec PUBLIC ICU::i18n ICU::uc)
add_subdirectory(plot)

add_library(drove_toml STATIC text/toml_tree.cpp)
target_link_libraries(drove_toml PUBLIC drove_core PRIVATE tomlplusplus::tomlplusplus)

drove_sources(results results)
add_library(drove_results STATIC ${results} results/numerals.cpp)
target_include_directories(drove_results SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
# A deprecated call does not compile. H5version.h comes first, or it would take the older API that a library may have as
# its default, such as Debian's, and refuse the definition.
target_compile_definitions(drove_results PRIVATE H5_NO_DEPRECATED_SYMBOLS)
target_compile_options(drove_results PRIVATE
  "$<$<COMPILE_LANGUAGE:C>:SHELL:-include H5version.h;-Werror=implicit-function-declaration>")
# A parallel HDF5's headers include MPI's.
target_link_libraries(drove_results PUBLIC drove_core PRIVATE ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES} MPI::MPI_C)

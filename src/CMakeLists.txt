# Planning, measuring and stepping, with no MPI, HDF5, OpenCL or hwloc to link.
drove_sources(core base formats trace executor plan measure search sensitivity model run jit runner cpu)
list(REMOVE_ITEM core formats/encoding.c formats/json.c formats/pattern.c runner/worker/messages.c)
add_subdirectory(runner/worker/adapters)
add_library(drove_core STATIC ${core})
target_link_libraries(drove_core PUBLIC drove_embedded drove_adapters Threads::Threads m ${CMAKE_DL_LIBS})
string(JOIN " " model ${DROVE_FLAGS_exact} ${DROVE_FLAGS_model})
string(JOIN " " avx2 ${DROVE_FLAGS_avx2})
string(JOIN " " avx512 ${DROVE_FLAGS_avx512})
set_property(SOURCE jit/compile.c PROPERTY COMPILE_DEFINITIONS
  MODEL_FLAGS="${model}" AVX2_FLAGS="${avx2}" AVX512_FLAGS="${avx512}")
if(DROVE_DEVICE_CHECK_ONLY)
  set_source_files_properties(plan/sobol.c PROPERTIES COMPILE_DEFINITIONS WITHOUT_SOBOL_TABLE)
else()
  target_sources(drove_core PRIVATE formats/encoding.c formats/json.c formats/pattern.c runner/worker/messages.c
    plan/sobol_table.cpp)
  target_link_libraries(drove_core PUBLIC ICU::i18n ICU::uc PkgConfig::JANSSON PkgConfig::PCRE2)
  target_include_directories(drove_core SYSTEM PRIVATE ${BOOST_SOBOL_INCLUDE_DIR})
endif()

drove_sources(gpu gpu)
add_library(drove_gpu STATIC ${gpu})
target_link_libraries(drove_gpu PUBLIC drove_core OpenCL::OpenCL ${CMAKE_DL_LIBS})

# Options as a study, which needs no library either.
set(options cli/option_spec.c cli/option_values.c cli/options.c)
add_library(drove_options STATIC ${options})
target_link_libraries(drove_options PUBLIC drove_spec)

if(DROVE_DEVICE_CHECK_ONLY)
  return()
endif()

add_library(drove_toml STATIC formats/toml_tree.cpp)
target_link_libraries(drove_toml PUBLIC drove_core PRIVATE tomlplusplus::tomlplusplus)

drove_sources(place place)
add_library(drove_place STATIC ${place})
target_link_libraries(drove_place PUBLIC drove_core PRIVATE PkgConfig::HWLOC)

drove_sources(workers workers)
add_library(drove_workers STATIC ${workers})
target_link_libraries(drove_workers PUBLIC drove_gpu drove_place)

# The program's own work, which ties the rest to io and mpi.
drove_sources(job job replay model_tools load)
add_library(drove_job STATIC ${job})
target_compile_definitions(drove_job PUBLIC DROVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(drove_job PUBLIC drove_mpi drove_spec drove_toml)

drove_sources(cli cli)
list(REMOVE_ITEM cli cli/main.c ${options})
add_library(drove_cli STATIC ${cli})
target_link_libraries(drove_cli PUBLIC drove_job drove_options drove_report drove_slurm)
file(RELATIVE_PATH data_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/drove)
set_source_files_properties(cli/manual.c PROPERTIES COMPILE_DEFINITIONS DROVE_DATA_FROM_BIN="${data_from_bin}")

# Planning, measuring and stepping, with no vendor library to link.
drove_sources(core base trace executor load plan measure search sensitivity model run cpu)
add_library(drove_core STATIC ${core})
target_link_libraries(drove_core PUBLIC drove_embedded Threads::Threads m)
if(DROVE_DEVICE_CHECK_ONLY)
  set_source_files_properties(plan/sobol.c PROPERTIES COMPILE_DEFINITIONS WITHOUT_SOBOL_TABLE)
else()
  target_sources(drove_core PRIVATE plan/sobol_table.cpp)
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

drove_sources(place place)
add_library(drove_place STATIC ${place})
target_link_libraries(drove_place PUBLIC drove_core PRIVATE PkgConfig::HWLOC)

drove_sources(crew crew)
add_library(drove_crew STATIC ${crew})
target_link_libraries(drove_crew PUBLIC drove_gpu drove_place)

drove_sources(cli cli)
list(REMOVE_ITEM cli cli/main.c ${options})
add_library(drove_cli STATIC ${cli})
target_compile_definitions(drove_cli PUBLIC DROVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(drove_cli PUBLIC drove_mpi drove_options drove_plot drove_toml)
file(RELATIVE_PATH data_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/drove)
set_source_files_properties(cli/manual.c PROPERTIES COMPILE_DEFINITIONS DROVE_DATA_FROM_BIN="${data_from_bin}")

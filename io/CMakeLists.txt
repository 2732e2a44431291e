add_library(drove_spec STATIC
  csv.c design_table.c headings.c observed_table.c raster.c
  sheet_caption.c sheet_edges.c sheet_named.c sheet_raster.c sheet_rows.c
  spec.c spec_adaptive.c spec_blocks.c spec_factors.c spec_inputs.c spec_measure.c spec_observed.c spec_resolved.c
  spec_search.c text_file.c
  command/kind.c command/launch.c command/spec.c user_model/bundle.c user_model/compile.c user_model/lacking.c)
target_link_libraries(drove_spec PUBLIC drove_core ${CMAKE_DL_LIBS} PRIVATE Iconv::Iconv)

if(DROVE_DEVICE_CHECK_ONLY)
  return()
endif()

add_subdirectory(plot)

add_library(drove_toml STATIC toml_tree.cpp)
target_link_libraries(drove_toml PUBLIC drove_core PRIVATE tomlplusplus::tomlplusplus)

add_library(drove_results STATIC
  results/adaptive.c results/answer.c results/array.c results/carry.c results/compare.c results/create.c results/disk.c results/export.c
  results/export_search.c results/export_sensitivity.c results/printout.c results/h5.c
  results/kinship.c results/layout.c results/ledger.c results/merge.c results/notes.c
  results/numerals.cpp results/overview.c
  results/sensitivity_layout.c results/sensitivity_read.c results/sensitivity_write.c
  results/results.c results/search.c results/states.c results/write.c)
target_include_directories(drove_results SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
target_link_libraries(drove_results PUBLIC drove_core PRIVATE ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES} MPI::MPI_C)

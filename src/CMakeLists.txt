# Planning, measuring and stepping, with no vendor library to link.
add_library(drove_core STATIC
  base/alloc.c base/cache.c base/error.c base/files.c base/names.c base/number.c base/process.c base/ranges.c
  base/memory.c base/text.c base/tree.c
  plan/design.c plan/factor.c plan/normal.c plan/plan.c plan/probing.c plan/shard.c plan/sobol.c plan/value.c
  sensitivity/analysis.c sensitivity/bootstrap.c
  measure/condition.c measure/distance.c measure/precision.c measure/reducer.c measure/sampler.c measure/summary.c
  model/automaton.c model/automaton_tiles.c model/catalogue.c model/isa.c model/kind.c model/moves.c model/schema.c
  model/generators.c model/graph.c model/guard.c model/joint_moves.c model/phased.c model/phased_check.c
  model/phased_tiles.c model/serial.c model/store.c
  search/history.c search/luck.c search/methods.c search/random.c search/runoff.c search/search.c
  search/genetic.c search/hill_climb.c search/leaders.c search/pattern_grid.c search/pse.c search/variation.c
  search/abc_smc.c search/cma_es.c search/eigen.c search/mixture.c search/posterior.c search/strategy.c
  trace/chrome.c trace/trace.c
  executor/executor.c executor/injector.c executor/parking.c executor/slots.c executor/task.c executor/worker.c
  load/breaking.c load/dot.c load/graph.c load/jobs.c load/trial.c
  run/course.c run/depot.c run/deputy.c run/deputy_child.c run/outcome.c run/study.c
  cpu/bundle.c cpu/lane.c cpu/lanes.c cpu/tiling.c)
target_link_libraries(drove_core PUBLIC drove_embedded Threads::Threads m)
if(DROVE_DEVICE_CHECK_ONLY)
  set_source_files_properties(plan/sobol.c PROPERTIES COMPILE_DEFINITIONS WITHOUT_SOBOL_TABLE)
else()
  target_sources(drove_core PRIVATE plan/sobol_table.cpp)
  target_include_directories(drove_core SYSTEM PRIVATE ${BOOST_SOBOL_INCLUDE_DIR})
endif()

add_library(drove_gpu STATIC gpu/admission.c gpu/automaton_rig.c gpu/device.c gpu/faults.c gpu/flight.c gpu/interleaver.c
  gpu/listing.c gpu/pack.c gpu/phased_rig.c gpu/probe.c gpu/program.c gpu/queue.c gpu/rehearsal.c gpu/rig.c
  gpu/source.c gpu/track.c)
target_link_libraries(drove_gpu PUBLIC drove_core OpenCL::OpenCL)

# Options as a study, which needs no library either.
add_library(drove_options STATIC cli/option_spec.c cli/option_values.c cli/options.c)
target_link_libraries(drove_options PUBLIC drove_spec)

if(DROVE_DEVICE_CHECK_ONLY)
  return()
endif()

add_library(drove_place STATIC place/dealing.c place/grants.c place/placement.c)
target_link_libraries(drove_place PUBLIC drove_core PRIVATE PkgConfig::HWLOC)

add_library(drove_crew STATIC crew/allotment.c crew/crew.c)
target_link_libraries(drove_crew PUBLIC drove_gpu drove_place)

add_library(drove_cli STATIC
  cli/complete.c cli/manual.c
  cli/devices.c cli/files.c cli/frames.c cli/grid.c cli/intake.c cli/json.c cli/load.c cli/load_report.c cli/load_request.c
  cli/merge.c cli/model.c cli/model_check.c cli/models.c cli/placing.c cli/plan.c cli/progress.c cli/recorded.c cli/replay.c
  cli/plot.c cli/roster.c cli/run.c cli/say.c cli/settings.c cli/show.c
  cli/show_json.c cli/show_search.c cli/show_spec.c cli/show_text.c cli/side_file.c cli/slurm.c cli/stop.c cli/target.c cli/trace_file.c
  cli/show_sensitivity.c)
target_compile_definitions(drove_cli PUBLIC DROVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(drove_cli PUBLIC drove_mpi drove_options drove_plot drove_toml)
file(RELATIVE_PATH data_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/drove)
set_source_files_properties(cli/manual.c PROPERTIES COMPILE_DEFINITIONS DROVE_DATA_FROM_BIN="${data_from_bin}")

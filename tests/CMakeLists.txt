pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)
pkg_check_modules(GSL REQUIRED IMPORTED_TARGET gsl)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(DROVE_VARIANTS "${DROVE_TEST_VARIANTS}")

# The same program with models that exist only to be awkward.
drove_compile_models(awkward models/cyclic.c models/ladder.c models/probe.c models/rivals.c models/walker.c
  models/moss.c models/herd.c models/gossip.c models/knobs.c models/couriers.c models/ties.c models/crystal.c
  models/visitors.c models/whispers.c models/beacons.c)
drove_catalogue(test_models built_in awkward)
add_executable(drove_with_test_models ${PROJECT_SOURCE_DIR}/src/cli/main.c)
target_link_libraries(drove_with_test_models PRIVATE drove_cli test_models)

# The build fails here if planning, measuring, stepping or coordinating comes to need MPI, HDF5, OpenCL or hwloc.
file(CONFIGURE OUTPUT core_alone.c CONTENT "int main(void) { return 0; }\n")
add_executable(core_alone ${CMAKE_CURRENT_BINARY_DIR}/core_alone.c)
target_link_libraries(core_alone PRIVATE drove_models
  -Wl,--whole-archive $<TARGET_FILE:drove_coordinator> $<TARGET_FILE:drove_core> -Wl,--no-whole-archive drove_coordinator)

add_library(simulator STATIC simulator/cluster.c simulator/simulator.c)
target_link_libraries(simulator PUBLIC drove_coordinator)

# Make the program FOLDER_tests from the suites in a folder, and a test of each.
function(drove_suites folder)
  list(TRANSFORM ARGN REPLACE "(.+)" "${folder}/\\1.c" OUTPUT_VARIABLE files)
  list(JOIN ARGN ") X(" macros)
  add_executable(${folder}_tests unit/main.c ${files})
  target_compile_definitions(${folder}_tests PRIVATE "SUITES=X(${macros})")
  target_link_libraries(${folder}_tests PRIVATE unit test_models)
  foreach(suite IN LISTS ARGN)
    add_test(NAME ${folder}.${suite} COMMAND ${folder}_tests ${suite})
    set_tests_properties(${folder}.${suite} PROPERTIES ENVIRONMENT DROVE_CACHE_DIR=${PROJECT_BINARY_DIR}/cache TIMEOUT 1800)
  endforeach()
endfunction()

add_library(unit STATIC unit/landscapes.c unit/patterns.c unit/function_search.c unit/lanes_fixture.c unit/readings.c
  unit/unit.c)
target_link_libraries(unit PUBLIC drove_spec drove_toml PkgConfig::CUNIT)

# ThreadSanitizer has only the suites that start threads.
set(threaded executor tasks load lanes tiles serial)
if(DROVE_SANITIZE STREQUAL "thread")
  drove_suites(unit ${threaded})
  target_link_libraries(unit_tests PRIVATE drove_job drove_options)
  return()
endif()

drove_suites(unit ${threaded} base maths plan sensitivity measure tables data rasters edge_lists input_tables
  output rule spec spec_diff automaton draws distributions generators trace messages ledger cadence coordinator member
  simulation placement progress fuzz normal eigen search evolution exploration cma_es abc_smc coverage bayes)
target_link_libraries(unit_tests PRIVATE drove_cli simulator fuzz_targets PkgConfig::GSL)

add_library(fuzz_targets STATIC fuzz/bytes.c fuzz/fuzz.c fuzz/studies.c fuzz/tables.c)
target_link_libraries(fuzz_targets PUBLIC drove_options drove_toml)
# Every build compiles the entry points, but only that of fuzz/run.sh has libFuzzer to link them with.
add_library(fuzz_entry OBJECT fuzz/libfuzzer.c)
if(DROVE_SANITIZE MATCHES "fuzzer")
  add_executable(fuzzer $<TARGET_OBJECTS:fuzz_entry>)
  target_link_libraries(fuzzer PRIVATE fuzz_targets sir_baseline probe_baseline moss_baseline herd_baseline gossip_baseline)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

set(built_in ${PROJECT_SOURCE_DIR}/kernels/models)
foreach(file ${built_in}/sir.c ${built_in}/game_of_life.c ${built_in}/ising.c ${built_in}/forest_fire.c
    ${CMAKE_CURRENT_SOURCE_DIR}/models/cyclic.c ${CMAKE_CURRENT_SOURCE_DIR}/models/ladder.c
    ${CMAKE_CURRENT_SOURCE_DIR}/models/rivals.c)
  get_filename_component(name ${file} NAME_WE)
  add_library(${name}_oracle OBJECT oracle/oracle.c)
  target_compile_definitions(${name}_oracle PRIVATE DROVE_MODEL_FILE="${file}" ORACLE_SYMBOL=oracle_${name})
  target_link_libraries(unit_tests PRIVATE ${name}_oracle)
endforeach()

# Builds of the driver that this machine might not otherwise run.
function(drove_test_variant file variant)
  get_filename_component(name ${file} NAME_WE)
  if("${name}_${variant}" MATCHES "${DROVE_VARIANTS}")
    drove_compile_model(${file} ${variant} ${ARGN})
    target_link_libraries(unit_tests PRIVATE ${name}_${variant})
  else()
    set_property(SOURCE unit/automaton.c APPEND PROPERTY COMPILE_DEFINITIONS model_${name}_${variant}=model_${name}_baseline)
  endif()
endfunction()
set(emulation -DDROVE_ISA_AVX512 -Wno-psabi -I${CMAKE_CURRENT_SOURCE_DIR}/support/simde_avx512)
drove_test_variant(${built_in}/sir.c emulated ${emulation})
drove_test_variant(models/cyclic.c emulated ${emulation})
drove_test_variant(models/cyclic.c portable -U__SSE2__)

drove_suites(device tracks packs sizing transfers phases packing faults)
target_sources(device_tests PRIVATE device/fixture.c support/faulty_opencl.c)
target_link_libraries(device_tests PRIVATE drove_bench ${CMAKE_DL_LIBS})

foreach(fault aborting_opencl faulty_mounts faulty_writes faulty_opencl pretend_gpus)
  add_library(${fault} MODULE support/${fault}.c)
  target_include_directories(${fault} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_link_libraries(${fault} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

# Further arguments are pytest's.
function(drove_pytest name)
  add_test(NAME program.${name} COMMAND Python3::Interpreter -B -m pytest -q -rs -p no:cacheprovider ${ARGN})
  set_tests_properties(program.${name} PROPERTIES ENVIRONMENT DROVE_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 3000)
endfunction()

file(GLOB scripts CONFIGURE_DEPENDS program/test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name ${script})
  drove_pytest(${name} ${script})
endforeach()

# Without --full, run.sh leaves out the tests of the benchmark scripts, but for one of each.
set_tests_properties(program.compare program.scaling PROPERTIES LABELS full)
drove_pytest(benchmarks
  "${CMAKE_CURRENT_SOURCE_DIR}/program/test_compare.py::test_a_peer_agrees_with_drove_and_is_timed[c]"
  ${CMAKE_CURRENT_SOURCE_DIR}/program/test_scaling.py::test_a_strong_point_that_differs_is_named_and_kept
  "${CMAKE_CURRENT_SOURCE_DIR}/program/test_scaling.py::test_a_ready_made_workload_gives_the_same_results_on_every_layout[python]")

# The longest start first, so that no core waits for one of them at the end.
set_tests_properties(device.phases program.devices program.docs program.interruptions program.same_bits program.slurm
  program.studies program.unruly_rules program.user_models PROPERTIES COST 100)

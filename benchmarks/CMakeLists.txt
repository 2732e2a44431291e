find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
  add_executable(time_scheduler schedulers/main.c schedulers/mutex_queue.c schedulers/openmp.c)
  target_link_libraries(time_scheduler PRIVATE drove_job OpenMP::OpenMP_C)
endif()

add_executable(time_cache_line time_cache_line.c)
target_link_libraries(time_cache_line PRIVATE drove_job)

add_executable(simulate_jobs simulate_jobs.c)
target_link_libraries(simulate_jobs PRIVATE simulator)

add_executable(time_dispatcher time_dispatcher.c)
target_link_libraries(time_dispatcher PRIVATE drove_core MPI::MPI_C)

add_executable(compare_searches compare_searches.c)
target_link_libraries(compare_searches PRIVATE unit test_models)

add_executable(search_problems search_problems.c)
target_link_libraries(search_problems PRIVATE unit test_models)

# compare.py compiles its own copy. This one is for the warnings, the linters and the tests.
add_executable(plain_c peers/plain_c/main.c peers/plain_c/ants.c peers/plain_c/boids.c peers/plain_c/life.c
  peers/plain_c/sir.c)
target_compile_options(plain_c PRIVATE -O2)
target_link_libraries(plain_c PRIVATE m)

drove_sources(peers peers/plain_c/sequential)
add_executable(plain_c_sequential ${peers})
target_compile_options(plain_c_sequential PRIVATE -O2)
target_link_libraries(plain_c_sequential PRIVATE m)

add_executable(plain_c_outbreak peers/plain_c/network/outbreak.c)
target_compile_options(plain_c_outbreak PRIVATE -O2)

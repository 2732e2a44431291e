# The decisions link without MPI, so that a simulator can drive them with any number of ranks.
drove_sources(coordinator coordinator)
add_library(drove_coordinator STATIC ${coordinator})
target_link_libraries(drove_coordinator PUBLIC drove_core)

drove_sources(feeds feeds)
add_library(drove_mpi STATIC comm.c commit.c launcher.c main_loop.c outages.c trace_file.c ${feeds})
target_link_libraries(drove_mpi PUBLIC drove_coordinator drove_workers drove_results PRIVATE MPI::MPI_C)

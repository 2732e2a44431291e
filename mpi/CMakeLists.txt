# The decisions link without MPI, so that a simulator can drive them with any number of ranks.
add_library(drove_coordinator STATIC
  coordinator/cadence.c coordinator/coordinator.c coordinator/leases.c coordinator/ledger.c coordinator/member.c)
target_link_libraries(drove_coordinator PUBLIC drove_core)

add_library(drove_mpi STATIC cohort.c commit.c feed_adaptive.c feed_search.c feed_sweep.c job.c launcher.c)
target_link_libraries(drove_mpi PUBLIC drove_coordinator drove_crew drove_results PRIVATE MPI::MPI_C)

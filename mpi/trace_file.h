/* The file of --trace. */
#ifndef MPI_TRACE_FILE_H
#define MPI_TRACE_FILE_H

#include "io/results/side_file.h"
#include "mpi/comm.h"

/* Write what has been recorded since `began`, once the other threads have ended, and end the trace.
 * With a communicator this is collective, and rank 0's `trace` and `began` serve for all. */
int trace_file_write(const struct comm *comm, const struct side_file *trace, double began, struct text *warnings,
                     struct error *err);

#endif

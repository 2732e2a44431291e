/* The file of --trace. */
#ifndef CLI_TRACE_FILE_H
#define CLI_TRACE_FILE_H

#include "cli/options.h"
#include "mpi/comm.h"

/* Write what has been recorded since `began`, once the other threads have ended, and end the trace.
 * With a communicator this is collective, and rank 0's option and `began` serve for all. */
int trace_file_write(const struct comm *comm, const struct option_given *option, double began, struct error *err);

#endif

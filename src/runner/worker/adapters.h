/* The files of adapters/, as part of the program. The build generates these. */
#ifndef RUNNER_WORKER_ADAPTERS_H
#define RUNNER_WORKER_ADAPTERS_H

#include "model/embedded.h"

extern const struct embedded_file adapter_files[];
extern const int adapter_file_count;

#endif

/* jobs/slurm/functions.sh, as part of the program, so that a copy of a batch script needs no other file. The build
 * generates these. */
#ifndef CLI_SLURM_FILES_H
#define CLI_SLURM_FILES_H

#include "model/embedded.h"

extern const struct embedded_file slurm_files[];
extern const int slurm_file_count;

#endif

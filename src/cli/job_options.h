/* Reading the options of `run`, `plan` and `devices` that never change a result. */
#ifndef CLI_JOB_OPTIONS_H
#define CLI_JOB_OPTIONS_H

#include "cli/options.h"
#include "job/options.h"

/* What --backend takes, in the order of enum workers_backend. */
struct names job_options_backend_names(void);

/* For one of `ranks` ranks, or with 0 of those for no job in particular. */
int job_options_read(struct job_options *options, const struct arguments *arguments, int rank, int ranks,
                     struct error *err);

#endif

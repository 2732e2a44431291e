/* What a lane has of its own for the programs that it starts. None of it changes a result. */
#ifndef RUNNER_SITE_H
#define RUNNER_SITE_H

#include <stdbool.h>

/* A zeroed one pins nothing and keeps nothing. A string that does not apply is NULL. */
struct run_site {
    const char *runs_folder; /* FILE.h5.runs, by its absolute path. It is made when it is first needed */
    bool has_old_runs;       /* an earlier job left that folder, so a run may have files there to replace */
    bool keeps_every_log;    /* and not only those of runs that fail */
    const char *cpus;        /* a list such as "0-3,8" */
    const char *topology;    /* hwloc's XML of a machine that has only those */
    const char *variables;   /* NAME=VALUE on each line, which show a run its GPUs */
};

#endif

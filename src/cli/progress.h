/* Progress on standard error: one line that is redrawn on a terminal, and an occasional plain line in a log. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "mpi/coordinator/coordinator.h"
#include <stdio.h>

struct progress {
    FILE *out; /* NULL to say nothing */
    bool is_terminal;
    bool may_end_early;                        /* as some runs may not be needed */
    uint64_t runs, done_before, not_ok_before; /* in the file when this job began */
    double began, next_at;
    int drawn;           /* the width of what is on the terminal's line */
    const char *watched; /* the name of the --watch column, or NULL */
    struct job_progress latest;
};

/* Times are in seconds, on any one clock. */
void progress_begin(struct progress *progress, double now);
void progress_update(struct progress *progress, const struct job_progress *latest, double now);

/* With those that earlier jobs did, and those that are not needed. */
uint64_t progress_done(const struct progress *progress);

/* Clear the terminal's line for whatever comes next. With a watched column, leave one last line. */
void progress_end(struct progress *progress, double now);

#endif

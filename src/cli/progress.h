/* Progress on standard error: one line that is redrawn on a terminal, and an occasional plain line in a log. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct progress {
    FILE *out; /* NULL to say nothing */
    bool is_terminal;
    uint64_t runs, done_before, not_ok_before; /* in the file when this job began */
    double began, next_at;
    int drawn; /* the width of what is on the terminal's line */
};

/* Times are in seconds, on any one clock. `done` and `not_ok` are this job's alone. */
void progress_begin(struct progress *progress, double now);
void progress_update(struct progress *progress, uint64_t done, uint64_t not_ok, double now);

/* Clear the terminal's line for whatever comes next. */
void progress_end(struct progress *progress);

#endif

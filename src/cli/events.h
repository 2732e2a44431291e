/* --progress json: a JSON object on a line of standard output for each thing that happens in a job.
 * docs/reference/progress.md lists them. Without that option, and on ranks but the first, nothing is printed. */
#ifndef CLI_EVENTS_H
#define CLI_EVENTS_H

#include "cli/options.h"
#include "cli/progress.h"
#include "job/job.h"

/* Starts zeroed. */
struct events {
    int descriptor; /* or 0 */
    double began, next_at;
    uint64_t reused;
    bool has_end;
    struct job_end end;
};

/* On every rank. `option` may be NULL. From here on, whatever else is written to standard output goes to standard
 * error. */
int events_open(struct events *events, const struct option_given *option, int rank, struct error *err);

void events_start(struct events *events, const struct job_start *start, const char *out, int ranks);
void events_reuse(struct events *events, const char *path, uint64_t runs);
/* Prints at most once a second. */
void events_progress(struct events *events, const struct progress *progress);
void events_keep_end(struct events *events, const struct job_end *end);

/* Print the last one, with the job's exit code. */
void events_close(struct events *events, int code, const struct error *err);

#endif

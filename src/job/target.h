/* Rank 0's dealings with the file that --out names, before every rank opens it. */
#ifndef JOB_TARGET_H
#define JOB_TARGET_H

#include "io/results/late_fill.h"
#include "io/results/layout.h"
#include "io/results/lock.h"
#include "job/options.h"
#include "run/outcome.h"

/* Starts zeroed. */
struct target {
    struct text path; /* with links followed, so that two names for one file share a lock */
    struct lock lock;
    const char *draft; /* the name under which the job opens it, if it is filled late; on every rank */
    struct late_fill fill;
    bool resumes; /* it is there, and holds this study */
    bool grows;   /* into a new file: a larger one, or one with more runs or without compression */
    bool is_finished;
    bool has_values;             /* as some of the runs that it holds already do */
    unsigned reopened;           /* a bit for each status whose runs are to be done again */
    uint64_t statuses[STATUSES]; /* as they will be once that, and any growing, is done */
};

/* For any command that writes an HDF5 file. */
int target_lock(struct target *target, const char *out, struct error *err);

/* Lock the file, and check that it is free to be written or that this study can carry on with it. Changes nothing in
 * it. */
int target_claim(struct target *target, const struct job_options *options, const struct layout *layout,
                 struct text *warnings, struct error *err);

/* Whether `out` still leads to the file that is locked, or that is still the draft. */
bool target_is_in_place(const struct target *target, const char *out);

/* Count the statuses again, once no rank has the file open. `verifies` reads every run back against its checksum. */
int target_recount(struct target *target, bool verifies, struct error *err);

/* Removes a draft that never got its name. */
void target_release(struct target *target);

#endif

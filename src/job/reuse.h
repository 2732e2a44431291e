/* --reuse: taking finished runs from the files of other studies. They are copied while the results file is a draft, so
 * a kill leaves either all of them or the file as it was. All of this is rank 0's. */
#ifndef JOB_REUSE_H
#define JOB_REUSE_H

#include "io/results/layout.h"
#include "io/results/results.h"

struct reuse_source {
    const char *path;
    bool is_refused; /* as no run of it can be taken, which a warning has said */
    uint64_t taken;
};

/* Starts zeroed, but for the layout. */
struct reuse {
    struct arena arena;
    const struct layout *layout;
    struct reuse_source *sources;
    int count;
    const char *replaced;     /* the file that the job will overwrite, or NULL */
    const char *runs_folder;  /* where a command's kept files go, or NULL */
    uint64_t taken[STATUSES]; /* from them all */
    bool has_seen_time;       /* in a study that expects none */
    struct text warnings;
};

/* Check that each file can be read, and find those that hold another model's runs or lack what the study keeps. */
int reuse_survey(struct reuse *reuse, const char *const *paths, int count, struct error *err);

/* Whether they have any run that is pending in `results`, the study's own file. */
int reuse_offers_more(struct reuse *reuse, struct results *results, bool *offers, struct error *err);

/* Give the draft each of its pending runs that they have. `context` is the struct reuse. May give EXIT_STOPPED. */
int reuse_fill(void *context, struct results *draft, struct error *err);

void reuse_free(struct reuse *reuse);

/* How many of the study's runs one file could give. For a search there may be more, and a huge study gets 0. */
uint64_t reuse_count(const struct layout *layout, struct results *from);

#endif

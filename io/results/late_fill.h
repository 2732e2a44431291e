/* Filling a new sweep's rows with NaN while its first runs are done, and not before.
 *
 * The job begins in the draft of its file, where pending rows read as zeros. Between commits, rank 0 fills those that
 * are still pending, from the last run down, and then gives the file its name. So no reader sees an unfilled row, and a
 * row that is committed by then is written only once. Until then no run counts as saved. */
#ifndef IO_RESULTS_LATE_FILL_H
#define IO_RESULTS_LATE_FILL_H

#include "io/results/layout.h"
#include "io/results/results.h"

/* Rank 0's. A zeroed one has nothing to do. */
struct late_fill {
    bool is_under_way; /* so that the file has no name yet */
    bool replaces;     /* any file that has the name */
    uint64_t unfilled; /* the runs below this id */
    double began;
};

/* Whether the fill is large enough to be worth it, and small enough for a job that is stopped to finish. */
bool late_fill_suits(const struct layout *layout);

/* For a draft from results_create_unfilled(). */
struct late_fill late_fill_begin(const struct layout *layout, bool replaces);

/* Whether to fill now. It is not, while the runs are done at a pace that will soon leave nothing to fill. */
bool late_fill_is_due(const struct late_fill *fill, const struct results *results, uint64_t done, double save_every_s);

/* Fill for about so long, or with INFINITY to the end. No rank may be in a commit. May be tried again if it fails. */
int late_fill_advance(struct late_fill *fill, struct results *results, const struct layout *layout, double seconds,
                      struct error *err);

#endif

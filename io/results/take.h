/* Copying finished runs from the file of one study into the draft of another, under their new ids. Series are thinned
 * to the new ticks, and reducers that the file lacks are worked out from its series. */
#ifndef IO_RESULTS_TAKE_H
#define IO_RESULTS_TAKE_H

#include "io/results/layout.h"
#include "io/results/results.h"

struct run_pair {
    uint64_t from, to;
};

/* What is known of a file's program, if it is one. Its rows need not lie on every sampled tick. */
struct taken_program {
    bool exists, ends_early;
};

struct taking {
    struct arena arena;
    struct results *from;
    const struct layout *layout;
    struct taken_program program;
    uint32_t ticks;      /* in each of the file's series */
    uint32_t *places;    /* there, of each tick of the study's */
    bool folds;          /* some reducer from a series */
    bool folds_a_window; /* one that names its last tick */
    bool has_snapshots;  /* like the study's */
};

/* Fails with EXIT_INPUT, and says what the file lacks, if none of its runs can give all that the study keeps. The
 * studies must have the same model, samples and stop condition. Free it either way. */
int taking_init(struct taking *taking, struct results *from, const struct layout *layout, struct taken_program program,
                struct error *err);
void taking_free(struct taking *taking);

/* Whether a run's row gives the study's reducers exactly. */
bool taking_has_reducers(const struct taking *taking, uint64_t from);
/* Whether it has any snapshots that the study wants of the run. */
bool taking_has_snapshots(const struct taking *taking, struct run_pair pair);

/* The most runs that a span may have, to keep the buffers small. */
uint64_t taking_most_runs(const struct taking *taking);

/* Copy the rows, statuses and snapshots of some runs, whose new ids lie in `span`. The pairs are sorted in place. */
int taking_copy(const struct taking *taking, struct results *to, struct range span, struct run_pair *pairs,
                size_t count, struct error *err);

#endif

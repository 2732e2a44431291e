/* Joining shards' files. It needs no model, since each of them has the whole study's shape. */
#ifndef IO_RESULTS_MERGE_H
#define IO_RESULTS_MERGE_H

#include "io/results/results.h"

struct merge {
    const char *const *paths;
    int count;
    /* Once surveyed. Free `by_index` either way. */
    uint64_t shards;
    const char **by_index; /* NULL where a shard is missing */
    bool is_finished;      /* once written */
};

/* Refuse files of different studies or splits, and a shard that is given twice. */
int merge_survey(struct merge *merge, struct error *err);

/* For the holder of the lock on `path`, which appears whole or not at all. Gives the statuses of its runs. */
int merge_write(struct merge *merge, const char *path, bool replace, uint64_t statuses[STATUSES], struct error *err);

#endif

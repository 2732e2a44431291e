/* Where rank 0 gets the runs that it releases to the pool. A feed decides only on what the file holds, and so in the
 * same way whether the runs were committed a moment ago or by an earlier job. */
#ifndef MPI_FEEDS_FEED_H
#define MPI_FEEDS_FEED_H

#include "io/results/write.h"
#include "mpi/coordinator/coordinator.h"

struct feed_options {
    struct results *results;
    const struct layout *layout;
    struct coordinator *coordinator;
    uint64_t slots; /* of all ranks */
    bool is_new;    /* the file, so that no earlier job has written in it */
};

/* What every rank must learn before the next beat. */
struct feed_update {
    uint64_t horizon;    /* the coordinator awaits runs below this id */
    struct text entries; /* for the proposals */
};

/* A feed closes the pool once it has no more to release. Any function but create and destroy may be NULL. */
struct feed_kind {
    void *(*create)(const struct feed_options *options);
    void (*destroy)(void *feed);
    int (*before_beat)(void *feed, struct error *err);
    /* At the start, and after each commit with what it held. There is a flush between any two calls. */
    int (*after_commit)(void *feed, const struct status_span *committed, size_t count, struct feed_update *update,
                        struct error *err);
    /* After the last commit. Called again after each flush until it says that it is done. */
    int (*finish)(void *feed, bool *is_done, struct error *err);
};

extern const struct feed_kind sweep_feed, search_feed, adaptive_feed;

static inline const struct feed_kind *feed_kind_of(const struct study *study)
{
    return study->search.method ? &search_feed : study->precision.reducer ? &adaptive_feed : &sweep_feed;
}

#endif

/* Every pending run. They are looked for a piece at a time, and only while the pool has room, so that no list of runs
 * is ever held. */
#include "mpi/feeds/feed.h"

#include <stdlib.h>

enum { SCANS_PER_BEAT = 64, POOL_RANGES = 1 << 16 };

struct feed_state {
    struct feed_options options;
    uint64_t scanned; /* of the shard's runs */
};

static void *create(const struct feed_options *options)
{
    struct feed_state *feed = alloc_zeroed(1, sizeof *feed);
    feed->options = *options;
    return feed;
}

static int scan_chunk(struct feed_state *feed, struct error *err)
{
    const struct results *results = feed->options.results;
    uint8_t statuses[ARRAY_CHUNK];
    struct range runs = shard_range(results->shard, results->runs, feed->scanned, ARRAY_CHUNK);
    int rc = runs.count ? array_read(results->status, runs.first, runs.count, CELL_U8, statuses, err) : 0;
    for (uint64_t at = 0, first = 0; at <= runs.count && rc == 0; at++) {
        if (at == runs.count || statuses[at] != STATUS_PENDING) {
            coordinator_release(feed->options.coordinator, (struct range){runs.first + first, at - first});
            first = at + 1;
        }
    }
    feed->scanned += runs.count;
    if (rc == 0 && feed->scanned == shard_runs(results->shard, results->runs))
        coordinator_close_pool(feed->options.coordinator);
    return rc;
}

static int scan(void *state, struct error *err)
{
    struct feed_state *feed = state;
    const struct coordinator *coordinator = feed->options.coordinator;
    const struct ranges *pool = &coordinator->pool;
    int rc = 0;
    /* More ranks drain the pool faster. */
    for (int scans = 0; scans < SCANS_PER_BEAT + coordinator->ranks / 16 && !coordinator->pool_closed && rc == 0 &&
                        pool->end - pool->start < POOL_RANGES;
         scans++)
        rc = scan_chunk(feed, err);
    return rc;
}

const struct feed_kind sweep_feed = {.create = create, .destroy = free, .before_beat = scan};

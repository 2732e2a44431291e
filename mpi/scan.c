#include "mpi/scan.h"

enum { SCANS_PER_BEAT = 64, POOL_RANGES = 1 << 16 };

static int scan_chunk(const struct results *results, uint64_t *scanned, struct coordinator *coordinator,
                      struct error *err)
{
    uint8_t statuses[ARRAY_CHUNK];
    struct range runs = shard_range(results->shard, results->runs, *scanned, ARRAY_CHUNK);
    int rc = runs.count ? array_read(results->status, runs.first, runs.count, CELL_U8, statuses, err) : 0;
    for (uint64_t at = 0, first = 0; at <= runs.count && rc == 0; at++) {
        if (at == runs.count || statuses[at] != STATUS_PENDING) {
            coordinator_release(coordinator, (struct range){runs.first + first, at - first});
            first = at + 1;
        }
    }
    *scanned += runs.count;
    if (rc == 0 && *scanned == shard_runs(results->shard, results->runs))
        coordinator_close_pool(coordinator);
    return rc;
}

int scan_for_pending(const struct results *results, uint64_t *scanned, struct coordinator *coordinator,
                     struct error *err)
{
    const struct ranges *pool = &coordinator->pool;
    int rc = 0;
    /* More ranks drain the pool faster. */
    for (int scans = 0; scans < SCANS_PER_BEAT + coordinator->ranks / 16 && !coordinator->pool_closed && rc == 0 &&
                        pool->end - pool->start < POOL_RANGES;
         scans++)
        rc = scan_chunk(results, scanned, coordinator, err);
    return rc;
}

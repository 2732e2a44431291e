/* A shard is one job's part of a study. Shards differ by at most one grain. Each is a few long stripes of run ids:
 * long, so that its file has room only for those, and several, so that shards cost alike when configs do not. */
#ifndef PLAN_SHARD_H
#define PLAN_SHARD_H

#include "base/ranges.h"

enum { MAX_SHARDS = 1000000 };

struct shard {
    uint64_t index, count;
    uint64_t grain; /* runs that stay together: 1, or a config's if it must see them all */
};

#define WHOLE_STUDY ((struct shard){0, 1, 1})

uint64_t shard_runs(struct shard shard, uint64_t runs);

/* Up to `most` consecutive ids, from the shard's own run number `done` on. The count is 0 past its last. */
struct range shard_range(struct shard shard, uint64_t runs, uint64_t done, uint64_t most);

#endif

#include "plan/shard.h"

#include "base/number.h"

/* Part of the file format. After these laps, any runs that are left over go one to a shard. */
enum { LAPS = 8 };

uint64_t shard_runs(struct shard shard, uint64_t runs)
{
    return runs / shard.count + (shard.index < runs % shard.count);
}

struct range shard_range(struct shard shard, uint64_t runs, uint64_t done, uint64_t most)
{
    uint64_t each = runs / shard.count;
    for (uint64_t lap = 0; lap < LAPS; lap++) {
        uint64_t before = each * lap / LAPS, after = each * (lap + 1) / LAPS;
        if (done < after)
            return (struct range){shard.count * before + shard.index * (after - before) + done - before,
                                  smaller(after - done, most)};
    }
    return (struct range){shard.count * each + shard.index, smaller(done < shard_runs(shard, runs), most)};
}

#include "plan/shard.h"

#include "base/number.h"

/* Part of the file format. After these laps, any grains that are left over go one to a shard. */
enum { LAPS = 8 };

uint64_t shard_runs(struct shard shard, uint64_t runs)
{
    uint64_t grains = runs / shard.grain;
    return (grains / shard.count + (shard.index < grains % shard.count)) * shard.grain;
}

struct range shard_range(struct shard shard, uint64_t runs, uint64_t done, uint64_t most)
{
    uint64_t each = runs / shard.grain / shard.count, before = 0;
    for (uint64_t lap = 0; lap < LAPS; lap++) {
        uint64_t after = each * (lap + 1) / LAPS * shard.grain;
        if (done < after)
            return (struct range){shard.count * before + shard.index * (after - before) + done - before,
                                  smaller(after - done, most)};
        before = after;
    }
    uint64_t all = shard_runs(shard, runs);
    return (struct range){shard.count * before + shard.index * shard.grain + done - before,
                          smaller(all - smaller(done, all), most)};
}

/* The factors' levels, paired off. A table's columns are such factors. */
#include "plan/design.h"

#include <inttypes.h>

static int count(struct block *block, struct error *err)
{
    const struct factor *first = block->factors;
    block->configs = block->factor_count ? first->levels : 1;
    for (const struct factor *other = first; other < first + block->factor_count; other++)
        if (other->levels != first->levels)
            return error_at(err, other->place,
                            "a zip needs as many levels of each factor, but %s has %" PRIu64 " and %s has %" PRIu64,
                            first->param->id, first->levels, other->param->id, other->levels);
    return 0;
}

static void place(const struct block *block, uint64_t index, double *values)
{
    for (int at = 0; at < block->factor_count; at++)
        values[block->factors[at].column] = factor_level(&block->factors[at], index);
}

const struct design zip_design = {.name = "zip", .is_zip = true, .count = count, .place = place};
const struct design table_design = {
    .name = "table", .is_zip = true, .from_table = true, .count = count, .place = place};

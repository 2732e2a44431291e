/* Designs: how a block's factors combine into configs. Each gives any config directly from its index.
 * Each is a file in designs/, and a row in designs.c. */
#ifndef PLAN_DESIGN_H
#define PLAN_DESIGN_H

#include "base/names.h"
#include "plan/factor.h"

/* How a block's outputs are turned into sensitivity indices. The values are stored in results files. */
enum analysis_kind { ANALYSIS_NONE, ANALYSIS_OAT, ANALYSIS_MORRIS, ANALYSIS_SALTELLI, ANALYSIS_RADIAL, ANALYSIS_KINDS };

struct block {
    const struct design *design;
    struct place place;
    struct factor *factors;
    int factor_count;
    uint64_t samples, seed; /* of a sampled design */
    uint64_t grid_levels;   /* of morris */
    int group_count;        /* of saltelli. A factor that is in no group counts as one */
    bool second_order, over_time;
    uint64_t validation_configs; /* of a search, which follow its samples */
    uint64_t first_config, configs;
    /* With formulas: the design's index of each config, which in a search repeat with a period; the size of a Latin
     * hypercube that was made larger, or 0; and the least and most of each derived value. */
    const uint32_t *kept;
    uint64_t kept_period, strata;
    double (*derived_bounds)[2];
};

struct design {
    const char *name;
    bool sampled;    /* takes `samples`, `design_seed` and ranges without a step */
    bool from_table; /* takes `file` or `table_text` in place of factors */
    /* Set block->configs, saturating at UINT64_MAX. */
    int (*count)(struct block *block, struct error *err);
    /* Set each factor's column of `values`. */
    void (*place)(const struct block *block, uint64_t index, double *values);
    enum analysis_kind analysis;
    bool is_zip;                       /* pairs its factors' levels off */
    bool is_stratified;                /* so that its points depend on `samples` */
    bool is_dyadic;                    /* spreads its points evenly only if `samples` is a power of two */
    const struct design *with_samples; /* takes its place in a block that has `samples` */
};

static inline bool design_takes_samples(const struct design *design)
{
    return design->sampled || design->with_samples;
}

static inline bool design_is_seeded(const struct design *design)
{
    return design->sampled && design->analysis != ANALYSIS_OAT;
}

/* For designs to use. The second is the `count` of one that has a config for each sample. */
int design_require_factors(const struct block *block, struct error *err);
int design_count_samples(struct block *block, struct error *err);
/* A number in [0, 1) that the block's seed, the index and the factor fix. */
double design_uniform(const struct block *block, uint64_t index, int factor);

/* A search's space, whose configs come from the search. Its own are random ones, for checks made beforehand. */
extern const struct design search_design;

/* The first is the default. */
struct names design_names(void);
const struct design *design_at(int index);

#endif

#include "job/options.h"

int job_options_find_watched(const struct job_options *options, const struct measure *measure, int *reducer,
                             struct error *err)
{
    struct names names = NAMES(measure->reducers, measure->reducer_count);
    struct text final = {0};
    *reducer = -1;
    if (!options->watch)
        return 0;
    text_printf(&final, "%s:final", options->watch);
    *reducer = names_find(names, final.chars);
    text_free(&final);
    return *reducer >= 0 ? 0 : names_require(names, options->watch, "reducer", options->watch_place, reducer, err);
}

int job_options_fit(struct job_options *options, const struct study *study, struct error *err)
{
    const struct limits *spec = &study->limits;
    if (study->search.method && options->shard.count > 1)
        return error_at(
            err, NOWHERE,
            "a search cannot have --shard, since each batch depends on all before it; give one job more ranks");
    if (study->search.method && options->retry_failed)
        return error_at(
            err, NOWHERE,
            "a search has already acted on its failed runs, so it cannot have --retry-failed; use --resume");
    options->shard.grain = study->precision.reducer ? study->plan.replicates : 1;
    struct limits *own = &options->workers.limits;
    own->timeout_s = own->timeout_s > 0 ? own->timeout_s : spec->timeout_s;
    own->concurrent = options->concurrent_given ? own->concurrent : spec->concurrent;
    own->memory = own->memory ? own->memory : spec->memory;
    own->gpu_memory = own->gpu_memory ? own->gpu_memory : spec->gpu_memory;
    return 0;
}

#include "job/options.h"

#include "model/axes.h"

#include <string.h>

/* An element of a vector may be given by its index. */
static bool is_called(const struct measure *measure, int index, const char *name)
{
    const struct reducer *reducer = &measure->reducers[index];
    if (index < measure_first_fold(measure) || !measure->stats[reducer->rule.stat].axis)
        return strcmp(reducer->name, name) == 0;
    const struct measured_stat *stat = &measure->stats[reducer->rule.stat];
    size_t stem;
    struct text label = {0};
    const char *rest = axis_split_element(name, &stem, &label);
    bool is_same =
        rest && *rest && strncmp(name, stat->name, stem + 1) == 0 && strcmp(rest + 1, reducer->kind) == 0 &&
        stat->first + axis_find(NAMES(stat->labels, (int)stat->length), text_string(&label)) == reducer->rule.stat;
    text_free(&label);
    return is_same;
}

int job_options_find_watched(const struct job_options *options, const struct measure *measure, int *reducer,
                             struct error *err)
{
    struct names names = NAMES(measure->reducers, measure->reducer_count);
    struct text final = {0};
    *reducer = -1;
    if (!options->watch)
        return 0;
    text_printf(&final, "%s:final", options->watch);
    for (int at = 0; at < measure->reducer_count && *reducer < 0; at++)
        if (is_called(measure, at, final.chars) || is_called(measure, at, options->watch))
            *reducer = at;
    text_free(&final);
    if (*reducer >= 0)
        return 0;
    size_t stem = strcspn(options->watch, ":");
    for (const struct measured_stat *stat = measure->stats; stat < measure->stats + measure->stat_count; stat++)
        if (stat->axis && strncmp(stat->name, options->watch, stem) == 0 && stat->name[stem] == '[')
            return error_at(err, options->watch_place,
                            "%s has a number for each %s, and this needs one of them, such as %s%s",
                            stat->declared->name, stat->axis->name, stat->name, options->watch + stem);
    return names_require(names, options->watch, "reducer", options->watch_place, reducer, err);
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
    if (study->precision.is_of_difference && options->shard.count > 1)
        return error_at(
            err, NOWHERE,
            "replicates that aim at a difference cannot have --shard, since a config needs its baseline's runs");
    options->shard.grain = study->precision.reducer ? study->plan.replicates : 1;
    struct limits *own = &options->workers.limits;
    own->timeout_s = own->timeout_s > 0 ? own->timeout_s : spec->timeout_s;
    own->concurrent = options->concurrent_given ? own->concurrent : spec->concurrent;
    own->memory = own->memory ? own->memory : spec->memory;
    own->gpu_memory = own->gpu_memory ? own->gpu_memory : spec->gpu_memory;
    return 0;
}

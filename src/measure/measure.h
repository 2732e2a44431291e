/* What every run of a study measures, and when. */
#ifndef MEASURE_MEASURE_H
#define MEASURE_MEASURE_H

#include "common/model.h"
#include "measure/distance.h"
#include "measure/reducer.h"

/* One number of a sample: a stat, or an element of a vector stat. From here on both are called stats. */
struct measured_stat {
    const char *name; /* such as Infected or Infected[65+] */
    const struct drove_named *declared;
    /* Of its vector. A stat that is in none has no axis or labels, and is its own first. */
    const struct drove_named_axis *axis;
    const char **labels;
    int first;
    size_t length;
};

struct stop_rule {
    bool set;
    int stat;
    struct condition condition;
    uint32_t min_tick; /* as the spec has it */
    uint32_t from;     /* the first tick where it applies: the later of that and the last observed one */
};

/* Samples fall at warmup, every stats_every ticks after, and at last_tick. */
struct measure {
    uint32_t warmup, last_tick, stats_every;
    uint32_t series_every; /* a multiple of stats_every, or 0 to keep no series */
    int stat_count, reducer_count;
    const struct measured_stat *stats;
    struct reducer *reducers; /* with room for measure_most_reducers() */
    struct stop_rule stop;
    struct observed observed;
};

static inline int measure_most_reducers(const struct measure *measure)
{
    return measure->stat_count < 16 ? 256 : 16 * measure->stat_count;
}

/* How many reducers, from this one on, share a dataset. */
static inline size_t measure_reducer_length(const struct measure *measure, const struct reducer *reducer)
{
    return reducer->vector_name ? measure->stats[reducer->rule.stat].length : 1;
}

/* The first reducer of each dataset. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `at` is declared here */
#define FOR_REDUCER_DATASETS(at, measure)                                                                     \
    for (const struct reducer *at = (measure)->reducers; at < (measure)->reducers + (measure)->reducer_count; \
         at += measure_reducer_length(measure, at))
/* NOLINTEND(bugprone-macro-parentheses) */

/* With observed data the first reducer is the distance, which has a name but no rule. Those from this index
 * on fold one stat each. */
static inline int measure_first_fold(const struct measure *measure)
{
    return measure->observed.form != NULL;
}

/* A run that stopped before the data end would have no true distance from them. */
static inline void measure_defer_stop(struct measure *measure)
{
    uint32_t last_observed = (uint32_t)measure->observed.ticks[measure->observed.rows - 1];
    if (measure->stop.from < last_observed)
        measure->stop.from = last_observed;
}

/* The sampled tick after the sampled tick `tick`, which must not be the last. */
static inline uint32_t measure_next_sample(const struct measure *measure, uint32_t tick)
{
    return measure->last_tick - tick > measure->stats_every ? tick + measure->stats_every : measure->last_tick;
}

static inline bool measure_is_sampled(const struct measure *measure, uint32_t tick)
{
    return tick == measure->last_tick ||
           (tick >= measure->warmup && (tick - measure->warmup) % measure->stats_every == 0);
}

static inline uint32_t measure_series_length(const struct measure *measure)
{
    uint32_t every = measure->series_every;
    return every ? (measure->last_tick - measure->warmup + every - 1) / every + 1 : 0;
}

static inline uint32_t measure_series_tick(const struct measure *measure, uint32_t index)
{
    uint64_t tick = measure->warmup + (uint64_t)index * measure->series_every;
    return tick < measure->last_tick ? (uint32_t)tick : measure->last_tick;
}

/* A run's numbers are its reducers, then the series. They lie as in the results file, where a vector's elements are
 * side by side at each tick. So a stat's points are its `length` apart. */
static inline size_t measure_series_start(const struct measure *measure, int stat)
{
    int first = measure->stats[stat].first;
    return (size_t)(measure->reducer_count + stat - first) + (size_t)first * measure_series_length(measure);
}

static inline size_t measure_number_count(const struct measure *measure)
{
    return (size_t)measure->reducer_count + (size_t)measure->stat_count * measure_series_length(measure);
}

#endif

/* What every run of a study measures, and when. */
#ifndef MEASURE_MEASURE_H
#define MEASURE_MEASURE_H

#include "measure/distance.h"
#include "measure/reducer.h"

enum { MAX_REDUCERS = 256 };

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
    struct reducer reducers[MAX_REDUCERS];
    struct stop_rule stop;
    struct observed observed;
};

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

/* A run's numbers are its reducers, then each stat's series. */
static inline size_t measure_series_start(const struct measure *measure, int stat)
{
    return (size_t)measure->reducer_count + (size_t)stat * measure_series_length(measure);
}

static inline size_t measure_number_count(const struct measure *measure)
{
    return measure_series_start(measure, measure->stat_count);
}

#endif

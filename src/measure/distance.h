/* How far one run is from observed data. docs/reference/observed-data.md has the rules. */
#ifndef MEASURE_DISTANCE_H
#define MEASURE_DISTANCE_H

#include "reduce/distance.h"

#include <stddef.h>

/* The reducer's name, and its dataset's. */
#define DISTANCE_NAME "distance"

struct distance_form {
    const char *name;
    bool is_likelihood;
    bool needs_counts;      /* so that no observation may be negative */
    const char *spread_key; /* the key of a match that it needs, or NULL */
};

extern const struct distance_form distance_forms[DISTANCE_FORMS];

/* Rows ascend by tick, and at one tick by their values. Every tick is a sampled one. A row has a value, or
 * else a change is counted from it. No change is observed at the first tick. */
struct observed {
    const struct distance_form *form; /* NULL if the study has no data */
    uint32_t rows;
    int column_count;
    const double *ticks;
    struct observed_column {
        struct match_rule rule; /* stats ascend from column to column */
        uint32_t given;         /* how many of the values are not gaps */
        const double *values;   /* one for each row, and NaN for a gap */
        const double *spreads;  /* one for each row */
        double spread;          /* that of every row, or NaN if the table has a column of them */
    } * columns;
};

static inline uint32_t observed_form(const struct observed *observed)
{
    return (uint32_t)(observed->form - distance_forms);
}

/* One run's progress through the data. */
struct distance {
    const struct observed *observed;
    uint32_t next_row;
    int64_t missed_tick; /* the first observed one that the samples skipped, or -1 */
    double sum;
    double *latest, *earlier; /* each column's stat, now and at the last observed tick; they lie together */
};

static inline size_t distance_state_bytes(const struct distance *distance)
{
    return 2 * (size_t)distance->observed->column_count * sizeof(double);
}

void distance_init(struct distance *distance, const struct observed *observed);
void distance_free(struct distance *distance);

void distance_begin(struct distance *distance);

/* Take the run's next sample. */
void distance_push(struct distance *distance, uint32_t tick, const double *stats);

/* Say that the samples have ended, and that the latest stands for no later tick. */
void distance_miss_rest(struct distance *distance);

/* The latest sample stands for all later ticks. NaN if a value that was needed is missing or not finite. */
double distance_end(struct distance *distance);

#endif

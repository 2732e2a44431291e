/* How far one run is from observed data. docs/reference/observed-data.md has the rules. */
#ifndef MEASURE_DISTANCE_H
#define MEASURE_DISTANCE_H

#include "reduce/distance.h"

/* The reducer's name, and its dataset's. */
#define DISTANCE_NAME "distance"

struct distance_form {
    const char *name;
    bool needs_counts; /* so that no observation may be negative */
};

extern const struct distance_form distance_forms[DISTANCE_FORMS];

/* Rows ascend by tick, and at one tick by their values. Every tick is a sampled one, and every row has a value. */
struct observed {
    const struct distance_form *form; /* NULL if the study has no data */
    uint32_t rows;
    int column_count;
    const double *ticks;
    struct observed_column {
        int stat;             /* ascending from column to column */
        uint32_t given;       /* how many of the values are not gaps */
        const double *values; /* one for each row, and NaN for a gap */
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
    double sum, *latest; /* the second for each column */
};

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

/* The values that one varied parameter or action tick can take. A range is a formula, never a list. */
#ifndef PLAN_FACTOR_H
#define PLAN_FACTOR_H

#include "base/tree.h"
#include "common/model.h"

enum factor_form {
    FACTOR_LIST,
    FACTOR_STEPS,  /* min, min + step, ... */
    FACTOR_RATIOS, /* min, min * step, ... */
    FACTOR_SPAN    /* anything from min to max, for sampled designs */
};

__extension__ typedef __int128 wide_int;

struct factor {
    enum factor_form form;
    int column; /* in the plan */
    const struct drove_param *param;
    struct place place;
    uint64_t levels; /* 0 for a span */
    const double *values;
    double min, max, step; /* min and max bound every form; step is 0 for a span */
    bool logarithmic;
    double mean, sd; /* of a span that is a truncated normal; otherwise sd is 0 */
    /* Level i of a stepped range is exactly (first + i * stride) * 10^exponent, rounded once. */
    wide_int first, stride;
    int exponent;
    bool reaches_max;
    const char *group; /* or NULL */
    int group_index;
    const struct node *files; /* the spec's list, if the column is an input's */
};

/* What its sensitivity indices are listed under. */
static inline const char *factor_group_name(const struct factor *factor)
{
    return factor->group ? factor->group : factor->param->id;
}

/* Each of these completes a factor whose column, param and place are set. `values` must outlive it. */
void factor_from_list(struct factor *factor, const double *values, uint64_t count);
int factor_from_steps(struct factor *factor, double min, double max, double step, bool logarithmic, struct error *err);
int factor_from_span(struct factor *factor, double min, double max, bool logarithmic, struct error *err);

double factor_level(const struct factor *factor, uint64_t level);

/* The value at a fraction in [0, 1) of the way through. Levels and whole numbers each get an equal share.
 * For a normal span it is the quantile, and a whole number gets the share of the values that round to it. */
double factor_at(const struct factor *factor, double fraction);

/* Stored in results files. */
enum range_end { END_NEITHER, END_LOW, END_HIGH, RANGE_ENDS };
extern const char *const range_end_names[RANGE_ENDS];

/* Whether a value is in the outermost 0.5% of a range, or on its outermost level, where the parameter could go further.
 */
enum range_end factor_end_of(const struct factor *factor, double value);

/* How many values factor_at() can give, or 0 for a span of reals. A value that is listed twice counts twice. */
uint64_t factor_distinct(const struct factor *factor);
/* The middle of the fractions that give one of those. */
double factor_fraction_of(const struct factor *factor, uint64_t index);

#endif

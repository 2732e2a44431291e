#include "plan/factor.h"

#include "base/number.h"
#include "drove/maths.h"
#include "plan/normal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LEVELS 1e12

/* A level this fraction of a step from max is max: a step such as 1/3 cannot be written exactly. */
#define END_TOLERANCE 1e-9

struct decimal {
    wide_int digits;
    int exponent;
};

/* The shortest decimal that reads as `value`, which is what the user wrote. */
static struct decimal decimal_of(double value)
{
    struct decimal decimal = {0};
    struct digits written = number_text(fabs(value));
    const char *at = written.text;
    for (bool fraction = false; *at && *at != 'e'; at++) {
        if (*at == '.') {
            fraction = true;
        } else {
            decimal.digits = decimal.digits * 10 + (*at - '0');
            decimal.exponent -= fraction;
        }
    }
    decimal.exponent += *at ? (int)strtol(at + 1, NULL, 10) : 0;
    decimal.digits *= value < 0 ? -1 : 1;
    return decimal;
}

static bool decimal_rescale(struct decimal *decimal, int exponent)
{
    for (; decimal->exponent > exponent; decimal->exponent--) {
        if (fabs((double)decimal->digits) > 1e35)
            return false;
        decimal->digits *= 10;
    }
    return true;
}

static double decimal_value(wide_int digits, int exponent)
{
    /* Both operands are exact here, so the one division rounds correctly. */
    if (exponent <= 0 && exponent >= -22 && fabs((double)digits) < 0x1p53)
        return (double)digits / power(10, -exponent);
    const wide_int split = 1000000000000000000;
    wide_int size = digits < 0 ? -digits : digits;
    char text[64];
    snprintf(text, sizeof text, "%s%llu%018llue%d", digits < 0 ? "-" : "", (unsigned long long)(size / split),
             (unsigned long long)(size % split), exponent);
    return strtod(text, NULL);
}

void factor_from_list(struct factor *factor, const double *values, uint64_t count)
{
    factor->form = FACTOR_LIST;
    factor->values = values;
    factor->levels = count;
    factor->min = factor->max = values[0];
    for (uint64_t at = 1; at < count; at++) {
        factor->min = fmin(factor->min, values[at]);
        factor->max = fmax(factor->max, values[at]);
    }
}

int factor_from_span(struct factor *factor, double min, double max, bool logarithmic, struct error *err)
{
    if (min > max)
        return error_at(err, factor->place, "the range of %s runs backwards: min (%s) is above max (%s)",
                        factor->param->id, number_text(min).text, number_text(max).text);
    if (logarithmic && min <= 0)
        return error_at(err, factor->place, "a log scale needs the min of %s to be above 0", factor->param->id);
    factor->form = FACTOR_SPAN;
    factor->min = min;
    factor->max = max;
    factor->logarithmic = logarithmic;
    return 0;
}

static bool steps_in_decimal(struct factor *factor, double *steps)
{
    struct decimal min = decimal_of(factor->min), max = decimal_of(factor->max), step = decimal_of(factor->step);
    int exponent = min.exponent < step.exponent ? min.exponent : step.exponent;
    factor->exponent = exponent = max.exponent < exponent ? max.exponent : exponent;
    if (!decimal_rescale(&min, exponent) || !decimal_rescale(&max, exponent) || !decimal_rescale(&step, exponent) ||
        step.digits == 0)
        return false;
    factor->first = min.digits;
    factor->stride = step.digits;
    wide_int whole = (max.digits - min.digits) / step.digits, rest = (max.digits - min.digits) % step.digits;
    *steps = (double)whole + (double)rest / (double)step.digits;
    return true;
}

int factor_from_steps(struct factor *factor, double min, double max, double step, bool logarithmic, struct error *err)
{
    const char *id = factor->param->id;
    if (!(step > logarithmic))
        return error_at(err, factor->place, "the step of %s must be above %s, not %s", id,
                        logarithmic ? "1, since on a log scale it is a ratio" : "0", number_text(step).text);
    if (factor->param->type == DROVE_PARAM_INTEGER && step != trunc(step))
        return error_at(err, factor->place, "the step of %s must be a whole number, not %s", id,
                        number_text(step).text);
    int rc = factor_from_span(factor, min, max, logarithmic, err);
    if (rc)
        return rc;
    factor->form = logarithmic ? FACTOR_RATIOS : FACTOR_STEPS;
    factor->step = step;
    double steps = logarithmic ? (natural_log(max) - natural_log(min)) / natural_log(step) : (max - min) / step;
    if (!(steps < MAX_LEVELS))
        return error_at(err, factor->place, "the step of %s gives more than 10^12 levels", id);
    if (!logarithmic && !steps_in_decimal(factor, &steps))
        return error_at(err, factor->place, "the min, max and step of %s differ too much in size; list its values", id);
    double whole = floor(steps + END_TOLERANCE);
    factor->levels = (uint64_t)whole + 1;
    factor->reaches_max = min == max || (whole > 0 && steps - whole <= END_TOLERANCE);
    return 0;
}

double factor_level(const struct factor *factor, uint64_t level)
{
    if (factor->form == FACTOR_LIST)
        return factor->values[level];
    if (level == 0)
        return factor->min;
    if (factor->reaches_max && level + 1 == factor->levels)
        return factor->max;
    if (factor->form == FACTOR_STEPS)
        return decimal_value(factor->first + factor->stride * level, factor->exponent);
    /* Dropping the last digits turns 0.001 * 10^2 into the 0.1 that was meant. */
    char text[32];
    snprintf(text, sizeof text, "%.14g", factor->min * power(factor->step, (double)level));
    return fmin(strtod(text, NULL), factor->max);
}

double factor_at(const struct factor *factor, double fraction)
{
    if (factor->levels)
        return factor_level(factor, smaller((uint64_t)(fraction * (double)factor->levels), factor->levels - 1));
    bool whole = factor->param->type == DROVE_PARAM_INTEGER;
    if (factor->sd > 0) {
        double half = whole / 2.0;
        double value = normal_quantile(factor->mean, factor->sd, factor->min - half, factor->max + half, fraction);
        return whole ? fmin(floor(value + half), factor->max) : value;
    }
    double low = factor->min, high = factor->max + whole;
    double value = factor->logarithmic ? low * natural_exp(fraction * (natural_log(high) - natural_log(low)))
                                       : low + fraction * (high - low);
    return fmin(fmax(whole ? floor(value) : value, factor->min), factor->max);
}

uint64_t factor_distinct(const struct factor *factor)
{
    if (factor->levels)
        return factor->levels;
    return factor->param->type == DROVE_PARAM_INTEGER || factor->min == factor->max
               ? (uint64_t)(factor->max - factor->min) + 1
               : 0;
}

const char *const range_end_names[RANGE_ENDS] = {"neither", "low", "high"};

enum range_end factor_end_of(const struct factor *factor, double value)
{
    const double fringe = 0.005;
    if (factor->form == FACTOR_LIST || factor->sd > 0 || factor_distinct(factor) == 1 || factor->min == factor->max)
        return END_NEITHER;
    if (factor->min > factor->param->min && value <= factor_at(factor, fringe))
        return END_LOW;
    return factor->max < factor->param->max && value >= factor_at(factor, 1 - fringe) ? END_HIGH : END_NEITHER;
}

/* The least fraction that gives `value` or more. */
static double fraction_reaching(const struct factor *factor, double value)
{
    double low = 0, high = 1;
    for (int round = 0; round < 53; round++) {
        double middle = (low + high) / 2;
        *(factor_at(factor, middle) < value ? &low : &high) = middle;
    }
    return high;
}

double factor_fraction_of(const struct factor *factor, uint64_t index)
{
    if (factor->levels)
        return ((double)index + 0.5) / (double)factor->levels;
    double value = factor->min + (double)index;
    return fmin((fraction_reaching(factor, value) + fraction_reaching(factor, value + 1)) / 2, 1 - 0x1p-53);
}

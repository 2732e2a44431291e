#include "measure/precision.h"

#include <math.h>
#include <string.h>

static double widest(const struct precision *precision, const double parts[SUMMARY_PARTS])
{
    return fmax(precision->half_width, precision->relative_half_width * fabs(parts[SUMMARY_MEAN]));
}

static double half_width(const double parts[SUMMARY_PARTS])
{
    return (parts[SUMMARY_HIGH] - parts[SUMMARY_LOW]) / 2;
}

/* The rule of three: n values miss an outcome whose chance is 3 / n one time in twenty. */
static double values_to_see(double chance)
{
    return round(3 / chance);
}

size_t precision_reducer_length(const char *column)
{
    const char *colon = strrchr(column, ':');
    return colon && strcmp(colon, DIFFERENCE_ENDING) == 0 ? (size_t)(colon - column) : strlen(column);
}

uint64_t precision_fewest(const struct precision *precision)
{
    return (uint64_t)fmax((double)precision->min_replicates, values_to_see(precision->rarest_chance));
}

/* Equal values are what a rare event looks like, so they must rule out a rarer one. If they are 0 or 1 the mean is
 * likely a chance itself, and the half-width says how small a chance matters. */
double precision_floor(const struct precision *precision, const double parts[SUMMARY_PARTS])
{
    double fewest = (double)precision_fewest(precision), rarest = precision->rarest_chance;
    if (parts[SUMMARY_SD] != 0)
        return fewest;
    double chance = rarest / 2;
    if (parts[SUMMARY_MEAN] == 0 || parts[SUMMARY_MEAN] == 1)
        chance = fmax(fmin(chance, widest(precision, parts)), 0.3 * rarest);
    return fmax(fewest, values_to_see(chance));
}

bool precision_is_met(const struct precision *precision, const double parts[SUMMARY_PARTS])
{
    return parts[SUMMARY_COUNT] >= precision_floor(precision, parts) && half_width(parts) <= widest(precision, parts);
}

double precision_guess(const struct precision *precision, const double parts[SUMMARY_PARTS])
{
    double ratio = half_width(parts) / widest(precision, parts);
    return fmax(parts[SUMMARY_COUNT] * ratio * ratio, precision_floor(precision, parts));
}

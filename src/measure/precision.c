#include "measure/precision.h"

#include <math.h>

static double widest(const struct precision *precision, const double parts[SUMMARY_PARTS])
{
    return fmax(precision->half_width, precision->relative_half_width * fabs(parts[SUMMARY_MEAN]));
}

static double half_width(const double parts[SUMMARY_PARTS])
{
    return (parts[SUMMARY_HIGH] - parts[SUMMARY_LOW]) / 2;
}

bool precision_is_met(const struct precision *precision, const double parts[SUMMARY_PARTS])
{
    return parts[SUMMARY_COUNT] >= (double)precision->min_replicates && half_width(parts) <= widest(precision, parts);
}

double precision_guess(const struct precision *precision, const double parts[SUMMARY_PARTS])
{
    if (parts[SUMMARY_COUNT] < (double)precision->min_replicates)
        return (double)precision->min_replicates;
    double ratio = half_width(parts) / widest(precision, parts);
    return isnan(ratio) ? parts[SUMMARY_COUNT] : parts[SUMMARY_COUNT] * ratio * ratio;
}

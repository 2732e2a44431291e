/* A chance 40 sd out is too small for a double. So a stretch of one tail is measured from its inner end, `from` sd out,
 * and in units of the density there. */
#include "plan/normal.h"

#include "drove/maths.h"

#include <math.h>

#define ROOT_OF_TWO_PI 2.5066282746310005

enum { MAX_ROUNDS = 64 };

/* The mass beyond z >= 0, over the density at z: by a series, or further out by Laplace's continued fraction. */
static double mills_ratio(double z)
{
    double sum = 0;
    if (z < 2) {
        double term = z;
        for (int n = 3; sum + term != sum; n += 2) {
            sum += term;
            term *= z * z / n;
        }
        return ROOT_OF_TWO_PI / 2 * natural_exp(z * z / 2) - sum;
    }
    for (int n = 12 + (int)(440 / (z * z)); n > 0; n--)
        sum = n / (z + sum);
    return 1 / (z + sum);
}

static double log_density(double from, double offset)
{
    return -offset * (from + offset / 2);
}

static double mass_beyond(double from, double offset)
{
    return natural_exp(log_density(from, offset)) * mills_ratio(from + offset);
}

static double mass_within(double from, double offset)
{
    if (log_density(from, offset) < -0.5)
        return mills_ratio(from) - mass_beyond(from, offset);
    /* That difference would cancel here, so the density's Taylor series is integrated. */
    double sum = 0, term = 1, before = 0;
    for (int n = 1; fabs(term) + fabs(before) > 0x1p-56; n++) {
        sum += term / n;
        double next = -offset * (from * term + offset * before) / n;
        before = term;
        term = next;
    }
    return offset * sum;
}

/* The offset that parts the mass of a stretch into these shares. Both are given, as either may be tiny. Newton's method
 * works on the smaller side, where it closes in from one direction. */
static double offset_parting(double from, double width, double inner, double outer)
{
    if (from > 1e150 || inner <= 0)
        return 0;
    if (outer <= 0)
        return width;
    double mass = mass_within(from, width), whole = mills_ratio(from), offset = 0;
    if (inner * mass < whole / 2) {
        for (int round = 0; round < MAX_ROUNDS; round++) {
            double step = (inner * mass - mass_within(from, offset)) / natural_exp(log_density(from, offset));
            offset += step;
            if (step <= 1e-9 * offset)
                break;
        }
        return offset;
    }
    double fall = -natural_log(outer * (mass / whole) + mass_beyond(from, width) / whole);
    offset = 2 * fall / (from + sqrt(from * from + 2 * fall));
    for (int round = 0; round < MAX_ROUNDS; round++) {
        double ratio = mills_ratio(from + offset);
        double step = (fall + log_density(from, offset) + natural_log(ratio / whole)) * ratio;
        offset += step;
        if (-step <= 1e-9 * offset)
            break;
    }
    return offset;
}

double normal_below(double z)
{
    double tail = mass_beyond(0, fabs(z)) / ROOT_OF_TWO_PI;
    return z < 0 ? tail : 1 - tail;
}

static double unclamped_quantile(double mean, double sd, double min, double max, double fraction)
{
    if (mean <= min)
        return min + sd * offset_parting((min - mean) / sd, (max - min) / sd, fraction, 1 - fraction);
    if (mean >= max)
        return max - sd * offset_parting((mean - max) / sd, (max - min) / sd, 1 - fraction, fraction);
    double down = (mean - min) / sd, up = (max - mean) / sd, left = mass_within(0, down), right = mass_within(0, up);
    double below = fraction * (left + right), above = (1 - fraction) * (left + right);
    return below < left ? mean - sd * offset_parting(0, down, 1 - below / left, below / left)
                        : mean + sd * offset_parting(0, up, 1 - above / right, above / right);
}

double normal_quantile(double mean, double sd, double min, double max, double fraction)
{
    return fraction <= 0 ? min : fmin(fmax(unclamped_quantile(mean, sd, min, max, fraction), min), max);
}

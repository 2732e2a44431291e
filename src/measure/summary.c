#include "measure/summary.h"

#include "drove/maths.h"

#include <math.h>

const char *const summary_part_names[SUMMARY_PARTS] = {"mean", "sd", "count", "ci95_low", "ci95_high"};

/* From here on the expansion in 1 / degrees is exact to rounding. */
enum { MANY_DEGREES = 1000 };

/* A skewness, about that of an event with a chance of 5%. */
enum { LONG_TAIL = 4 };

static inline void add(struct moments *moments, double value)
{
    if (!isfinite(value))
        return;
    double sum = moments->sum + value, distance = value - moments->running_mean;
    moments->sum_error += fabs(moments->sum) >= fabs(value) ? moments->sum - sum + value : value - sum + moments->sum;
    moments->sum = sum;
    /* Each value waits for the last one's division, so a reducer that does not vary is spared it. */
    double count = (double)++moments->count, step = distance == 0 ? distance : distance / count;
    moments->running_mean += step;
    double square = distance * (value - moments->running_mean);
    moments->cubes += step * (square * (count - 2) - 3 * moments->squares);
    moments->squares += square;
}

void moments_add(struct moments *moments, double value)
{
    add(moments, value);
}

void moments_add_all(struct moments *moments, const double *values, uint64_t count)
{
    struct moments in_registers = *moments;
    for (uint64_t at = 0; at < count; at++)
        add(&in_registers, values[at]);
    *moments = in_registers;
}

/* The chance that |T| < t: the incomplete beta function I_x(1/2, n/2), as a hypergeometric series.
 * `scale` is Gamma((n + 1) / 2) / (sqrt(pi) Gamma(n / 2)). */
static double central_chance(double t, double n, double scale)
{
    double x = t * t / (n + t * t), sum = 0, term = 1;
    for (int k = 0; sum + term != sum; k++) {
        sum += term;
        term *= x * ((n + 1) / 2 + k) / (1.5 + k);
    }
    return 2 * scale * sqrt(x) * power(1 - x, n / 2) * sum;
}

static double t_by_bisection(double degrees, double scale)
{
    double low = 1.9, high = 13;
    for (int round = 0; round < 56; round++) {
        double middle = (low + high) / 2;
        *(central_chance(middle, degrees, scale) < 0.95 ? &low : &high) = middle;
    }
    return high;
}

/* Fisher's expansion about the normal percentile. */
static double t_by_expansion(double n)
{
    const double z = 1.959963984540054, s = z * z;
    double first = (s + 1) / 4, second = ((5 * s + 16) * s + 3) / 96, third = (((3 * s + 19) * s + 17) * s - 15) / 384;
    double fourth = ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160;
    return z * (1 + (first + (second + (third + fourth / n) / n) / n) / n);
}

double student_t_975(uint64_t degrees)
{
    static double known[MANY_DEGREES];
    if (degrees >= MANY_DEGREES)
        return t_by_expansion((double)degrees);
    if (known[degrees] == 0) {
        double scale = degrees % 2 ? M_1_PI : 0.5;
        for (int n = 2 - (int)degrees % 2; n < (int)degrees; n += 2)
            scale *= (n + 1.0) / n;
        known[degrees] = t_by_bisection((double)degrees, scale);
    }
    return known[degrees];
}

/* Gamma(x + 1/2) / Gamma(x) is taken from its expansion at a large x, and brought down from there. */
double student_t_975_between(double degrees)
{
    if (degrees >= MANY_DEGREES)
        return t_by_expansion(degrees);
    double x = degrees / 2, ratio = 1;
    while (x < 100) {
        ratio *= x / (x + 0.5);
        x += 1;
    }
    double u = 1 / (8 * x);
    ratio *= sqrt(x) * (1 + u * (-1 + u * (0.5 + u * (2.5 + u * (-2.625 - u * 49.875)))));
    return t_by_bisection(degrees, ratio / sqrt(M_PI));
}

void moments_summarise(const struct moments *moments, double parts[SUMMARY_PARTS])
{
    double count = (double)moments->count;
    for (int part = 0; part < SUMMARY_PARTS; part++)
        parts[part] = NAN;
    parts[SUMMARY_COUNT] = count;
    if (moments->count == 0)
        return;
    /* The sum rounds best, except that equal values must give exactly that value. */
    double mean = moments->squares == 0 ? moments->running_mean : (moments->sum + moments->sum_error) / count;
    parts[SUMMARY_MEAN] = mean;
    if (moments->count == 1)
        return;
    parts[SUMMARY_SD] = sqrt(moments->squares / (count - 1));
    double half_width = student_t_975(moments->count - 1) * parts[SUMMARY_SD] / sqrt(count);
    parts[SUMMARY_LOW] = mean - half_width;
    parts[SUMMARY_HIGH] = mean + half_width;
}

/* Skewness over the root of the count is the leading error of the normal approximation. It is at most 1, and for an
 * event that has been seen k times it is about 1 / sqrt(k). A sample with a long tail also
 * understates its own skewness, so any beyond LONG_TAIL counts twice. The constants were chosen by simulation. */
double moments_widening(const struct moments *moments)
{
    if (!(moments->squares > 0))
        return 1;
    double error = fmin(fabs(moments->cubes) / moments->squares / sqrt(moments->squares), 1);
    double excess = fmax(0, error - LONG_TAIL / sqrt((double)moments->count));
    return 1 + 2 * (error + excess);
}

void moments_summarise_skewed(const struct moments *moments, double parts[SUMMARY_PARTS])
{
    moments_summarise(moments, parts);
    if (!(moments->squares > 0))
        return;
    double half_width = (parts[SUMMARY_HIGH] - parts[SUMMARY_MEAN]) * moments_widening(moments);
    parts[SUMMARY_LOW] = parts[SUMMARY_MEAN] - half_width;
    parts[SUMMARY_HIGH] = parts[SUMMARY_MEAN] + half_width;
}

/* The values below the median are a binomial count. Its terms are taken from the middle outward, as ratios to the
 * middle one, since 2^-count underflows. */
uint64_t median_interval_rank(uint64_t count)
{
    double lower_half = 0, term = 1;
    for (uint64_t below = count / 2 + 1; below-- > 0;) {
        lower_half += term;
        term *= (double)below / (double)(count - below + 1);
    }
    double tail = lower_half, whole = 2 * lower_half - (count % 2 == 0);
    uint64_t rank = count / 2 + 1;
    term = 1;
    while (rank > 0 && tail > 0.025 * whole) {
        tail -= term;
        rank--;
        term *= (double)rank / (double)(count - rank + 1);
    }
    return rank;
}

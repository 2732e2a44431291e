#include "measure/difference.h"

#include <math.h>

const char *const difference_part_names[DIFFERENCE_PARTS] = {"difference", "ci95_low", "ci95_high", "count"};

void difference_add(struct difference *difference, double own, double baseline)
{
    moments_add(&difference->own, own);
    moments_add(&difference->baseline, baseline);
    moments_add(&difference->paired, own - baseline);
}

/* The square of the standard error that the interval stands for, with any widening. */
static double variance_of_mean(const double parts[SUMMARY_PARTS], double widened)
{
    double error = parts[SUMMARY_SD] / sqrt(parts[SUMMARY_COUNT]) * widened;
    return error * error;
}

void difference_summarise(const struct difference *difference, bool is_paired, bool is_adaptive,
                          double parts[DIFFERENCE_PARTS])
{
    double own[SUMMARY_PARTS], baseline[SUMMARY_PARTS];
    if (is_paired)
        (is_adaptive ? moments_summarise_skewed : moments_summarise)(&difference->paired, own);
    else
        moments_summarise(&difference->own, own);
    parts[DIFFERENCE_MEAN] = own[SUMMARY_MEAN];
    parts[DIFFERENCE_LOW] = own[SUMMARY_LOW];
    parts[DIFFERENCE_HIGH] = own[SUMMARY_HIGH];
    parts[DIFFERENCE_COUNT] = own[SUMMARY_COUNT];
    if (is_paired)
        return;
    moments_summarise(&difference->baseline, baseline);
    double a = variance_of_mean(own, is_adaptive ? moments_widening(&difference->own) : 1);
    double b = variance_of_mean(baseline, is_adaptive ? moments_widening(&difference->baseline) : 1);
    double mean = own[SUMMARY_MEAN] - baseline[SUMMARY_MEAN], half_width = a + b;
    if (a + b > 0 && isfinite(a + b)) {
        double share = a / (a + b);
        double degrees =
            1 / (share * share / (own[SUMMARY_COUNT] - 1) + (1 - share) * (1 - share) / (baseline[SUMMARY_COUNT] - 1));
        half_width = student_t_975_between(degrees) * sqrt(a + b);
    }
    /* Arithmetic on a NaN may give it either sign, and a file has the same bits on every machine. */
    parts[DIFFERENCE_MEAN] = isnan(mean) ? NAN : mean;
    parts[DIFFERENCE_LOW] = isnan(mean - half_width) ? NAN : mean - half_width;
    parts[DIFFERENCE_HIGH] = isnan(mean + half_width) ? NAN : mean + half_width;
}

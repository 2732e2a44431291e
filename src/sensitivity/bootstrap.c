#include "sensitivity/bootstrap.h"

#include "base/alloc.h"
#include "base/number.h"
#include "common/philox.h"
#include "measure/summary.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_GROUPS = 1024, RESAMPLES = 1000 };

struct bootstrap {
    int shift; /* from a row to its group */
    size_t term_count;
    bool is_used[MAX_GROUPS];
    double sums[]; /* by group */
};

struct bootstrap *bootstrap_create(uint64_t rows, int term_count)
{
    struct bootstrap *bootstrap =
        alloc_zeroed(1, sizeof *bootstrap + sizeof(double) * smaller(rows, MAX_GROUPS) * (size_t)term_count);
    bootstrap->term_count = (size_t)term_count;
    while ((rows - 1) >> bootstrap->shift >= MAX_GROUPS)
        bootstrap->shift++;
    return bootstrap;
}

void bootstrap_destroy(struct bootstrap *bootstrap)
{
    free(bootstrap);
}

double *bootstrap_sums(struct bootstrap *bootstrap, uint64_t row)
{
    bootstrap->is_used[row >> bootstrap->shift] = true;
    return bootstrap->sums + (row >> bootstrap->shift) * bootstrap->term_count;
}

static void add_up(const struct bootstrap *bootstrap, const uint32_t *groups, uint32_t count, double *restrict totals)
{
    memset(totals, 0, bootstrap->term_count * sizeof *totals);
    for (uint32_t at = 0; at < count; at++) {
        const double *sums = bootstrap->sums + groups[at] * bootstrap->term_count;
        for (size_t term = 0; term < bootstrap->term_count; term++)
            totals[term] += sums[term];
    }
}

static void resample(uint64_t seed, uint32_t round, const uint32_t *groups, uint32_t count, uint32_t *drawn)
{
    for (uint32_t first = 0; first < count; first += 4) {
        struct drove_philox draw = drove_philox_draw(seed, round, 0, DROVE_STREAM_BOOTSTRAP, first / 4);
        for (uint32_t at = 0; at < 4 && first + at < count; at++)
            drawn[first + at] = groups[(uint64_t)draw.word[at] * count >> 32];
    }
}

void bootstrap_estimate(const struct bootstrap *bootstrap, struct statistics statistics, uint64_t seed, double *values,
                        double *half_widths)
{
    uint32_t groups[MAX_GROUPS], drawn[MAX_GROUPS], count = 0;
    for (uint32_t group = 0; group < MAX_GROUPS; group++)
        if (bootstrap->is_used[group])
            groups[count++] = group;
    double *totals = alloc_zeroed(bootstrap->term_count, sizeof *totals);
    struct moments *spreads = alloc_zeroed((size_t)statistics.count, sizeof *spreads);
    for (uint32_t round = 0; round < RESAMPLES && count > 1; round++) {
        resample(seed, round, groups, count, drawn);
        add_up(bootstrap, drawn, count, totals);
        statistics.estimate(statistics.context, totals, values);
        for (int at = 0; at < statistics.count; at++)
            moments_add(&spreads[at], values[at]);
    }
    add_up(bootstrap, groups, count, totals);
    statistics.estimate(statistics.context, totals, values);
    /* Resamples of n vary less than fresh samples would, by a factor of (n - 1) / n. */
    double multiple = count > 1 ? student_t_975(count - 1) * sqrt(count / (count - 1.0)) : NAN;
    for (int at = 0; at < statistics.count; at++)
        half_widths[at] =
            spreads[at].count > 1 ? multiple * sqrt(spreads[at].squares / (double)(spreads[at].count - 1)) : NAN;
    free(spreads);
    free(totals);
}

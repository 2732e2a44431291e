#include "sensitivity/analysis.h"

#include "base/mean.h"
#include "plan/plan.h"
#include "plan/probing.h"
#include "sensitivity/bootstrap.h"

#include <string.h>

/* Outputs that differ by no more than this share of their size differ only by rounding. */
#define ROUNDING 0x1p-50

/* clang-format off */
#define EFFECTS                                                          \
    {"mu", "The mean elementary effect, per whole range of the factor"}, \
    {"mu_star", "The mean size of the elementary effects"},              \
    {"sigma", "The standard deviation of the elementary effects"}
/* clang-format on */

const struct analysis_method analysis_methods[ANALYSIS_KINDS] = {
    [ANALYSIS_NONE] = {.name = "none"},
    [ANALYSIS_OAT] = {"oat",
                      "configs",
                      false,
                      3,
                      OAT_SWING,
                      {{"swing", "high - low"},
                       {"low", "The lowest output over the factor's levels and the base point"},
                       {"high", "The highest output over the factor's levels and the base point"}}},
    [ANALYSIS_MORRIS] = {"morris", "trajectories", true, 3, MORRIS_MU_STAR, {EFFECTS}},
    [ANALYSIS_RADIAL] = {"radial", "stars", true, 3, MORRIS_MU_STAR, {EFFECTS}},
    [ANALYSIS_SALTELLI] = {"saltelli",
                           "base samples",
                           true,
                           2,
                           SALTELLI_TOTAL,
                           {{"S1", "The share of the variance that the factor causes alone"},
                            {"ST", "The share of the variance that the factor has a part in"}}},
};

uint64_t analysis_row_length(const struct analysis *analysis)
{
    uint64_t factors = (uint64_t)analysis->factor_count;
    if (analysis->kind == ANALYSIS_SALTELLI)
        return factors * (1U + analysis->second_order) + 2;
    return analysis->kind == ANALYSIS_OAT ? 1 : factors + 1;
}

static bool is_constant(double low, double high)
{
    return high - low <= ROUNDING * fmax(fabs(low), fabs(high));
}

static void find_swings(const struct analysis *analysis, struct row_source source, struct finding *findings)
{
    double base = NAN, output;
    bool has_base = source.read(source.context, 0, &base);
    uint64_t row = 1;
    for (int factor = 0; factor < analysis->factor_count; factor++) {
        struct finding *finding = &findings[factor];
        double low = has_base ? base : INFINITY, high = has_base ? base : -INFINITY;
        finding->rows = has_base;
        for (uint64_t level = 0; level < analysis->levels[factor]; level++) {
            if (source.read(source.context, row++, &output)) {
                low = output < low ? output : low;
                high = output > high ? output : high;
                finding->rows++;
            }
        }
        if (finding->rows > 1) {
            finding->indices[OAT_SWING][INDEX_VALUE] = is_constant(low, high) ? 0 : high - low;
            finding->indices[OAT_LOW][INDEX_VALUE] = low;
            finding->indices[OAT_HIGH][INDEX_VALUE] = high;
        }
    }
}

/* The estimators see outputs that are centred, so that a large mean costs no precision, and scaled by a power of two,
 * so that no square overflows. */
struct estimation {
    const struct analysis *analysis;
    int exponent;
    double centre;
    bool is_constant;
    uint64_t rows;
    int pairs; /* that get a second-order index */
    /* Morris's effects are summed as distances from the first row's, for the same reason. */
    bool has_origins;
    double origins[MAX_COLUMNS];
};

static void survey(struct estimation *estimation, struct row_source source, double *outputs, uint64_t length)
{
    double low = INFINITY, high = -INFINITY;
    struct mean mean = {0};
    for (uint64_t row = 0; row < estimation->analysis->rows; row++) {
        if (!source.read(source.context, row, outputs))
            continue;
        estimation->rows++;
        for (uint64_t at = 0; at < length; at++) {
            low = fmin(low, outputs[at]);
            high = fmax(high, outputs[at]);
            mean_join(&mean, (struct mean){outputs[at], 1});
        }
    }
    if (estimation->rows)
        (void)frexp(fmax(fabs(low), fabs(high)), &estimation->exponent);
    estimation->centre = ldexp(mean.value, -estimation->exponent);
    estimation->is_constant = is_constant(low, high);
}

/* Both methods sum these over the rows, then TERMS_PER_FACTOR of each factor, and then one of each pair. */
enum { TERM_ROWS, TERM_SUM, TERM_SQUARES, SHARED_TERMS, TERMS_PER_FACTOR = 3 };

static void saltelli_add(struct estimation *estimation, uint64_t row, const double *outputs, double *sums)
{
    (void)row;
    int count = estimation->analysis->factor_count;
    double a = outputs[0], b = outputs[analysis_row_length(estimation->analysis) - 1], *own = sums + SHARED_TERMS;
    sums[TERM_SUM] += a + b;
    sums[TERM_SQUARES] += a * a + b * b;
    for (int factor = 0; factor < count; factor++, own += TERMS_PER_FACTOR) {
        double change = outputs[factor + 1] - a;
        own[0] += b * change;
        own[1] += change * change;
    }
    for (int factor = 0; factor < count && estimation->pairs; factor++)
        for (int other = factor + 1; other < count; other++)
            *own++ += outputs[count + factor + 1] * outputs[other + 1] - a * b;
}

/* The first-order estimator is that of Saltelli and others (2010), the total one Jansen's (1999), and the second-order
 * one Saltelli's (2002). */
static void saltelli_estimate(const void *context, const double *sums, double *indices)
{
    const struct estimation *estimation = context;
    double rows = sums[TERM_ROWS], mean = sums[TERM_SUM] / (2 * rows), squares = sums[TERM_SQUARES] / (2 * rows);
    /* A and B may be constant where the configs between them are not, and then this difference is all rounding. */
    double variance = squares - mean * mean > 0x1p-36 * squares ? squares - mean * mean : NAN;
    const double *own = sums + SHARED_TERMS, *first = indices;
    size_t count = (size_t)estimation->analysis->factor_count;
    for (size_t factor = 0; factor < count; factor++, own += TERMS_PER_FACTOR) {
        *indices++ = own[0] / rows / variance;
        *indices++ = own[1] / (2 * rows) / variance;
    }
    for (size_t factor = 0; factor < count && estimation->pairs; factor++)
        for (size_t other = factor + 1; other < count; other++)
            *indices++ = *own++ / rows / variance - first[2 * factor] - first[2 * other];
}

static double effect_of(const struct analysis *analysis, uint64_t row, const double *outputs, int factor)
{
    uint64_t levels = analysis->levels[factor], grid = radial_grid(levels);
    if (analysis->kind == ANALYSIS_RADIAL)
        return (outputs[factor + 1] - outputs[0]) /
               morris_step(radial_move(analysis->seed, grid, row, factor), grid, levels);
    struct morris_move move = morris_move(analysis->seed, analysis->grid_levels, analysis->factor_count, row, factor);
    return (outputs[move.turn + 1] - outputs[move.turn]) / morris_step(move, analysis->grid_levels, levels);
}

static void morris_add(struct estimation *estimation, uint64_t row, const double *outputs, double *sums)
{
    const struct analysis *analysis = estimation->analysis;
    double *own = sums + SHARED_TERMS;
    for (int factor = 0; factor < analysis->factor_count; factor++, own += TERMS_PER_FACTOR) {
        double effect = effect_of(analysis, row, outputs, factor);
        if (!estimation->has_origins)
            estimation->origins[factor] = effect;
        double distance = effect - estimation->origins[factor];
        own[0] += distance;
        own[1] += fabs(effect);
        own[2] += distance * distance;
    }
    estimation->has_origins = true;
}

static void morris_estimate(const void *context, const double *sums, double *indices)
{
    const struct estimation *estimation = context;
    const double rows = sums[TERM_ROWS], *own = sums + SHARED_TERMS;
    for (int factor = 0; factor < estimation->analysis->factor_count; factor++, own += TERMS_PER_FACTOR) {
        double squares = own[2] - own[0] * own[0] / rows;
        *indices++ = estimation->origins[factor] + own[0] / rows;
        *indices++ = own[1] / rows;
        *indices++ = squares > 0 ? sqrt(squares / (rows - 1)) : 0;
    }
}

static void report(const struct estimation *estimation, const double *values, const double *half_widths,
                   struct finding *findings)
{
    const struct analysis *analysis = estimation->analysis;
    bool has_effects = analysis->kind != ANALYSIS_SALTELLI;
    int exponent = has_effects ? estimation->exponent : 0, signed_index = has_effects ? MORRIS_MU : SALTELLI_FIRST;
    for (int factor = 0; factor < analysis->factor_count; factor++) {
        for (int index = 0; index < analysis_methods[analysis->kind].index_count; index++, values++, half_widths++) {
            double *parts = findings[factor].indices[index], low = *values - *half_widths;
            parts[INDEX_VALUE] = ldexp(*values, exponent);
            parts[INDEX_LOW] = index != signed_index && low < 0 ? 0 : ldexp(low, exponent);
            parts[INDEX_HIGH] = ldexp(*values + *half_widths, exponent);
        }
    }
    for (int factor = 0; factor < analysis->factor_count && estimation->pairs && findings->with; factor++) {
        for (int other = factor + 1; other < analysis->factor_count; other++, values++, half_widths++) {
            const double parts[INDEX_PARTS] = {*values, *values - *half_widths, *values + *half_widths};
            memcpy(findings[factor].with[other], parts, sizeof parts);
            memcpy(findings[other].with[factor], parts, sizeof parts);
        }
    }
}

static void find_with_intervals(const struct analysis *analysis, struct row_source source, struct finding *findings)
{
    struct estimation estimation = {.analysis = analysis};
    bool has_effects = analysis->kind != ANALYSIS_SALTELLI;
    uint64_t length = analysis_row_length(analysis);
    estimation.pairs =
        analysis->second_order && findings->with ? analysis->factor_count * (analysis->factor_count - 1) / 2 : 0;
    enum { MOST_VALUES = MAX_COLUMNS * MAX_INDICES + MAX_SECOND_ORDER_FACTORS * MAX_SECOND_ORDER_FACTORS / 2 };
    double outputs[MAX_COLUMNS + 2], values[MOST_VALUES], half_widths[MOST_VALUES] = {0};
    survey(&estimation, source, outputs, length);
    for (int factor = 0; factor < analysis->factor_count; factor++)
        findings[factor].rows = estimation.rows;
    if (estimation.rows < 2)
        return;
    struct bootstrap *bootstrap =
        bootstrap_create(analysis->skips_intervals ? 1 : analysis->rows,
                         SHARED_TERMS + TERMS_PER_FACTOR * analysis->factor_count + estimation.pairs);
    for (uint64_t row = 0; row < analysis->rows; row++) {
        if (!source.read(source.context, row, outputs))
            continue;
        for (uint64_t at = 0; at < length; at++)
            outputs[at] = estimation.is_constant ? 0 : ldexp(outputs[at], -estimation.exponent) - estimation.centre;
        double *sums = bootstrap_sums(bootstrap, analysis->skips_intervals ? 0 : row);
        sums[TERM_ROWS]++;
        (has_effects ? morris_add : saltelli_add)(&estimation, row, outputs, sums);
    }
    struct statistics statistics = {has_effects ? morris_estimate : saltelli_estimate, &estimation,
                                    analysis->factor_count * analysis_methods[analysis->kind].index_count +
                                        estimation.pairs};
    bootstrap_estimate(bootstrap, statistics, analysis->seed, values, half_widths);
    report(&estimation, values, half_widths, findings);
    bootstrap_destroy(bootstrap);
}

void analysis_find(const struct analysis *analysis, struct row_source source, struct finding *findings)
{
    for (int factor = 0; factor < analysis->factor_count; factor++)
        for (int index = 0; index < MAX_INDICES; index++)
            for (int part = 0; part < INDEX_PARTS; part++)
                findings[factor].indices[index][part] = NAN;
    for (int cell = 0; findings->with && cell < analysis->factor_count * analysis->factor_count; cell++)
        for (int part = 0; part < INDEX_PARTS; part++)
            findings[cell / analysis->factor_count].with[cell % analysis->factor_count][part] = NAN;
    (analysis->kind == ANALYSIS_OAT ? find_swings : find_with_intervals)(analysis, source, findings);
}

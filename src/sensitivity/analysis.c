#include "sensitivity/analysis.h"

#include "base/mean.h"
#include "plan/plan.h"
#include "plan/probing.h"
#include "sensitivity/bootstrap.h"

/* Outputs that differ by no more than this share of their size differ only by rounding. */
#define ROUNDING 0x1p-50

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
    [ANALYSIS_MORRIS] = {"morris",
                         "trajectories",
                         true,
                         3,
                         MORRIS_MU_STAR,
                         {{"mu", "The mean elementary effect, per whole range of the factor"},
                          {"mu_star", "The mean size of the elementary effects"},
                          {"sigma", "The standard deviation of the elementary effects"}}},
    [ANALYSIS_SALTELLI] = {"saltelli",
                           "base samples",
                           true,
                           2,
                           SALTELLI_TOTAL,
                           {{"S1", "The share of the variance that the factor causes alone"},
                            {"ST", "The share of the variance that the factor has a part in"}}},
};

uint64_t analysis_row_length(enum analysis_kind kind, int factor_count)
{
    return kind == ANALYSIS_OAT ? 1 : (uint64_t)factor_count + (kind == ANALYSIS_MORRIS ? 1 : 2);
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

/* Both methods sum these over the rows, and then TERMS_PER_FACTOR of each factor. */
enum { TERM_ROWS, TERM_SUM, TERM_SQUARES, SHARED_TERMS, TERMS_PER_FACTOR = 3 };

static void saltelli_add(struct estimation *estimation, uint64_t row, const double *outputs, double *sums)
{
    (void)row;
    int count = estimation->analysis->factor_count;
    double a = outputs[0], b = outputs[count + 1], *own = sums + SHARED_TERMS;
    sums[TERM_SUM] += a + b;
    sums[TERM_SQUARES] += a * a + b * b;
    for (int factor = 0; factor < count; factor++, own += TERMS_PER_FACTOR) {
        double change = outputs[factor + 1] - a;
        own[0] += b * change;
        own[1] += change * change;
    }
}

/* The first-order estimator is that of Saltelli and others (2010), and the total one Jansen's (1999). */
static void saltelli_estimate(const void *context, const double *sums, double *indices)
{
    const struct estimation *estimation = context;
    double rows = sums[TERM_ROWS], mean = sums[TERM_SUM] / (2 * rows), squares = sums[TERM_SQUARES] / (2 * rows);
    /* A and B may be constant where the configs between them are not, and then this difference is all rounding. */
    double variance = squares - mean * mean > 0x1p-36 * squares ? squares - mean * mean : NAN;
    const double *own = sums + SHARED_TERMS;
    for (int factor = 0; factor < estimation->analysis->factor_count; factor++, own += TERMS_PER_FACTOR) {
        *indices++ = own[0] / rows / variance;
        *indices++ = own[1] / (2 * rows) / variance;
    }
}

static void morris_add(struct estimation *estimation, uint64_t row, const double *outputs, double *sums)
{
    const struct analysis *analysis = estimation->analysis;
    double *own = sums + SHARED_TERMS;
    for (int factor = 0; factor < analysis->factor_count; factor++, own += TERMS_PER_FACTOR) {
        struct morris_move move =
            morris_move(analysis->seed, analysis->grid_levels, analysis->factor_count, row, factor);
        double effect = (outputs[move.turn + 1] - outputs[move.turn]) /
                        morris_step(move, analysis->grid_levels, analysis->levels[factor]);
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
    bool is_morris = analysis->kind == ANALYSIS_MORRIS;
    int exponent = is_morris ? estimation->exponent : 0, signed_index = is_morris ? MORRIS_MU : SALTELLI_FIRST;
    for (int factor = 0; factor < analysis->factor_count; factor++) {
        for (int index = 0; index < analysis_methods[analysis->kind].index_count; index++, values++, half_widths++) {
            double *parts = findings[factor].indices[index], low = *values - *half_widths;
            parts[INDEX_VALUE] = ldexp(*values, exponent);
            parts[INDEX_LOW] = index != signed_index && low < 0 ? 0 : ldexp(low, exponent);
            parts[INDEX_HIGH] = ldexp(*values + *half_widths, exponent);
        }
    }
}

static void find_with_intervals(const struct analysis *analysis, struct row_source source, struct finding *findings)
{
    struct estimation estimation = {.analysis = analysis};
    bool is_morris = analysis->kind == ANALYSIS_MORRIS;
    uint64_t length = analysis_row_length(analysis->kind, analysis->factor_count);
    double outputs[MAX_COLUMNS + 2], values[MAX_COLUMNS * MAX_INDICES], half_widths[MAX_COLUMNS * MAX_INDICES];
    survey(&estimation, source, outputs, length);
    for (int factor = 0; factor < analysis->factor_count; factor++)
        findings[factor].rows = estimation.rows;
    if (estimation.rows < 2)
        return;
    struct bootstrap *bootstrap =
        bootstrap_create(analysis->rows, SHARED_TERMS + TERMS_PER_FACTOR * analysis->factor_count);
    for (uint64_t row = 0; row < analysis->rows; row++) {
        if (!source.read(source.context, row, outputs))
            continue;
        for (uint64_t at = 0; at < length; at++)
            outputs[at] = estimation.is_constant ? 0 : ldexp(outputs[at], -estimation.exponent) - estimation.centre;
        double *sums = bootstrap_sums(bootstrap, row);
        sums[TERM_ROWS]++;
        (is_morris ? morris_add : saltelli_add)(&estimation, row, outputs, sums);
    }
    struct statistics statistics = {is_morris ? morris_estimate : saltelli_estimate, &estimation,
                                    analysis->factor_count * analysis_methods[analysis->kind].index_count};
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
    (analysis->kind == ANALYSIS_OAT ? find_swings : find_with_intervals)(analysis, source, findings);
}

/* Sensitivity indices at each tick of the time series. */
#include "io/results/sensitivity.h"

#include "base/number.h"
#include "io/results/vectors.h"

#include <math.h>
#include <stdlib.h>

/* The outputs of all the block's configs are held, for as many ticks as make this many. */
enum { HELD_OUTPUTS = 1 << 23 };

struct span {
    const struct sensitivity *sensitivity;
    const struct array *series;
    struct range ticks; /* places along the axis */
    uint64_t configs;
    double *outputs; /* by tick and config, with NaN where a run is lacking */
    bool *is_past_an_end;
    const double *of_tick;
};

static int read_config(const struct span *span, uint64_t config, double *values, struct error *err)
{
    struct results *results = span->sensitivity->results;
    uint64_t first = (span->sensitivity->first_config + config) * results->replicates, count = 0;
    for (uint64_t run = first; run < first + results->replicates; run++) {
        uint64_t status = array_at(results->status, run).bits;
        if (status == STATUS_NOT_NEEDED)
            continue;
        int rc = array_read(span->series, run * span->series->lengths[2] + span->ticks.first, span->ticks.count,
                            CELL_REAL, values, err);
        if (rc)
            return rc;
        count++;
        for (uint64_t at = 0; at < span->ticks.count; at++) {
            double *mean = &span->outputs[at * span->configs + config];
            span->is_past_an_end[at] |= status == STATUS_OK && isnan(values[at]);
            *mean += sensitivity_run_is_lacking(status, values[at]) ? NAN : (values[at] - *mean) / (double)count;
        }
    }
    return 0;
}

static bool read_row(void *context, uint64_t row, double *outputs)
{
    const struct span *span = context;
    uint64_t length = span->sensitivity->row_length;
    bool is_whole = true;
    for (uint64_t at = 0; at < length; at++)
        is_whole &= isfinite(outputs[at] = span->of_tick[row * length + at]) != 0;
    return is_whole;
}

/* `table` is by index, factor and tick. The runs that last longest are no fair sample, so a tick that some never
 * reached has no indices. */
static int analyse_span(struct span span, double *table, struct error *err)
{
    struct analysis analysis = span.sensitivity->analysis;
    uint64_t factors = (uint64_t)analysis.factor_count, length = span.series->lengths[2];
    struct finding *findings = alloc_zeroed(factors, sizeof *findings);
    double *values = alloc_zeroed(span.ticks.count, sizeof *values);
    int rc = 0;
    analysis.skips_intervals = true;
    span.outputs = alloc_zeroed(span.ticks.count * span.configs, sizeof *span.outputs);
    span.is_past_an_end = alloc_zeroed(span.ticks.count, sizeof *span.is_past_an_end);
    for (uint64_t config = 0; config < span.configs && rc == 0; config++)
        rc = read_config(&span, config, values, err);
    for (uint64_t at = 0; at < span.ticks.count && rc == 0; at++) {
        span.of_tick = span.outputs + at * span.configs;
        analysis_find(&analysis, (struct row_source){read_row, &span}, findings);
        for (uint64_t cell = 0; cell < MAX_INDICES * factors; cell++)
            table[cell * length + span.ticks.first + at] =
                span.is_past_an_end[at]
                    ? NAN
                    : sensitivity_as_stored(findings[cell % factors].indices[cell / factors][INDEX_VALUE]);
    }
    free(span.is_past_an_end);
    free(span.outputs);
    free(values);
    free(findings);
    return rc;
}

int sensitivity_write_over_time(const struct sensitivity *sensitivity, const struct array *series, struct error *err)
{
    uint64_t length = series->lengths[2], cells = (uint64_t)sensitivity->analysis.factor_count * length;
    struct span span = {
        .sensitivity = sensitivity, .series = series, .configs = sensitivity->analysis.rows * sensitivity->row_length};
    double *table = alloc_zeroed(MAX_INDICES * cells, sizeof *table);
    struct array *array = NULL;
    int rc = 0;
    results_refresh(sensitivity->results);
    for (uint64_t first = 0; first < length && rc == 0; first += span.ticks.count) {
        span.ticks = (struct range){first, smaller(larger(HELD_OUTPUTS / span.configs, 1), length - first)};
        rc = analyse_span(span, table, err);
    }
    for (int index = 0; index < sensitivity->method->index_count && rc == 0; index++)
        if ((rc = sensitivity_require(sensitivity, series->name, sensitivity->method->indices[index].name, "", &array,
                                      err)) == 0)
            rc = array_write(array, 0, cells, CELL_REAL, table + (uint64_t)index * cells, err);
    free(table);
    return rc ? rc : results_check(sensitivity->results, err);
}

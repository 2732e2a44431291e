/* The rows that changes are counted from. docs/reference/observed-data.md has the rules. */
#include "io/spec/observed_table.h"

#include <math.h>
#include <stdlib.h>

#define NEW_ROW UINT32_MAX

static bool has_value(const struct observed *observed, uint32_t row, bool only_changes)
{
    for (const struct observed_column *at = observed->columns; at < observed->columns + observed->column_count; at++)
        if ((at->rule.is_change || !only_changes) && !isnan(at->values[row]))
            return true;
    return false;
}

static uint32_t next_tick_row(const struct observed *observed, uint32_t row)
{
    uint32_t next = row + 1;
    while (next < observed->rows && observed->ticks[next] == observed->ticks[row])
        next++;
    return next;
}

static bool tick_has_value(const struct observed *observed, uint32_t row, bool only_changes)
{
    for (uint32_t at = row; at < observed->rows && observed->ticks[at] == observed->ticks[row]; at++)
        if (has_value(observed, at, only_changes))
            return true;
    return false;
}

/* Weekly totals in a daily table look just like daily ones with six days missing. */
static int check_spacing(const struct study *study, const struct observed_column *column, struct place place,
                         struct error *err)
{
    const struct observed *observed = &study->measure.observed;
    uint32_t ticks_given = 0;
    bool was_given = false;
    for (uint32_t row = 0, next; row < observed->rows; row = next) {
        bool is_given = false;
        next = next_tick_row(observed, row);
        for (uint32_t at = row; at < next; at++)
            is_given |= !isnan(column->values[at]);
        if (is_given && was_given)
            return 0;
        ticks_given += was_given = is_given;
    }
    if (ticks_given < 3)
        return 0;
    return error_at(err, place,
                    "each change of %s has a gap in the row before it, so it may be since that row or since the last "
                    "value; if these are totals for longer periods, add them up and match the sums with of = \"value\"",
                    study->measure.stats[column->rule.stat].name);
}

/* The first period is as long as the second, as far as the samples go back. */
static double first_period_start(const struct measure *measure)
{
    const struct observed *observed = &measure->observed;
    uint32_t second = next_tick_row(observed, 0);
    double start = second < observed->rows ? 2 * observed->ticks[0] - observed->ticks[second] : 0;
    return measure->warmup + floor(fmax(start - measure->warmup, 0) / measure->stats_every) * measure->stats_every;
}

static double *rearranged(const double *values, const uint32_t *rows, uint32_t count, double fresh, struct arena *arena)
{
    double *copy = arena_zeroed(arena, count, sizeof *copy);
    for (uint32_t at = 0; at < count; at++)
        copy[at] = rows[at] == NEW_ROW ? fresh : values[rows[at]];
    return copy;
}

static void keep_rows(struct study *study, const uint32_t *rows, uint32_t count, double new_tick)
{
    struct observed *observed = &study->measure.observed;
    const double *ticks = observed->ticks = rearranged(observed->ticks, rows, count, new_tick, &study->arena);
    observed->rows = count;
    for (struct observed_column *at = observed->columns; at < observed->columns + observed->column_count; at++) {
        double *values = rearranged(at->values, rows, count, NAN, &study->arena);
        double *spreads = rearranged(at->spreads, rows, count, at->spread, &study->arena);
        for (uint32_t row = 0; at->rule.is_change && row < count && ticks[row] == ticks[0]; row++) {
            if (fabs(values[row]) > 0)
                text_printf(&study->warnings,
                            "the change of %s at tick %.0f is not compared, since the model has no sample before it\n",
                            study->measure.stats[at->rule.stat].name, ticks[0]);
            at->given -= isnan(values[row]) ? 0U : 1U;
            values[row] = NAN;
            spreads[row] = at->spread;
        }
        at->values = values;
        at->spreads = spreads;
    }
}

/* A row of gaps is kept only if a change is counted from it. */
static int choose_rows(const struct measure *measure, uint32_t *rows, uint32_t *count, struct place place,
                       struct error *err)
{
    const struct observed *observed = &measure->observed;
    for (uint32_t row = 0, next; row < observed->rows; row = next) {
        double tick = observed->ticks[row];
        next = next_tick_row(observed, row);
        for (uint32_t at = row; at < next; at++)
            if (has_value(observed, at, false))
                rows[(*count)++] = at;
        if (tick_has_value(observed, row, false) || next == observed->rows || !tick_has_value(observed, next, true))
            continue;
        if (tick < measure->warmup || !measure_is_sampled(measure, (uint32_t)tick))
            return error_at(err, place,
                            "the change at tick %.0f is counted from tick %.0f, which is not sampled; change warmup or "
                            "stats_every",
                            observed->ticks[next], tick);
        rows[(*count)++] = row;
    }
    return 0;
}

int observed_changes_settle(struct study *study, struct place place, struct error *err)
{
    const struct observed *observed = &study->measure.observed;
    uint32_t *rows = alloc_zeroed((size_t)observed->rows + 1, sizeof *rows), count = 0;
    double start = first_period_start(&study->measure);
    if (tick_has_value(observed, 0, true) && start < observed->ticks[0])
        rows[count++] = NEW_ROW;
    int rc = choose_rows(&study->measure, rows, &count, place, err);
    if (rc == 0)
        keep_rows(study, rows, count, start);
    free(rows);
    for (const struct observed_column *at = observed->columns;
         rc == 0 && at < observed->columns + observed->column_count; at++) {
        if (at->given == 0)
            return error_at(err, place,
                            "%s has no change after the first sample; give it some, or take it out of match",
                            study->measure.stats[at->rule.stat].name);
        rc = at->rule.is_change ? check_spacing(study, at, place, err) : 0;
    }
    return rc;
}

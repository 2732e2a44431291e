/* Pattern Space Exploration. */
#include "tests/unit/patterns.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static void it_finds_more_patterns_of_sir_than_random_search(void)
{
    for (int given_ends = 0; given_ends < 2; given_ends++) {
        int explored = 0, blind = 0;
        for (int seed = 0; seed < (unit_is_full() ? SEEDS : 3); seed++) {
            struct patterns patterns = patterns_compare(unit_is_full() ? 2000 : 600, 20, given_ends, NULL, seed);
            CU_ASSERT(patterns.explored > patterns.random);
            explored += patterns.explored;
            blind += patterns.random;
        }
        CU_ASSERT(blind > 0 && explored >= 1.5 * blind);
    }
}

static struct study *study_of(int budget, const char *x_axis, const char *y_axis, const char *keys)
{
    return unit_study(
        "model = 'knobs'\nseeds.scheme = 'independent'\n[search]\nalgorithm = 'pse'\nmax_evaluations = %d\n"
        "space = [{ param = 'x0', range = { min = 0, max = 1 } }, "
        "{ param = 'x1', range = { min = 0, max = 1 } }]\n%s\n"
        "pse.x_axis = { column = 'Bowl:final', %s }\npse.y_axis = { column = 'Reading:final', %s }",
        budget, keys, x_axis, y_axis);
}

/* The caller frees it. */
static double *table_of(const struct search *search, const char *name)
{
    const struct search_options *options = search->history.options;
    struct search_table tables[MAX_TABLES];
    int count = options->method->describe(options, tables), table = names_find(NAMES(tables, count), name);
    uint64_t size = 1;
    for (int axis = 0; axis < 2 && tables[table].axes[axis]; axis++) {
        int index = names_find(NAMES(tables, count), tables[table].axes[axis]);
        size *= index < 0 ? options->space->samples : tables[index].length;
    }
    double *cells = alloc_zeroed(size, sizeof *cells);
    for (uint64_t at = 0; at < size; at++)
        cells[at] = tables[table].is_whole ? -1 : NAN;
    options->method->fill(search->state, &search->history, table, cells);
    return cells;
}

/* Or -1. */
static int cell_holding(const double *lows, const double *highs, int cells, double value)
{
    for (int at = cells - 1; at >= 0; at--)
        if (value >= lows[at] && (at == cells - 1 ? value <= highs[at] : value < highs[at]))
            return at;
    return -1;
}

struct census {
    int counted, filled;
    double low[2], high[2]; /* of the grid */
};

/* Counts the history again on the edges that the tables give. */
static struct census check_tables(const struct search *search)
{
    const struct history *history = &search->history;
    const struct output_options *axes = &history->options->outputs[OUTPUT_X];
    double *values[] = {table_of(search, "x"), table_of(search, "y")};
    double *lows[] = {table_of(search, "x_low"), table_of(search, "y_low")};
    double *highs[] = {table_of(search, "x_high"), table_of(search, "y_high")};
    double *hits = table_of(search, "hits"), *occupant = table_of(search, "occupant");
    double *filled = table_of(search, "cells_filled");
    int cells[] = {(int)axes[0].cells, (int)axes[1].cells}, size = cells[0] * cells[1], wrong = 0;
    int *seen = alloc_zeroed((size_t)size, sizeof *seen);
    struct census census = {0};
    for (uint64_t config = 0; config < history->told; config++) {
        int place[2];
        for (int axis = 0; axis < 2; axis++) {
            double value = history->candidates[config].outputs[OUTPUT_X + axis];
            wrong += isfinite(value) ? values[axis][config] != value : !isnan(values[axis][config]);
            place[axis] = cell_holding(lows[axis], highs[axis], cells[axis], value);
        }
        int cell = place[0] * cells[1] + place[1];
        if (place[0] >= 0 && place[1] >= 0 && (census.counted++, !seen[cell]++)) {
            census.filled++;
            wrong += occupant[cell] != (double)config;
        }
        wrong += filled[config] != census.filled;
    }
    for (int cell = 0; cell < size; cell++)
        wrong += hits[cell] != seen[cell] || (occupant[cell] < 0) != !seen[cell];
    CU_ASSERT_EQUAL(wrong, 0);
    for (int axis = 0; axis < 2; axis++) {
        census.low[axis] = lows[axis][0];
        census.high[axis] = highs[axis][cells[axis] - 1];
        free(values[axis]), free(lows[axis]), free(highs[axis]);
    }
    free(hits), free(occupant), free(filled), free(seen);
    return census;
}

static struct census census_of(objective_function *function, int budget, const char *x_axis, const char *y_axis,
                               const char *keys)
{
    struct study *study = study_of(budget, x_axis, y_axis, keys);
    struct search *search = function_search_run(study, function);
    struct census census = check_tables(search);
    search_destroy(search);
    study_destroy(study);
    return census;
}

/* x is large only in a corner. y is a whole number from 0 to 10, so it falls on edges. One run in eight fails. */
static void skewed(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)factors;
    outputs[OUTPUT_X] = seed % 8 ? 1 / (0.01 + values[0] + values[1]) : NAN;
    outputs[OUTPUT_Y] = floor(11 * values[0] / (values[0] + values[1]));
}

static void automatic_ranges_hold_every_output(void)
{
    struct study *study = study_of(1500, "cells = 7", "cells = 5", "");
    struct search *search = function_search_run(study, skewed);
    struct census census = check_tables(search);
    double low = INFINITY, high = -INFINITY;
    int ok = 0;
    for (uint64_t config = 0; config < search->history.told; config++) {
        double x = search->history.candidates[config].outputs[OUTPUT_X];
        ok += isfinite(x) != 0;
        low = fmin(low, x);
        high = isfinite(x) ? fmax(high, x) : high;
    }
    CU_ASSERT(census.counted == ok && ok < 1400);
    CU_ASSERT(census.low[0] == low && census.high[0] == high && census.low[1] == 0 && census.high[1] == 10);
    /* Random search would get an x above 80 once in 300,000 tries. */
    CU_ASSERT(high > 80);
    search_destroy(search);
    study_destroy(study);
}

static void what_lies_beyond_a_given_end_is_not_counted(void)
{
    struct census census =
        census_of(skewed, 1000, "cells = 4, max = 2", "cells = 3, min = 2, max = 8", "batch_size = 1");
    CU_ASSERT(census.filled == 12 && census.counted < 800);
    CU_ASSERT(census.low[0] > 0.49 && census.high[0] == 2 && census.low[1] == 2 && census.high[1] == 8);
}

/* Random search would land there once in 45,000 tries. */
static void a_narrow_window_is_sought_out(void)
{
    CU_ASSERT(census_of(skewed, 2000, "cells = 4, min = 60, max = 100", "cells = 4", "").filled >= 8);
}

static void constant(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)values, (void)factors, (void)seed;
    outputs[OUTPUT_X] = outputs[OUTPUT_Y] = 3;
}

static void vast(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)factors, (void)seed;
    outputs[OUTPUT_X] = (2 * values[0] - 1) * DBL_MAX;
    outputs[OUTPUT_Y] = values[1] * 1e-320;
}

static void odd_outputs_get_sound_tables(void)
{
    struct census census = census_of(constant, 200, "cells = 1", "cells = 6", "");
    CU_ASSERT(census.counted == 200 && census.filled == 1);
    census = census_of(constant, 200, "cells = 3, min = 4", "cells = 3", "");
    CU_ASSERT(census.counted == 0 && census.low[0] == 4 && isnan(census.high[0]));
    census = census_of(vast, 400, "cells = 5", "cells = 3", "");
    CU_ASSERT(census.counted == 400 && census.filled == 15);
}

static void the_largest_grid_takes_large_batches(void)
{
    int budget = unit_is_full() ? 1000000 : 6000;
    struct census census = census_of(vast, budget, "cells = 1024", "cells = 1024", "batch_size = 2000");
    CU_ASSERT(census.counted == budget && census.filled > budget / 2);
}

SUITE(exploration, TEST(it_finds_more_patterns_of_sir_than_random_search), TEST(automatic_ranges_hold_every_output),
      TEST(what_lies_beyond_a_given_end_is_not_counted), TEST(a_narrow_window_is_sought_out),
      TEST(odd_outputs_get_sound_tables), TEST(the_largest_grid_takes_large_batches));

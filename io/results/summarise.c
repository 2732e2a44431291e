/* From the runs in a file to its summary. */
#include "io/results/write.h"

#include "base/number.h"
#include "io/results/adaptive.h"
#include "io/results/differences.h"
#include "io/results/vectors.h"
#include "measure/quantiles.h"

#include <math.h>
#include <stdlib.h>

/* The most values that are held for their quantiles. More replicates than this are read several times. */
enum { HELD_VALUES = 1 << 19 };

/* In the quantiles of a first-passage time, a run that never got there is later than any tick. Every run is followed
 * to its end, so that is also what Kaplan and Meier's estimate would give. */
#define NEVER 1e300

/* Some configs of one reducer. A cell is a config, or for a vector an element of one. */
struct summarising {
    struct results *results;
    const struct array *column;
    struct range configs;
    struct moments *moments; /* of each cell, or NULL once they are whole */
    uint64_t *ranked;        /* how many values each cell's quantiles rest on */
    bool is_passage;
    double *values;                 /* room for each cell's replicates, or NULL */
    struct quantile_search *search; /* in their place, of the one cell */
};

static double ranked_value(const struct summarising *work, double value)
{
    return work->is_passage && isnan(value) ? NEVER : value;
}

static void take(const struct summarising *work, uint64_t cell, double value)
{
    double ranked = ranked_value(work, value);
    if (!isfinite(ranked))
        return;
    work->values[cell * work->results->replicates + work->ranked[cell]++] = ranked;
    moments_add(&work->moments[cell], value);
}

/* Spoils the values. */
static void take_for_search(const struct summarising *work, const uint8_t *statuses, double *values, uint64_t count)
{
    double ranked[ARRAY_CHUNK];
    uint64_t kept = 0;
    for (uint64_t at = 0; at < count; at++) {
        values[kept] = values[at];
        ranked[kept] = ranked_value(work, values[at]);
        kept += status_has_values(statuses[at]) && isfinite(ranked[kept]);
    }
    if (work->moments) {
        moments_add_all(work->moments, values, kept);
        *work->ranked += kept;
    }
    quantile_search_add(work->search, ranked, kept);
}

static int read_runs(const struct summarising *work, struct error *err)
{
    struct results *results = work->results;
    uint64_t end = (work->configs.first + work->configs.count) * results->replicates, replicate = 0, cell = 0;
    uint64_t elements = array_elements(work->column), most = ARRAY_CHUNK / elements;
    int rc = 0;
    for (uint64_t first = work->configs.first * results->replicates; first < end && rc == 0; first += most) {
        uint64_t count = smaller(most, end - first);
        uint8_t statuses[ARRAY_CHUNK];
        double values[ARRAY_CHUNK];
        rc = array_read(results->status, first, count, CELL_U8, statuses, err);
        if (rc == 0)
            rc = array_read(work->column, first * elements, count * elements, CELL_REAL, values, err);
        if (rc == 0 && work->search)
            take_for_search(work, statuses, values, count);
        for (uint64_t at = 0; at < count && rc == 0 && !work->search; at++) {
            for (uint64_t element = 0; element < elements && status_has_values(statuses[at]); element++)
                take(work, cell + element, values[at * elements + element]);
            if (++replicate == results->replicates) {
                replicate = 0;
                cell += elements;
            }
        }
    }
    return rc;
}

static int read_for_search(struct summarising work, double quantiles[QUANTILES], struct error *err)
{
    int rc = 0;
    work.search = quantile_search_create();
    do {
        rc = read_runs(&work, err);
        work.moments = NULL;
    } while (rc == 0 && quantile_search_end_pass(work.search));
    quantile_search_finish(work.search, quantiles);
    return rc;
}

/* The first release's files have no quantiles, and no share. */
static int write_parts(const struct summarising *work, const double *table, struct error *err)
{
    uint64_t elements = array_elements(work->column), cells = work->configs.count * elements;
    struct text path = {0};
    int rc = 0;
    for (size_t part = 0; part < (size_t)SUMMARY_DATASETS + work->is_passage && rc == 0; part++) {
        text_clear(&path);
        text_printf(&path, SUMMARY_GROUP "%s:%s", work->column->name,
                    part < SUMMARY_DATASETS ? summary_dataset_name((int)part) : SUMMARY_REACHED);
        if (part < SUMMARY_PARTS || results_find(work->results, path.chars))
            rc = results_write_cells(work->results, path.chars, work->configs.first * elements, cells, CELL_REAL,
                                     table + part * cells, err);
    }
    text_free(&path);
    return rc;
}

static int summarise_configs(struct results *results, const struct array *column, struct range configs,
                             struct error *err)
{
    uint64_t cells = configs.count * array_elements(column), replicates = results->replicates;
    struct summarising work = {.results = results, .column = column, .configs = configs};
    double *table = alloc_zeroed(cells, (SUMMARY_DATASETS + 1) * sizeof *table), parts[SUMMARY_DATASETS];
    bool is_adaptive = results_find(results, ADAPTIVE_SETTLED);
    work.moments = alloc_zeroed(cells, sizeof *work.moments);
    work.values = replicates <= HELD_VALUES ? alloc_resize(NULL, cells * replicates, sizeof *work.values) : NULL;
    work.ranked = alloc_zeroed(cells, sizeof *work.ranked);
    work.is_passage = reducer_is_passage(column->name);
    int rc = work.values ? read_runs(&work, err) : read_for_search(work, parts + SUMMARY_PARTS, err);
    for (uint64_t at = 0; at < cells && rc == 0; at++) {
        (is_adaptive ? moments_summarise_skewed : moments_summarise)(&work.moments[at], parts);
        if (work.values)
            quantiles_of(work.values + at * replicates, work.ranked[at], parts + SUMMARY_PARTS);
        for (int part = SUMMARY_PARTS; part < SUMMARY_DATASETS && work.is_passage; part++)
            parts[part] = parts[part] > MAX_TICK ? INFINITY : parts[part];
        table[SUMMARY_DATASETS * cells + at] = work.ranked[at] ? parts[SUMMARY_COUNT] / (double)work.ranked[at] : NAN;
        for (size_t part = 0; part < SUMMARY_DATASETS; part++)
            table[part * cells + at] = parts[part];
    }
    if (rc == 0)
        rc = write_parts(&work, table, err);
    free(work.values);
    free(work.moments);
    free(work.ranked);
    free(table);
    return rc;
}

/* A vector's elements lie side by side, so they are taken together if one config's values of them all can be held. */
static int summarise_column(struct results *results, struct array *column, struct range configs, struct error *err)
{
    uint64_t elements = array_elements(column), held = HELD_VALUES / (elements * results->replicates);
    uint64_t most = larger(smaller(held, ARRAY_CHUNK / elements), 1);
    int rc = 0;
    for (uint64_t element = 0; element < (held ? 1 : elements); element++)
        for (uint64_t done = 0; done < configs.count && rc == 0; done += most)
            rc = summarise_configs(results, held ? column : vector_element(column, element),
                                   (struct range){configs.first + done, smaller(most, configs.count - done)}, err);
    return rc;
}

int results_write_summary(struct results *results, struct range configs, uint64_t first, uint64_t stride,
                          struct error *err)
{
    int rc = 0;
    uint64_t reducers = 0;
    for (struct array *array = results->first; array && rc == 0; array = array->next)
        if (results_is_reducer(results, array) && reducers++ % stride == first)
            rc = summarise_column(results, array, configs, err);
    return rc || first ? rc : differences_write(results, configs, err);
}

int results_mark_summary(struct results *results, bool is_done, struct error *err)
{
    const uint8_t done = is_done;
    return results_write_cells(results, SUMMARY_DONE, 0, 1, CELL_U8, &done, err);
}

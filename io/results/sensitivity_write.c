/* From the runs in a file to its sensitivity tables. */
#include "io/results/sensitivity.h"

#include "base/number.h"
#include "io/results/vectors.h"
#include "measure/summary.h"
#include "plan/probing.h"
#include "plan/sobol.h"

#include <math.h>
#include <stdlib.h>

/* Whether the estimators can follow the description without leaving the file's runs or dividing by 0. */
static bool is_possible(const struct sensitivity *sensitivity)
{
    const struct analysis *analysis = &sensitivity->analysis;
    uint64_t configs = sensitivity->results->configs, oat_rows = 1;
    bool is_morris = analysis->kind == ANALYSIS_MORRIS, all_move = true;
    for (int at = 0; at < analysis->factor_count; at++) {
        oat_rows = saturating_sum(oat_rows, analysis->levels[at]);
        all_move &= analysis->levels[at] != 1;
    }
    return analysis->rows > 0 && sensitivity->first_config < configs &&
           analysis->rows <= (configs - sensitivity->first_config) / sensitivity->row_length &&
           (analysis->kind != ANALYSIS_OAT || oat_rows == analysis->rows) &&
           (!analysis->second_order ||
            (analysis->kind == ANALYSIS_SALTELLI && analysis->factor_count <= MAX_SECOND_ORDER_FACTORS)) &&
           (analysis->kind != ANALYSIS_RADIAL || all_move) &&
           (!is_morris || (all_move && analysis->grid_levels > 1 && analysis->grid_levels <= MAX_GRID_LEVELS));
}

static int refuse(const struct results *results, struct error *err)
{
    return error_at(err, NOWHERE, "%s is damaged: its group sensitivity describes no possible design", results->path);
}

int sensitivity_open(struct results *results, struct sensitivity *sensitivity, struct error *err)
{
    *sensitivity = (struct sensitivity){.results = results, .method = &analysis_methods[ANALYSIS_NONE]};
    struct analysis *analysis = &sensitivity->analysis;
    struct array *levels = NULL, *row = NULL;
    uint64_t kind = 0;
    if (!results_find(results, SENSITIVITY_DESIGN))
        return 0;
    int rc = results_read_counter(results, SENSITIVITY_DESIGN, &kind, err);
    if (rc)
        return rc;
    if ((rc = results_read_counter(results, SENSITIVITY_FIRST_CONFIG, &sensitivity->first_config, err)))
        return rc;
    if ((rc = results_require(results, SENSITIVITY_FACTOR_LEVELS, &levels, err)))
        return rc;
    if ((rc = results_require(results, SENSITIVITY_ROW, &row, err)))
        return rc;
    if (kind == ANALYSIS_NONE || kind >= ANALYSIS_KINDS || levels->cells == 0 || levels->cells > MAX_COLUMNS)
        return refuse(results, err);
    uint64_t *counts = arena_zeroed(&results->arena, levels->cells, sizeof *counts);
    *analysis = (struct analysis){
        .kind = (enum analysis_kind)kind, .factor_count = (int)levels->cells, .rows = row->cells, .levels = counts};
    sensitivity->method = &analysis_methods[kind];
    analysis->second_order = results_find(results, SENSITIVITY_OTHER_FACTOR);
    sensitivity->row_length = analysis_row_length(analysis);
    rc = array_read(levels, 0, levels->cells, CELL_U64, counts, err);
    if (rc == 0 && kind != ANALYSIS_OAT)
        rc = results_read_counter(results, SENSITIVITY_SEED, &analysis->seed, err);
    if (rc == 0 && kind == ANALYSIS_MORRIS)
        rc = results_read_counter(results, SENSITIVITY_GRID_LEVELS, &analysis->grid_levels, err);
    if (rc == 0 && kind == ANALYSIS_RADIAL)
        rc = sobol_prepare(NOWHERE, err);
    return rc || is_possible(sensitivity) ? rc : refuse(results, err);
}

int sensitivity_require(const struct sensitivity *sensitivity, const char *reducer, const char *name,
                        const char *ending, struct array **array, struct error *err)
{
    struct text path = {0};
    text_printf(&path, SENSITIVITY_GROUP "%s:%s%s", reducer, name, ending);
    int rc = results_require(sensitivity->results, path.chars, array, err);
    text_free(&path);
    return rc;
}

bool sensitivity_run_is_lacking(uint64_t status, double value)
{
    return status != STATUS_NOT_NEEDED && (!status_has_values(status) || !isfinite(value));
}

/* One reducer's runs, a chunk at a time. The buffer of array_at() may date from before the last commit. */
struct reader {
    const struct sensitivity *sensitivity;
    const struct array *column;
    struct array *left_out;
    struct range held;
    uint8_t statuses[ARRAY_CHUNK];
    double values[ARRAY_CHUNK];
    uint64_t rows_marked;
    uint8_t marks[ARRAY_CHUNK];
    int rc;
    struct error *err;
};

static void hold(struct reader *reader, uint64_t run)
{
    const struct results *results = reader->sensitivity->results;
    reader->held = (struct range){run, smaller(ARRAY_CHUNK, results->runs - run)};
    reader->rc = array_read(results->status, run, reader->held.count, CELL_U8, reader->statuses, reader->err);
    if (reader->rc == 0)
        reader->rc = array_read(reader->column, run, reader->held.count, CELL_REAL, reader->values, reader->err);
}

/* The mean is the summary's, to the bit. */
static bool read_config(struct reader *reader, uint64_t config, double *mean)
{
    uint64_t replicates = reader->sensitivity->results->replicates;
    struct moments moments = {0};
    for (uint64_t run = config * replicates; run < (config + 1) * replicates; run++) {
        if (reader->rc == 0 && run - reader->held.first >= reader->held.count)
            hold(reader, run);
        uint64_t at = run - reader->held.first;
        if (reader->rc || sensitivity_run_is_lacking(reader->statuses[at], reader->values[at]))
            return false;
        if (status_has_values(reader->statuses[at]))
            moments_add(&moments, reader->values[at]);
    }
    double parts[SUMMARY_PARTS];
    moments_summarise(&moments, parts);
    /* Only a sum that overflowed leaves finite runs with no mean. */
    *mean = isfinite(parts[SUMMARY_MEAN]) ? parts[SUMMARY_MEAN] : moments.running_mean;
    return moments.count > 0 && isfinite(*mean);
}

static void mark(struct reader *reader, uint64_t row, bool is_left_out)
{
    uint64_t at = row % ARRAY_CHUNK;
    reader->marks[at] = is_left_out;
    reader->rows_marked++;
    if (reader->rc == 0 && (at + 1 == ARRAY_CHUNK || row + 1 == reader->sensitivity->analysis.rows))
        reader->rc = array_write(reader->left_out, row - at, at + 1, CELL_U8, reader->marks, reader->err);
}

static bool read_row(void *context, uint64_t row, double *outputs)
{
    struct reader *reader = context;
    const struct sensitivity *sensitivity = reader->sensitivity;
    bool is_whole = true;
    for (uint64_t at = 0; at < sensitivity->row_length && is_whole; at++)
        is_whole = read_config(reader, sensitivity->first_config + row * sensitivity->row_length + at, &outputs[at]);
    if (row == reader->rows_marked)
        mark(reader, row, !is_whole);
    return is_whole;
}

static int write_findings(const struct sensitivity *sensitivity, const char *reducer, const struct finding *findings,
                          struct error *err)
{
    const struct analysis_method *method = sensitivity->method;
    uint64_t count = (uint64_t)sensitivity->analysis.factor_count, rows[MAX_COLUMNS];
    double cells[MAX_COLUMNS];
    struct array *array = NULL;
    int rc = 0;
    for (int index = 0; index < method->index_count; index++) {
        for (int part = 0; part < index_part_count(method) && rc == 0; part++) {
            for (uint64_t at = 0; at < count; at++)
                cells[at] = sensitivity_as_stored(findings[at].indices[index][part]);
            rc = sensitivity_require(sensitivity, reducer, method->indices[index].name, index_part_endings[part],
                                     &array, err);
            if (rc == 0)
                rc = array_write(array, 0, count, CELL_REAL, cells, err);
        }
    }
    for (uint64_t at = 0; at < count; at++)
        rows[at] = findings[at].rows;
    if (rc)
        return rc;
    if ((rc = sensitivity_require(sensitivity, reducer, SENSITIVITY_ROWS, "", &array, err)))
        return rc;
    return array_write(array, 0, count, CELL_U64, rows, err);
}

static int write_interactions(const struct sensitivity *sensitivity, const char *reducer,
                              const struct finding *findings, struct error *err)
{
    uint64_t count = (uint64_t)sensitivity->analysis.factor_count;
    double cells[MAX_SECOND_ORDER_FACTORS * MAX_SECOND_ORDER_FACTORS];
    struct array *array = NULL;
    int rc = 0;
    for (int part = 0; part < INDEX_PARTS && rc == 0; part++) {
        for (uint64_t cell = 0; cell < count * count; cell++)
            cells[cell] = sensitivity_as_stored(findings[cell / count].with[cell % count][part]);
        if ((rc = sensitivity_require(sensitivity, reducer, SECOND_ORDER, index_part_endings[part], &array, err)) == 0)
            rc = array_write(array, 0, count * count, CELL_REAL, cells, err);
    }
    return rc;
}

static int analyse(const struct sensitivity *sensitivity, const struct array *column, struct error *err)
{
    struct reader *reader = alloc_zeroed(1, sizeof *reader);
    size_t count = (size_t)sensitivity->analysis.factor_count;
    struct finding *findings = alloc_zeroed(count, sizeof *findings);
    double(*pairs)[INDEX_PARTS] =
        sensitivity->analysis.second_order ? alloc_zeroed(count * count, sizeof *pairs) : NULL;
    for (size_t at = 0; pairs && at < count; at++)
        findings[at].with = pairs + at * count;
    *reader = (struct reader){.sensitivity = sensitivity, .column = column, .err = err};
    int rc = sensitivity_require(sensitivity, column->name, SENSITIVITY_LEFT_OUT, "", &reader->left_out, err);
    if (rc == 0) {
        analysis_find(&sensitivity->analysis, (struct row_source){read_row, reader}, findings);
        rc = reader->rc ? reader->rc : write_findings(sensitivity, column->name, findings, err);
    }
    if (rc == 0 && pairs)
        rc = write_interactions(sensitivity, column->name, findings, err);
    free(pairs);
    free(findings);
    free(reader);
    return rc;
}

int results_write_sensitivity(struct results *results, int share, int shares, struct error *err)
{
    struct sensitivity sensitivity;
    int rc = sensitivity_open(results, &sensitivity, err), number = 0;
    if (rc || sensitivity.analysis.kind == ANALYSIS_NONE)
        return rc;
    bool is_over_time = results_find(results, SENSITIVITY_TICK);
    for (struct array *array = results->first; array; array = array->next) {
        bool is_series = is_over_time && results_in_group(array, "") && array->has_scales && array_rank(array) == 3;
        bool is_own = (is_series || results_is_reducer(results, array)) && number++ % shares == share;
        for (uint64_t element = 0; is_own && element < array_elements(array) && rc == 0; element++)
            rc = (is_series ? sensitivity_write_over_time : analyse)(&sensitivity, vector_element(array, element), err);
    }
    return rc;
}

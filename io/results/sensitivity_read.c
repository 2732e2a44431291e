/* A file's sensitivity tables, for showing, exporting and comparing. */
#include "io/results/sensitivity.h"

#include "base/number.h"

#include <inttypes.h>
#include <string.h>

int sensitivity_read_factors(const struct sensitivity *sensitivity, const char ***names, struct error *err)
{
    struct results *results = sensitivity->results;
    struct array *factor = NULL;
    struct text name = {0};
    int rc = results_require(results, SENSITIVITY_FACTOR, &factor, err);
    *names = arena_zeroed(&results->arena, (size_t)sensitivity->analysis.factor_count, sizeof **names);
    for (int at = 0; at < sensitivity->analysis.factor_count && rc == 0; at++) {
        text_clear(&name);
        rc = array_read_text(factor, (uint64_t)at, &name, err);
        (*names)[at] = arena_printf(&results->arena, "%s", text_string(&name));
    }
    text_free(&name);
    return rc;
}

int sensitivity_read_findings(const struct sensitivity *sensitivity, const char *reducer, struct finding **findings,
                              struct error *err)
{
    const struct analysis_method *method = sensitivity->method;
    uint64_t count = (uint64_t)sensitivity->analysis.factor_count;
    struct array *array = NULL;
    *findings = arena_zeroed(&sensitivity->results->arena, count, sizeof **findings);
    int rc = sensitivity_require(sensitivity, reducer, SENSITIVITY_ROWS, "", &array, err);
    for (uint64_t at = 0; at < count && rc == 0; at++)
        (*findings)[at].rows = array_at(array, at).bits;
    for (int index = 0; index < method->index_count; index++) {
        for (int part = 0; part < index_part_count(method) && rc == 0; part++) {
            rc = sensitivity_require(sensitivity, reducer, method->indices[index].name, index_part_endings[part],
                                     &array, err);
            for (uint64_t at = 0; at < count && rc == 0; at++)
                (*findings)[at].indices[index][part] = array_real_at(array, at);
        }
    }
    return rc;
}

size_t sensitivity_read_interactions(const struct sensitivity *sensitivity, const char *reducer,
                                     struct interaction **pairs)
{
    int factors = sensitivity->analysis.second_order ? sensitivity->analysis.factor_count : 0;
    struct error unused;
    struct array *array;
    size_t count = 0;
    *pairs = arena_zeroed(&sensitivity->results->arena, (size_t)factors * (size_t)factors + 1, sizeof **pairs);
    for (int part = 0; part < INDEX_PARTS && factors; part++) {
        if (sensitivity_require(sensitivity, reducer, SECOND_ORDER, index_part_endings[part], &array, &unused))
            return 0;
        count = 0;
        for (int cell = 0; cell < factors * factors; cell++) {
            if (cell / factors >= cell % factors)
                continue;
            struct interaction *pair = &(*pairs)[count++];
            pair->factor = cell / factors;
            pair->other = cell % factors;
            pair->parts[part] = array_real_at(array, (uint64_t)cell);
        }
    }
    return count;
}

int sensitivity_visit_lacking(const struct sensitivity *sensitivity, const char *reducer,
                              void (*visit)(void *context, const struct lacking_run *run), void *context,
                              struct error *err)
{
    struct results *results = sensitivity->results;
    struct array *left_out = NULL, *column = NULL;
    uint64_t replicates = results->replicates, runs = sensitivity->row_length * replicates;
    int rc = sensitivity_require(sensitivity, reducer, SENSITIVITY_LEFT_OUT, "", &left_out, err);
    if (rc)
        return rc;
    if ((rc = results_require(results, reducer, &column, err)))
        return rc;
    for (uint64_t row = 0; row < sensitivity->analysis.rows; row++) {
        uint64_t first = sensitivity->first_config * replicates + row * runs;
        for (uint64_t run = first; array_at(left_out, row).bits && run < first + runs; run++) {
            uint64_t status = array_at(results->status, run).bits;
            const char *cause = status == STATUS_OK ? "no_value" : status < STATUSES ? status_names[status] : "unknown";
            if (sensitivity_run_is_lacking(status, array_real_at(column, run)))
                visit(context, &(struct lacking_run){row, run, run / replicates, run % replicates, cause});
        }
    }
    return 0;
}

void sensitivity_describe_cell(const struct results *results, const struct array *array, uint64_t index,
                               struct text *out)
{
    const struct array *factor = results_find(results, SENSITIVITY_FACTOR);
    const char *last = strrchr(array->name, ':');
    if (array->is_scale || !factor || (last && strcmp(last + 1, SENSITIVITY_LEFT_OUT) == 0)) {
        text_printf(out, " at row %" PRIu64, index);
        return;
    }
    struct error unused;
    text_puts(out, " at factor ");
    if (array_read_text(factor, index, out, &unused))
        text_printf(out, "%" PRIu64, index);
}

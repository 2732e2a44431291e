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

int sensitivity_visit_lacking(const struct sensitivity *sensitivity, const char *reducer,
                              void (*visit)(void *context, const struct lacking_run *run), void *context,
                              struct error *err)
{
    struct results *results = sensitivity->results;
    struct array *left_out = NULL, *column = NULL;
    uint64_t replicates = results->replicates, runs = sensitivity->row_length * replicates;
    int rc = sensitivity_require(sensitivity, reducer, SENSITIVITY_LEFT_OUT, "", &left_out, err);
    rc = rc ? rc : results_require(results, reducer, &column, err);
    for (uint64_t row = 0; row < sensitivity->analysis.rows && rc == 0; row++) {
        uint64_t first = sensitivity->first_config * replicates + row * runs;
        for (uint64_t run = first; array_at(left_out, row).bits && run < first + runs; run++) {
            uint64_t status = array_at(results->status, run).bits;
            const char *cause = status == STATUS_OK ? "no_value" : status < STATUSES ? status_names[status] : "unknown";
            if (sensitivity_run_is_lacking(status, array_real_at(column, run)))
                visit(context, &(struct lacking_run){row, run, run / replicates, run % replicates, cause});
        }
    }
    return rc;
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

struct printout {
    struct sensitivity sensitivity;
    FILE *out;
    const char *reducer;
    struct text line;
};

static void end_line(struct printout *printout)
{
    fprintf(printout->out, "%s\n", text_string(&printout->line));
    text_clear(&printout->line);
}

static int open_for_export(struct results *results, struct printout *printout, struct error *err)
{
    int rc = sensitivity_open(results, &printout->sensitivity, err);
    if (rc == 0 && printout->sensitivity.analysis.kind == ANALYSIS_NONE)
        return error_at(err, NOWHERE, "%s has no sensitivity indices; they need the design oat, morris or saltelli",
                        results->path);
    if (rc == 0 && !results_summary_is_done(results))
        return error_at(err, NOWHERE,
                        "%s has no sensitivity indices yet; finish it with --resume, or merge it if it is a shard",
                        results->path);
    return rc;
}

static int export_reducer(struct printout *printout, const char *const *factors, struct error *err)
{
    const struct sensitivity *sensitivity = &printout->sensitivity;
    const struct analysis *analysis = &sensitivity->analysis;
    struct finding *findings;
    int rc = sensitivity_read_findings(sensitivity, printout->reducer, &findings, err);
    for (int at = 0; at < analysis->factor_count && rc == 0; at++) {
        text_csv_cell(&printout->line, printout->reducer);
        text_puts(&printout->line, ",");
        text_csv_cell(&printout->line, factors[at]);
        for (int index = 0; index < sensitivity->method->index_count; index++)
            for (int part = 0; part < index_part_count(sensitivity->method); part++)
                text_printf(&printout->line, ",%s", number_text(findings[at].indices[index][part]).text);
        uint64_t planned = analysis->kind == ANALYSIS_OAT ? analysis->levels[at] + 1 : analysis->rows;
        text_printf(&printout->line, ",%" PRIu64 ",%" PRIu64, findings[at].rows, planned - findings[at].rows);
        end_line(printout);
    }
    return rc;
}

int sensitivity_export_indices(struct results *results, FILE *out, struct error *err)
{
    struct printout printout = {.out = out};
    const char **factors = NULL;
    int rc = open_for_export(results, &printout, err);
    if (rc || (rc = sensitivity_read_factors(&printout.sensitivity, &factors, err)))
        return rc;
    const struct analysis_method *method = printout.sensitivity.method;
    fputs("reducer,factor", out);
    for (int index = 0; index < method->index_count; index++)
        for (int part = 0; part < index_part_count(method); part++)
            fprintf(out, ",%s%s", method->indices[index].name, index_part_endings[part]);
    fputs(",rows,rows_left_out\n", out);
    for (const struct array *array = results->first; array && rc == 0; array = array->next) {
        printout.reducer = array->name;
        rc = results_is_reducer(results, array) ? export_reducer(&printout, factors, err) : 0;
    }
    text_free(&printout.line);
    return rc;
}

static void export_run(void *context, const struct lacking_run *run)
{
    struct printout *printout = context;
    text_csv_cell(&printout->line, printout->reducer);
    text_printf(&printout->line, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%s", run->row, run->run, run->config,
                run->replicate, run->cause);
    end_line(printout);
}

int sensitivity_export_lacking(struct results *results, FILE *out, struct error *err)
{
    struct printout printout = {.out = out};
    int rc = open_for_export(results, &printout, err);
    if (rc)
        return rc;
    fputs("reducer,row,run,config,replicate,cause\n", out);
    for (const struct array *array = results->first; array && rc == 0; array = array->next) {
        printout.reducer = array->name;
        if (results_is_reducer(results, array))
            rc = sensitivity_visit_lacking(&printout.sensitivity, array->name, export_run, &printout, err);
    }
    text_free(&printout.line);
    return rc;
}

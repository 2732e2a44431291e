/* Sensitivity indices as CSV, and the runs that they lack. */
#include "base/number.h"
#include "io/results/csv_writer.h"
#include "io/results/sensitivity.h"

#include <inttypes.h>

struct exporting {
    struct csv_writer *writer;
    struct sensitivity sensitivity;
    const char *reducer;
};

static int begin(struct exporting *exporting, struct error *err)
{
    struct results *results = exporting->writer->results;
    int rc = sensitivity_open(results, &exporting->sensitivity, err);
    if (rc == 0 && exporting->sensitivity.analysis.kind == ANALYSIS_NONE)
        return error_at(err, NOWHERE,
                        "%s has no sensitivity indices; they need the design oat, morris, radial or saltelli",
                        results->path);
    if (rc == 0 && !results_summary_is_done(results))
        return error_at(err, NOWHERE,
                        "%s has no sensitivity indices yet; finish it with --resume, or merge it if it is a shard",
                        results->path);
    return rc;
}

static int write_reducer(const struct exporting *exporting, const char *const *factors, struct error *err)
{
    struct csv_writer *writer = exporting->writer;
    const struct sensitivity *sensitivity = &exporting->sensitivity;
    const struct analysis *analysis = &sensitivity->analysis;
    struct finding *findings;
    int rc = sensitivity_read_findings(sensitivity, exporting->reducer, &findings, err);
    for (int at = 0; at < analysis->factor_count && rc == 0; at++) {
        text_csv_cell(&writer->line, exporting->reducer);
        csv_writer_add_name(writer, factors[at]);
        for (int index = 0; index < sensitivity->method->index_count; index++)
            for (int part = 0; part < index_part_count(sensitivity->method); part++)
                text_printf(&writer->line, ",%s", number_text(findings[at].indices[index][part]).text);
        uint64_t planned = analysis->kind == ANALYSIS_OAT ? analysis->levels[at] + 1 : analysis->rows;
        text_printf(&writer->line, ",%" PRIu64 ",%" PRIu64, findings[at].rows, planned - findings[at].rows);
        csv_writer_end_line(writer);
    }
    return rc;
}

int export_sensitivity(struct csv_writer *writer, struct error *err)
{
    struct exporting exporting = {.writer = writer};
    const char **factors = NULL;
    int rc = begin(&exporting, err);
    if (rc || (rc = sensitivity_read_factors(&exporting.sensitivity, &factors, err)))
        return rc;
    const struct analysis_method *method = exporting.sensitivity.method;
    text_puts(&writer->line, "column,factor");
    for (int index = 0; index < method->index_count; index++)
        for (int part = 0; part < index_part_count(method); part++)
            text_printf(&writer->line, ",%s%s", method->indices[index].name, index_part_endings[part]);
    csv_writer_headings(writer, ",rows,rows_left_out");
    for (struct array **next = writer->arrays, *array; (array = *next) && rc == 0; next++) {
        exporting.reducer = array->name;
        rc = results_is_reducer(writer->results, array) ? write_reducer(&exporting, factors, err) : 0;
    }
    return rc;
}

int export_interactions(struct csv_writer *writer, struct error *err)
{
    struct exporting exporting = {.writer = writer};
    struct interaction *pairs;
    const char **factors = NULL;
    int rc = begin(&exporting, err);
    if (rc || (rc = sensitivity_read_factors(&exporting.sensitivity, &factors, err)))
        return rc;
    if (!exporting.sensitivity.analysis.second_order)
        return error_at(err, NOWHERE, "%s has no interactions; they need second_order = true", writer->results->path);
    csv_writer_headings(writer, "column,factor,other_factor,S2,S2_ci95_low,S2_ci95_high");
    for (struct array **next = writer->arrays, *array; (array = *next); next++) {
        size_t count = results_is_reducer(writer->results, array)
                           ? sensitivity_read_interactions(&exporting.sensitivity, array->name, &pairs)
                           : 0;
        for (size_t at = 0; at < count; at++) {
            text_csv_cell(&writer->line, array->name);
            csv_writer_add_name(writer, factors[pairs[at].factor]);
            csv_writer_add_name(writer, factors[pairs[at].other]);
            for (int part = 0; part < INDEX_PARTS; part++)
                text_printf(&writer->line, ",%s", number_text(pairs[at].parts[part]).text);
            csv_writer_end_line(writer);
        }
    }
    return 0;
}

static int write_over_time(struct exporting *exporting, const char *const *factors, struct array *tick,
                           struct error *err)
{
    struct csv_writer *writer = exporting->writer;
    const struct analysis_method *method = exporting->sensitivity.method;
    struct array *indices[MAX_INDICES] = {0};
    int rc = 0;
    for (int index = 0; index < method->index_count && rc == 0; index++)
        rc = sensitivity_require(&exporting->sensitivity, exporting->reducer, method->indices[index].name, "",
                                 &indices[index], err);
    for (uint64_t cell = 0; rc == 0 && cell < (uint64_t)exporting->sensitivity.analysis.factor_count * tick->cells;
         cell++) {
        text_csv_cell(&writer->line, exporting->reducer);
        csv_writer_add_name(writer, factors[cell / tick->cells]);
        csv_writer_add_cell(writer, tick, cell % tick->cells);
        for (int index = 0; index < method->index_count; index++)
            csv_writer_add_cell(writer, indices[index], cell);
        csv_writer_end_line(writer);
    }
    return rc;
}

int export_sensitivity_series(struct csv_writer *writer, struct error *err)
{
    struct exporting exporting = {.writer = writer};
    struct array *tick = results_find(writer->results, SENSITIVITY_TICK);
    const char **factors = NULL;
    int rc = begin(&exporting, err);
    if (rc || (rc = sensitivity_read_factors(&exporting.sensitivity, &factors, err)))
        return rc;
    if (!tick)
        return error_at(err, NOWHERE, "%s has no indices over time; add over_time = true, and --resume",
                        writer->results->path);
    text_puts(&writer->line, "stat,factor,tick");
    for (int index = 0; index < exporting.sensitivity.method->index_count; index++)
        text_printf(&writer->line, ",%s", exporting.sensitivity.method->indices[index].name);
    csv_writer_end_line(writer);
    for (struct array **next = writer->arrays, *array; (array = *next) && rc == 0; next++) {
        exporting.reducer = array->name;
        if (results_in_group(array, "") && array->has_scales && array->axes == 3)
            rc = write_over_time(&exporting, factors, tick, err);
    }
    return rc;
}

static void write_run(void *context, const struct lacking_run *run)
{
    const struct exporting *exporting = context;
    struct csv_writer *writer = exporting->writer;
    text_csv_cell(&writer->line, exporting->reducer);
    text_printf(&writer->line, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%s", run->row, run->run, run->config,
                run->replicate, run->cause);
    csv_writer_end_line(writer);
}

int export_left_out(struct csv_writer *writer, struct error *err)
{
    struct exporting exporting = {.writer = writer};
    int rc = begin(&exporting, err);
    if (rc)
        return rc;
    csv_writer_headings(writer, "column,row,run,config,replicate,cause");
    for (struct array **next = writer->arrays, *array; (array = *next) && rc == 0; next++) {
        exporting.reducer = array->name;
        if (results_is_reducer(writer->results, array))
            rc = sensitivity_visit_lacking(&exporting.sensitivity, array->name, write_run, &exporting, err);
    }
    return rc;
}

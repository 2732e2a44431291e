#include "io/results/export.h"

#include "io/results/csv_writer.h"
#include "io/results/differences.h"
#include "io/results/ledger.h"
#include "io/results/notes.h"
#include "io/results/numerals.h"
#include "io/results/vectors.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { SERIES_AXES = 3 };

static void add_columns(struct csv_writer *writer, const char *group, int fewest_axes, int most_axes)
{
    for (struct array **next = writer->arrays, *array; (array = *next); next++)
        if (results_in_group(array, group) && !array->is_scale && array->type < CELL_CHAR &&
            array->axes >= fewest_axes && array->axes <= most_axes && strcmp(array->path, SUMMARY_DONE) != 0)
            writer->columns[writer->count++] = array;
}

/* A row is a config, a run or a tick of a run, and an array with fewer axes repeats its value.
 * `cells` gives the cell for an array of 0, 1, 2 and 3 axes. A run that was not made has only its status. */
static void write_row(struct csv_writer *writer, const uint64_t cells[SERIES_AXES + 1], bool is_blank)
{
    for (int at = 0; at < writer->count; at++) {
        struct array *array = writer->columns[at];
        if (is_blank && array->axes >= 2 && array != writer->results->status)
            text_puts(&writer->line, ",");
        else
            csv_writer_add_cell(writer, array, cells[array->axes]);
    }
    csv_writer_end_line(writer);
}

static bool run_is_blank(const struct csv_writer *writer, uint64_t run)
{
    return !status_is_of_a_run(array_at(writer->results->status, run).bits);
}

static int write_by_run(struct csv_writer *writer)
{
    csv_writer_headings(writer, "run,config,replicate");
    for (uint64_t run = 0; run < writer->results->runs && !ferror(writer->out); run++) {
        csv_writer_begin_run(writer, run);
        write_row(writer, (uint64_t[]){0, run / writer->results->replicates, run, 0}, run_is_blank(writer, run));
    }
    return 0;
}

static int write_by_config(struct csv_writer *writer)
{
    csv_writer_headings(writer, "config");
    for (uint64_t config = 0; config < writer->results->configs && !ferror(writer->out); config++) {
        numerals_add_unsigned(&writer->line, config);
        write_row(writer, (uint64_t[]){0, config, 0, 0}, false);
    }
    return 0;
}

static int export_runs(struct csv_writer *writer, struct error *err)
{
    (void)err;
    add_columns(writer, "", 0, 2);
    return write_by_run(writer);
}

static int export_execution(struct csv_writer *writer, struct error *err)
{
    (void)err;
    add_columns(writer, "execution/", 2, 2);
    return write_by_run(writer);
}

static int export_configs(struct csv_writer *writer, struct error *err)
{
    (void)err;
    add_columns(writer, "", 0, 1);
    return write_by_config(writer);
}

static int export_with_summary(struct csv_writer *writer, const char *group, struct error *err)
{
    if (!results_summary_is_done(writer->results))
        return error_at(err, NOWHERE,
                        "%s has no summary yet; finish it with --resume, merge it if it is a shard, or export the runs",
                        writer->results->path);
    add_columns(writer, group, 0, 1);
    return write_by_config(writer);
}

static int export_summary(struct csv_writer *writer, struct error *err)
{
    return export_with_summary(writer, SUMMARY_GROUP, err);
}

static int export_compare(struct csv_writer *writer, struct error *err)
{
    if (!results_find(writer->results, COMPARE_BASELINE))
        return error_at(err, NOWHERE, "%s compares nothing; add [compare] to its spec, and --resume",
                        writer->results->path);
    return export_with_summary(writer, COMPARE_GROUP, err);
}

static bool has_a_sample(const struct csv_writer *writer, uint64_t cell)
{
    for (int at = 0; at < writer->count; at++)
        if (!isnan(array_real_at(writer->columns[at], cell)))
            return true;
    return false;
}

/* A run has a row for each tick that it reached, and for those that `ends_early` has filled in after that. One that
 * could not start has none. */
static int export_series(struct csv_writer *writer, struct error *err)
{
    struct results *results = writer->results;
    struct array *tick = results_find(results, "tick"), *ticks;
    if (!tick)
        return error_at(err, NOWHERE, "%s keeps no series, since its series_every was 0", results->path);
    int rc = results_require(results, "ticks", &ticks, err);
    if (rc)
        return rc;
    add_columns(writer, "", SERIES_AXES, SERIES_AXES);
    csv_writer_headings(writer, "run,config,replicate,tick");
    for (uint64_t run = 0; run < results->runs && !ferror(writer->out); run++) {
        if (run_is_blank(writer, run))
            continue;
        int64_t end = array_at(ticks, run).integer;
        uint64_t status = array_at(results->status, run).bits;
        if (end == 0 && status == STATUS_FAILED)
            continue;
        for (uint64_t index = 0; index < tick->cells; index++) {
            if (array_at(tick, index).integer > end &&
                !(status_has_values(status) && has_a_sample(writer, run * tick->cells + index)))
                break;
            csv_writer_begin_run(writer, run);
            csv_writer_add_cell(writer, tick, index);
            write_row(writer, (uint64_t[]){0, 0, 0, run * tick->cells + index}, false);
        }
    }
    return 0;
}

static int export_observed(struct csv_writer *writer, struct error *err)
{
    struct array *tick = results_find(writer->results, OBSERVED_TICK);
    if (!tick)
        return error_at(err, NOWHERE, "%s has no observed data, since its spec had no [observed]",
                        writer->results->path);
    add_columns(writer, OBSERVED_GROUP, 1, 1);
    csv_writer_headings(writer, "tick");
    for (uint64_t row = 0; row < tick->cells && !ferror(writer->out); row++) {
        array_write_cell(tick, row, &writer->line);
        write_row(writer, (uint64_t[]){0, row, 0, 0}, false);
    }
    return 0;
}

static int export_notes(struct csv_writer *writer, struct error *err)
{
    struct notes notes;
    int rc = results_read_notes(writer->results, &notes, err);
    if (rc)
        return rc;
    csv_writer_headings(writer, "run,config,replicate,status,note");
    for (size_t at = 0; at < notes.count; at++) {
        csv_writer_begin_run(writer, notes.items[at].run);
        csv_writer_add_cell(writer, writer->results->status, notes.items[at].run);
        csv_writer_add_name(writer, notes.items[at].text);
        csv_writer_end_line(writer);
    }
    return 0;
}

static int export_ledger(struct csv_writer *writer, struct error *err)
{
    uint64_t used = 0;
    int rc = results_read_counter(writer->results, LEDGER_USED, &used, err);
    text_puts(&writer->line, "row");
    for (int at = 0; at < LEDGER_COLUMNS && rc == 0; at++) {
        rc = results_require(writer->results, ledger_columns[at].path, &writer->columns[writer->count++], err);
        text_printf(&writer->line, ",%s", ledger_columns[at].path + strlen(LEDGER_PREFIX));
    }
    if (rc)
        return rc;
    csv_writer_end_line(writer);
    for (uint64_t row = 0; row < used && row < writer->columns[0]->cells && !ferror(writer->out); row++) {
        numerals_add_unsigned(&writer->line, row);
        write_row(writer, (uint64_t[]){0, row, 0, 0}, false);
    }
    return 0;
}

static const struct {
    const char *name;
    int (*write)(struct csv_writer *writer, struct error *err);
} tables[] = {{"runs", export_runs},
              {"series", export_series},
              {"summary", export_summary},
              {"compare", export_compare},
              {"configs", export_configs},
              {"execution", export_execution},
              {"notes", export_notes},
              {"ledger", export_ledger},
              {"observed", export_observed},
              {"sensitivity", export_sensitivity},
              {"interactions", export_interactions},
              {"sensitivity_series", export_sensitivity_series},
              {"left_out", export_left_out},
              {"search", export_search},
              {"best", export_best},
              {"front", export_front},
              {"archive", export_archive},
              {"posterior", export_posterior},
              {"generations", export_generations},
              {"snapshots", export_snapshots},
              {"snapshot_cells", export_snapshot_cells},
              {"snapshot_edges", export_snapshot_edges}};

struct names export_table_names(void)
{
    return NAMES_OF(tables);
}

int results_export(struct results *results, int table, FILE *out, struct error *err)
{
    struct csv_writer writer = {.results = results, .out = out, .is_terminal = isatty(fileno(out))};
    size_t count;
    writer.arrays = vectors_list_elements(results, &count);
    writer.columns = arena_zeroed(&results->arena, count, sizeof(struct array *));
    int rc = tables[table].write(&writer, err);
    csv_writer_free(&writer);
    return rc ? rc : results_check(results, err);
}

#include "io/results/export.h"

#include "io/results/layout.h"
#include "io/results/ledger.h"
#include "io/results/notes.h"
#include "io/results/printout.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static void add_columns(struct printout *printout, const char *group, int fewest_axes, int most_axes)
{
    for (struct array *array = printout->results->first; array; array = array->next)
        if (results_in_group(array, group) && !array->is_scale && array->type < CELL_CHAR &&
            array->axes >= fewest_axes && array->axes <= most_axes && strcmp(array->path, SUMMARY_DONE) != 0)
            printout->columns[printout->count++] = array;
}

/* A row is a config, a run or a tick of a run, and an array with fewer axes repeats its value.
 * `cells` gives the cell for an array of 0, 1, 2 and 3 axes. A run that was not made has only its status. */
static void write_row(struct printout *printout, const uint64_t cells[MAX_AXES + 1], bool is_blank)
{
    for (int at = 0; at < printout->count; at++) {
        struct array *array = printout->columns[at];
        if (is_blank && array->axes >= 2 && array != printout->results->status)
            text_puts(&printout->line, ",");
        else
            printout_add_cell(printout, array, cells[array->axes]);
    }
    printout_end_line(printout);
}

static void begin_run_row(struct printout *printout, uint64_t run)
{
    uint64_t replicates = printout->results->replicates;
    text_printf(&printout->line, "%" PRIu64 ",%" PRIu64 ",%" PRIu64, run, run / replicates, run % replicates);
}

static bool run_is_blank(const struct printout *printout, uint64_t run)
{
    return !status_is_of_a_run(array_at(printout->results->status, run).bits);
}

static int write_by_run(struct printout *printout)
{
    printout_headings(printout, "run,config,replicate");
    for (uint64_t run = 0; run < printout->results->runs && !ferror(printout->out); run++) {
        begin_run_row(printout, run);
        write_row(printout, (uint64_t[]){0, run / printout->results->replicates, run, 0}, run_is_blank(printout, run));
    }
    return 0;
}

static int write_by_config(struct printout *printout)
{
    printout_headings(printout, "config");
    for (uint64_t config = 0; config < printout->results->configs && !ferror(printout->out); config++) {
        text_printf(&printout->line, "%" PRIu64, config);
        write_row(printout, (uint64_t[]){0, config, 0, 0}, false);
    }
    return 0;
}

static int export_runs(struct printout *printout, struct error *err)
{
    (void)err;
    add_columns(printout, "", 0, 2);
    return write_by_run(printout);
}

static int export_execution(struct printout *printout, struct error *err)
{
    (void)err;
    add_columns(printout, "execution/", 2, 2);
    return write_by_run(printout);
}

static int export_configs(struct printout *printout, struct error *err)
{
    (void)err;
    add_columns(printout, "", 0, 1);
    return write_by_config(printout);
}

static int export_summary(struct printout *printout, struct error *err)
{
    if (!results_summary_is_done(printout->results))
        return error_at(err, NOWHERE,
                        "%s has no summary yet; finish it with --resume, merge it if it is a shard, or export the runs",
                        printout->results->path);
    add_columns(printout, SUMMARY_GROUP, 0, 1);
    return write_by_config(printout);
}

/* A run has a row for each tick that it reached. One that could not start has none. */
static int export_series(struct printout *printout, struct error *err)
{
    struct results *results = printout->results;
    struct array *tick = results_find(results, "tick"), *ticks;
    if (!tick)
        return error_at(err, NOWHERE, "%s keeps no series, since its series_every was 0", results->path);
    int rc = results_require(results, "ticks", &ticks, err);
    if (rc)
        return rc;
    add_columns(printout, "", MAX_AXES, MAX_AXES);
    printout_headings(printout, "run,config,replicate,tick");
    for (uint64_t run = 0; run < results->runs && !ferror(printout->out); run++) {
        if (run_is_blank(printout, run))
            continue;
        int64_t end = array_at(ticks, run).integer;
        if (end == 0 && array_at(results->status, run).bits == STATUS_FAILED)
            continue;
        for (uint64_t index = 0; index < tick->cells && array_at(tick, index).integer <= end; index++) {
            begin_run_row(printout, run);
            text_printf(&printout->line, ",%" PRId64, array_at(tick, index).integer);
            write_row(printout, (uint64_t[]){0, 0, 0, run * tick->cells + index}, false);
        }
    }
    return 0;
}

static int export_observed(struct printout *printout, struct error *err)
{
    struct array *tick = results_find(printout->results, OBSERVED_TICK);
    if (!tick)
        return error_at(err, NOWHERE, "%s has no observed data, since its spec had no [observed]",
                        printout->results->path);
    add_columns(printout, OBSERVED_GROUP, 1, 1);
    printout_headings(printout, "tick");
    for (uint64_t row = 0; row < tick->cells && !ferror(printout->out); row++) {
        array_write_cell(tick, row, &printout->line);
        write_row(printout, (uint64_t[]){0, row, 0, 0}, false);
    }
    return 0;
}

static int export_notes(struct printout *printout, struct error *err)
{
    struct notes notes;
    int rc = results_read_notes(printout->results, &notes, err);
    if (rc)
        return rc;
    printout_headings(printout, "run,config,replicate,status,note");
    for (size_t at = 0; at < notes.count; at++) {
        begin_run_row(printout, notes.items[at].run);
        printout_add_cell(printout, printout->results->status, notes.items[at].run);
        printout_add_name(printout, notes.items[at].text);
        printout_end_line(printout);
    }
    return 0;
}

static int export_ledger(struct printout *printout, struct error *err)
{
    uint64_t used = 0;
    int rc = results_read_counter(printout->results, LEDGER_USED, &used, err);
    text_puts(&printout->line, "row");
    for (int at = 0; at < LEDGER_COLUMNS && rc == 0; at++) {
        rc = results_require(printout->results, ledger_columns[at].path, &printout->columns[printout->count++], err);
        text_printf(&printout->line, ",%s", ledger_columns[at].path + strlen(LEDGER_PREFIX));
    }
    if (rc)
        return rc;
    printout_end_line(printout);
    for (uint64_t row = 0; row < used && row < printout->columns[0]->cells && !ferror(printout->out); row++) {
        text_printf(&printout->line, "%" PRIu64, row);
        write_row(printout, (uint64_t[]){0, row, 0, 0}, false);
    }
    return 0;
}

static const struct {
    const char *name;
    int (*write)(struct printout *printout, struct error *err);
} tables[] = {{"runs", export_runs},         {"series", export_series},       {"summary", export_summary},
              {"configs", export_configs},   {"execution", export_execution}, {"notes", export_notes},
              {"ledger", export_ledger},     {"observed", export_observed},   {"sensitivity", export_sensitivity},
              {"left_out", export_left_out}, {"search", export_search},       {"best", export_best},
              {"archive", export_archive},   {"posterior", export_posterior}, {"generations", export_generations}};

struct names export_table_names(void)
{
    return NAMES_OF(tables);
}

int results_export(struct results *results, int table, FILE *out, struct error *err)
{
    struct printout printout = {.results = results, .out = out, .is_terminal = isatty(fileno(out))};
    printout.columns = arena_zeroed(&results->arena, results->array_count, sizeof(struct array *));
    int rc = tables[table].write(&printout, err);
    text_free(&printout.line);
    text_free(&printout.cell);
    return rc ? rc : results_check(results, err);
}

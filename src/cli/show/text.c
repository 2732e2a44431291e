#include "cli/show/show.h"

#include "base/number.h"
#include "base/terminal.h"
#include "cli/table.h"

#include <math.h>
#include <stdio.h>

void show_print_rest(uint64_t total, uint64_t rows, const char *where)
{
    if (total > rows)
        terminal_printf(stdout, "  and %s more; see %s\n", number_as_count(total - rows).text, where);
}

static void print_progress(const struct view *view)
{
    const struct results *results = view->results;
    const struct overview *overview = &view->overview;
    uint64_t runs = shard_runs(results->shard, results->runs);
    terminal_printf(stdout, "%s: %s, %s config%s x %s replicate%s", results->path, results->model,
                    number_as_count(results->configs).text, text_plural(results->configs),
                    number_as_count(results->replicates).text, text_plural(results->replicates));
    if (results->shard.count > 1)
        printf(", shard %llu/%llu", (unsigned long long)results->shard.index, (unsigned long long)results->shard.count);
    terminal_printf(stdout, "\n%s of %s runs done:", number_as_count(runs - overview->statuses[STATUS_PENDING]).text,
                    number_as_count(runs).text);
    for (int status = 0, listed = 0; status < STATUSES; status++)
        if (overview->statuses[status])
            terminal_printf(stdout, "%s %s %s", listed++ ? "," : "", number_as_count(overview->statuses[status]).text,
                            status_names[status]);
    puts(overview->has_summary   ? ""
         : overview->is_finished ? "\nThe summary comes with 'drove merge'."
                                 : "\nUnfinished. Unless its job is still going, run the same command with --resume.\n"
                                   "'drove plot' draws what there is so far.");
}

static void print_notes(const struct view *view)
{
    const struct results *results = view->results;
    const struct notes *notes = &view->overview.notes;
    struct table table = {0};
    struct text status = {0};
    if (notes->count == 0)
        return;
    puts("\nNotes:");
    table_row(&table, (const char *[]){"config", "replicate", "status", "note", NULL});
    for (const struct kept_note *note = notes->items; note < notes->items + smaller(notes->count, view->rows); note++) {
        text_clear(&status);
        array_write_cell(results->status, note->run, &status);
        table_row(&table, (const char *[]){number_as_count(note->run / results->replicates).text,
                                           number_as_count(note->run % results->replicates).text, status.chars,
                                           note->text, NULL});
    }
    table_print(&table);
    show_print_rest(notes->count, view->rows, "'drove export --table notes'");
    if (notes->dropped)
        terminal_printf(stdout, "  The file had no room for %s more.\n", number_as_count(notes->dropped).text);
    text_free(&status);
}

double show_share_reached(const struct summarised *reducer, uint64_t config)
{
    return reducer->reached ? array_real_at(reducer->reached, config) : 1;
}

void show_add_estimate(struct table *table, const struct view *view, const struct summarised *reducer, uint64_t config)
{
    double mean = array_real_at(reducer->parts[SUMMARY_MEAN], config);
    double count = array_real_at(reducer->parts[SUMMARY_COUNT], config);
    double half_width = array_real_at(reducer->parts[SUMMARY_HIGH], config) - mean;
    double reached = show_share_reached(reducer, config);
    struct text cell = {0};
    if (reached < 1 && reducer->quantiles[0]) {
        double median = array_real_at(reducer->quantiles[0], config);
        text_printf(&cell, "%.4g%% reach it", 100 * reached);
        if (isfinite(median))
            text_printf(&cell, "; median %.7g", median);
        count = reached > 0 ? round(count / reached) : 0;
    } else if (isnan(mean)) {
        text_puts(&cell, "-");
    } else if (half_width > 1e-9 && fabs(mean) < 1e12) {
        int decimals = (int)fmax(0, 1 - floor(log10(half_width)));
        text_printf(&cell, "%.*f ± %.*f", decimals, mean, decimals, half_width);
    } else {
        text_printf(&cell, "%.10g", mean);
        if (half_width > 0)
            text_printf(&cell, " ± %.2g", half_width);
    }
    if (count > 0 && count < (double)view->results->replicates)
        text_printf(&cell, " (n=%.0f)", count);
    table_cell(table, cell.chars);
    text_free(&cell);
}

void show_write_value(struct array *array, uint64_t index, struct text *out)
{
    if (array->type == CELL_REAL)
        text_printf(out, "%.7g", array_real_at(array, index));
    else
        array_write_cell(array, index, out);
}

void show_add_config_headings(struct table *table, const struct view *view)
{
    table_cell(table, "config");
    for (int at = 0; at < view->overview.varied_count; at++)
        table_cell(table, view->overview.varied[at]->name);
}

void show_add_config(struct table *table, const struct view *view, uint64_t config)
{
    struct text cell = {0};
    table_cell(table, number_as_count(config).text);
    for (int at = 0; at < view->overview.varied_count; at++) {
        text_clear(&cell);
        show_write_value(view->overview.varied[at], config, &cell);
        table_cell(table, cell.chars);
    }
    text_free(&cell);
}

static void add_config_rows(struct table *table, const struct view *view)
{
    show_add_config_headings(table, view);
    for (int at = 0; at < view->reducer_count; at++)
        table_cell(table, view->reducers[at].name);
    table_end_row(table);
    for (uint64_t config = 0; config < smaller(view->results->configs, view->rows); config++) {
        show_add_config(table, view, config);
        for (int at = 0; at < view->reducer_count; at++)
            show_add_estimate(table, view, &view->reducers[at], config);
        table_end_row(table);
    }
}

/* Student's t gives equal values an interval of no width, though they are also what a rare event looks like. */
static void print_unseen_chance(const struct view *view)
{
    double fewest = INFINITY;
    for (const struct summarised *reducer = view->reducers; reducer < view->reducers + view->reducer_count; reducer++)
        for (uint64_t config = 0; config < smaller(view->results->configs, larger(view->rows, 1)); config++)
            if (array_real_at(reducer->parts[SUMMARY_SD], config) == 0 && show_share_reached(reducer, config) == 1)
                fewest = fmin(fewest, array_real_at(reducer->parts[SUMMARY_COUNT], config));
    if (isfinite(fewest))
        terminal_printf(
            stdout,
            "  A value with no ± was the same in every run. An outcome that %s runs all miss may still have "
            "a chance of %.2g%%.\n",
            number_as_count((uint64_t)fewest).text, -100 * expm1(log(0.05) / fewest));
}

static void print_summary(const struct view *view)
{
    struct table table = {0};
    if (!view->overview.has_summary || view->reducer_count == 0)
        return;
    puts(view->results->replicates > 1 ? "\nSummary, as the mean of the runs that have a value ± its 95% interval:"
                                       : "\nSummary:");
    if (view->results->configs > 1)
        add_config_rows(&table, view);
    for (int at = 0; view->results->configs == 1 && at < view->reducer_count; at++) {
        table_cell(&table, view->reducers[at].name);
        show_add_estimate(&table, view, &view->reducers[at], 0);
        table_end_row(&table);
    }
    table_print(&table);
    show_print_rest(view->results->configs, view->rows, "--rows, or 'drove export --table summary'");
    print_unseen_chance(view);
    if (view->has_more_elements)
        puts("  A vector has more elements: see --column and --rows, or 'drove export --table summary'.");
}

static void print_adaptive(const struct view *view)
{
    const struct adaptive_account *account = &view->overview.adaptive;
    const struct precision *precision = &account->precision;
    uint64_t configs = view->results->configs, unmet = configs - account->configs_met;
    if (!account->column)
        return;
    terminal_printf(stdout, "\nThe 95%% interval of %s is within", account->column);
    if (precision->half_width > 0)
        terminal_printf(stdout, " ± %.6g%s", precision->half_width, precision->relative_half_width > 0 ? " or" : "");
    if (precision->relative_half_width > 0)
        printf(" ± %.6g%%", 100 * precision->relative_half_width);
    terminal_printf(stdout, " in %s of %s config%s, after %s", number_as_count(account->configs_met).text,
                    number_as_count(configs).text, text_plural(configs), number_as_count(account->fewest).text);
    if (account->most > account->fewest)
        terminal_printf(stdout, " to %s", number_as_count(account->most).text);
    puts(" replicates.");
    if (unmet)
        terminal_printf(
            stdout,
            "  %s ran out of replicates, starting with config %s; raise replicates, and run again with --resume.\n",
            number_as_count(unmet).text, number_as_count(account->first_unmet).text);
}

static struct digits percent(double part, double whole)
{
    struct digits digits = {"-"};
    if (whole > 0)
        snprintf(digits.text, sizeof digits.text, "%.1f%%", 100 * part / whole);
    return digits;
}

static void add_rank_row(struct table *table, uint64_t rank, const struct rank_use *use, uint64_t done)
{
    bool is_timed = use->wall_s > 0;
    table_row(table, (const char *[]){number_as_count(rank).text, number_as_count(use->runs).text,
                                      percent((double)use->runs, (double)done).text,
                                      number_as_count(use->device_runs).text, number_as_time(use->busy_s).text,
                                      is_timed ? number_as_rate((double)use->mass / use->wall_s).text : "-",
                                      is_timed ? number_as_time(use->idle_s).text : "-",
                                      percent(use->idle_s, use->wall_s).text, NULL});
}

static void print_ranks(const struct view *view)
{
    const struct overview *overview = &view->overview;
    const struct commit_cost *cost = &overview->cost;
    uint64_t done = 0;
    struct table table = {0};
    for (int rank = 0; rank < overview->rank_count; rank++)
        done += overview->ranks[rank].runs;
    if (done == 0)
        return;
    puts("\nUse:");
    table_row(&table, (const char *[]){"rank", "runs", "share", "on OpenCL", "time in runs", "runs/s", "idle",
                                       "of its time", NULL});
    for (uint64_t rank = 0; rank < smaller((uint64_t)overview->rank_count, view->rows); rank++)
        add_rank_row(&table, rank, &overview->ranks[rank], done);
    table_print(&table);
    show_print_rest((uint64_t)overview->rank_count, view->rows, "--rows");
    if (cost->commits)
        terminal_printf(stdout, "  Commit overhead: %s, or %s of %s, in %s commit%s.\n",
                        percent(cost->commit_s, cost->wall_s).text, number_as_time(cost->commit_s).text,
                        number_as_time(cost->wall_s).text, number_as_count(cost->commits).text,
                        text_plural(cost->commits));
    if (cost->dropped)
        terminal_printf(stdout,
                        "  The ledger had no room for %s more window%s, which rates and idle times leave out.\n",
                        number_as_count(cost->dropped).text, text_plural(cost->dropped));
}

static void print_latest_job(const struct overview *overview)
{
    if (overview->job_count == 0)
        return;
    const char *const *facts = overview->jobs[overview->job_count - 1].facts;
    terminal_printf(stdout, "\nJob %s started at %s, with Drove %s:\n  %s\n", number_as_count(overview->job_total).text,
                    facts[JOB_STARTED], facts[JOB_VERSION], facts[JOB_COMMAND]);
}

void show_as_text(const struct view *view)
{
    print_progress(view);
    show_unmet_stops_as_text(view);
    print_notes(view);
    show_logs_as_text(view);
    print_adaptive(view);
    if (view->overview.answer.algorithm)
        show_search_as_text(view);
    show_sensitivity_as_text(view);
    /* Beside an answer, the first few configs say nothing. */
    if (!view->overview.answer.algorithm && (!view->verdicts || view->results->configs <= view->rows))
        print_summary(view);
    show_differences_as_text(view);
    print_ranks(view);
    print_latest_job(&view->overview);
}

/* How each config differs from its baseline. */
#include "cli/show/show.h"

#include "base/number.h"
#include "base/terminal.h"
#include "io/results/differences.h"

/* NULL if there is nothing to show. */
static struct array *baselines_of(const struct view *view)
{
    return view->overview.has_summary ? results_find(view->results, COMPARE_BASELINE) : NULL;
}

static bool is_compared(struct array *baselines, uint64_t config)
{
    return array_at(baselines, config).integer >= 0 && array_at(baselines, config).bits != config;
}

static void add_row(struct table *table, const struct view *view, uint64_t config, uint64_t baseline)
{
    struct array *parts[DIFFERENCE_PARTS];
    show_add_config(table, view, config);
    table_cell(table, number_as_count(baseline).text);
    for (const struct summarised *at = view->reducers; at < view->reducers + view->reducer_count; at++) {
        if (!differences_find(view->results, at->array, parts)) {
            table_cell(table, "-");
            continue;
        }
        /* The runs that reach a level are not a fair sample, so the difference of their times would mislead. */
        double reached = show_share_reached(at, config), of_baseline = show_share_reached(at, baseline);
        if (reached < 1 || of_baseline < 1) {
            struct text cell = {0};
            text_printf(&cell, "%.4g%% against %.4g%% reach it", 100 * reached, 100 * of_baseline);
            table_cell(table, cell.chars);
            text_free(&cell);
            continue;
        }
        struct summarised difference = {.parts = {[SUMMARY_MEAN] = parts[DIFFERENCE_MEAN],
                                                  [SUMMARY_HIGH] = parts[DIFFERENCE_HIGH],
                                                  [SUMMARY_COUNT] = parts[DIFFERENCE_COUNT]}};
        show_add_estimate(table, view, &difference, config);
    }
    table_end_row(table);
}

void show_differences_as_text(const struct view *view)
{
    struct array *baselines = baselines_of(view), *is_paired = results_find(view->results, COMPARE_IS_PAIRED);
    struct table table = {0};
    uint64_t count = 0;
    if (!baselines || !is_paired)
        return;
    terminal_printf(stdout, "\nEach config minus its baseline%s:\n",
                    view->results->replicates == 1 ? ""
                    : array_at(is_paired, 0).bits  ? ", ± the 95% interval of runs paired by their seeds"
                                                   : ", ± Welch's 95% interval");
    show_add_config_headings(&table, view);
    table_cell(&table, "baseline");
    for (int at = 0; at < view->reducer_count; at++)
        table_cell(&table, view->reducers[at].name);
    table_end_row(&table);
    for (uint64_t config = 0; config < view->results->configs; config++)
        if (is_compared(baselines, config) && count++ < view->rows)
            add_row(&table, view, config, array_at(baselines, config).bits);
    table_print(&table);
    show_print_rest(count, view->rows, "--rows, or 'drove export --table compare'");
}

void show_differences_as_json(const struct view *view, struct json *json)
{
    struct array *baselines = baselines_of(view), *parts[DIFFERENCE_PARTS];
    if (!baselines)
        return;
    json_open(json, "compare", '[');
    for (uint64_t config = 0, count = 0; config < view->results->configs && count < view->rows; config++) {
        if (!is_compared(baselines, config))
            continue;
        count++;
        json_open(json, NULL, '{');
        json_number(json, "config", (double)config);
        for (int at = 0; at < view->overview.varied_count; at++)
            show_add_cell(json, view->overview.varied[at], config);
        show_add_cell(json, baselines, config);
        for (const struct summarised *at = view->reducers; at < view->reducers + view->reducer_count; at++)
            for (int part = 0; part < DIFFERENCE_PARTS && (part || differences_find(view->results, at->array, parts));
                 part++)
                show_add_cell(json, parts[part], config);
        json_close(json, '}');
    }
    json_close(json, ']');
}

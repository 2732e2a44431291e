/* `drove plan`. */
#include "base/number.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "cli/given_spec.h"
#include "cli/job_options.h"
#include "cli/say.h"
#include "cli/table.h"
#include "io/results/layout.h"
#include "job/load_study.h"
#include "plan/value.h"
#include "search/criteria.h"
#include "search/search.h"

enum { CONFIGS_LISTED = 8 };

static void print_blocks(const struct plan *plan, struct table *table, struct text *line)
{
    for (const struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++) {
        if (block->factor_count == 0 && plan->block_count == 1)
            return;
        text_clear(line);
        text_printf(line, "%s, %s config%s", block->design->name, number_as_count(block->configs).text,
                    text_plural(block->configs));
        for (int at = 0; at < block->factor_count; at++)
            text_printf(line, "%s%s", at ? ", " : ", over ", block->factors[at].param->id);
        table_row(table, (const char *[]){plan->proposals.entries ? "space" : "block", line->chars, NULL});
    }
}

static void print_observed(const struct study *study, struct table *table, struct text *line)
{
    const struct observed *observed = &study->measure.observed;
    if (!observed->form)
        return;
    text_clear(line);
    for (const struct observed_column *at = observed->columns; at < observed->columns + observed->column_count; at++)
        text_printf(line, "%s %s%s of %s, ", number_as_count(at->given).text, at->rule.is_change ? "change" : "value",
                    text_plural(at->given), study->measure.stats[at->rule.stat].name);
    text_printf(line, "from tick %.0f to %.0f; the distance is %s", observed->ticks[0],
                observed->ticks[observed->rows - 1], observed->form->name);
    table_row(table, (const char *[]){"observed", line->chars, NULL});
}

static void print_snapshots(const struct snapshots *snapshots, struct table *table, struct text *line)
{
    uint64_t runs = snapshots->config_count * snapshots->replicates;
    if (!snapshots->tick_count)
        return;
    text_clear(line);
    text_printf(line, "%s of each of %s run%s, which take %s for each run and %s in all",
                number_as_count(snapshots->tick_count).text, number_as_count(runs).text, text_plural(runs),
                number_as_size((double)snapshots->bytes).text,
                number_as_size((double)snapshots->bytes * (double)runs).text);
    table_row(table, (const char *[]){"snapshots", line->chars, NULL});
}

static void print_decisions(const struct study *study, struct table *table, struct text *line)
{
    const struct search_options *search = &study->search;
    const struct output_options *objective = &search->outputs[OUTPUT_OBJECTIVE];
    text_clear(line);
    if (study->precision.reducer) {
        text_printf(line, "at least %s replicates, and more until %s is precise enough",
                    number_as_count(smaller(precision_fewest(&study->precision), study->plan.replicates)).text,
                    study->precision.reducer->name);
        table_row(table, (const char *[]){"adaptive", line->chars, NULL});
    }
    if (!search->method)
        return;
    if (objective->reducer) {
        text_printf(line, "%s the %s of %s", goal_names[search->maximizes], aggregate_names[objective->aggregate],
                    objective->reducer->name);
        table_row(table, (const char *[]){"objective", line->chars, NULL});
    }
    for (int at = 0; at < search->objective_count + search->requirement_count; at++) {
        const struct output_options *criterion = search_criterion(search, at);
        bool is_required = at >= search->objective_count;
        text_clear(line);
        text_printf(line, "%s the %s of ", is_required ? "that" : goal_names[criterion->maximizes],
                    aggregate_names[criterion->aggregate]);
        if (is_required)
            requirement_write(criterion, line);
        else
            text_puts(line, criterion->reducer->name);
        table_row(table, (const char *[]){is_required ? "require" : "objective", line->chars, NULL});
    }
    text_clear(line);
    text_printf(line, "%s runs in the first", number_as_count(search_first_batch(search) * search->replicates).text);
    table_row(table, (const char *[]){"batches", line->chars, NULL});
    if (!search->validation_runs)
        return;
    text_clear(line);
    text_printf(line, "up to %s runs of the best config, on fresh seeds",
                number_as_count(validation_configs(search) * search->replicates).text);
    table_row(table, (const char *[]){"validation", line->chars, NULL});
}

static void print_facts(const struct study *study, const struct layout *layout)
{
    const struct measure *measure = &study->measure;
    struct table table = {0};
    struct text line = {0};
    say_study(study, &line);
    terminal_printf(stdout, "%s\n", line.chars);
    print_blocks(&study->plan, &table, &line);
    print_decisions(study, &table, &line);
    text_clear(&line);
    for (const struct column *at = study->plan.columns; at < study->plan.columns + plan_column_count(&study->plan);
         at++) {
        if (!column_varies(at) && !at->is_left_out) {
            text_printf(&line, "%s%s=", line.length ? ", " : "", at->param.id);
            value_write(&at->param, at->low, &line);
        }
    }
    table_row(&table, (const char *[]){"fixed", line.length ? line.chars : "nothing", NULL});
    text_clear(&line);
    text_printf(&line, "%d reducer%s, and ", measure->reducer_count, text_plural((unsigned)measure->reducer_count));
    if (measure->series_every)
        text_printf(&line, "series of %s ticks", number_as_count(measure_series_length(measure)).text);
    else
        text_puts(&line, study->expects_no_time ? "no series, unless the program prints ticks" : "no series");
    if (measure->stat_count > study->model->schema.stat_count)
        text_printf(&line, ", counting each element of a vector: %d numbers a sample", measure->stat_count);
    table_row(&table, (const char *[]){"keeps", line.chars, NULL});
    print_snapshots(&study->snapshots, &table, &line);
    print_observed(study, &table, &line);
    text_clear(&line);
    text_printf(&line, "%s for each run in progress", number_as_size((double)study_run_memory(study)).text);
    table_row(&table, (const char *[]){"memory", line.chars, NULL});
    text_clear(&line);
    text_printf(&line, "%s runs", number_as_count(shard_runs(layout->shard, plan_runs(&study->plan))).text);
    if (layout->shard.count > 1)
        table_row(&table, (const char *[]){"this shard", line.chars, NULL});
    table_row(&table, (const char *[]){"file size", number_as_size(layout->bytes).text, NULL});
    table_print(&table);
    text_free(&line);
}

static void print_first_configs(const struct plan *plan)
{
    struct table table = {0};
    struct text cell = {0};
    table_cell(&table, "config");
    for (int at = 0; at < plan_column_count(plan); at++)
        if (column_varies(&plan->columns[at]))
            table_cell(&table, plan->columns[at].param.id);
    table_end_row(&table);
    for (uint64_t config = 0; config < smaller(plan->configs, CONFIGS_LISTED); config++) {
        double values[MAX_COLUMNS];
        plan_example(plan, config, values);
        table_cell(&table, number_as_count(config).text);
        for (int at = 0; at < plan_column_count(plan); at++) {
            text_clear(&cell);
            value_write(&plan->columns[at].param, values[at], &cell);
            if (column_varies(&plan->columns[at]))
                table_cell(&table, cell.chars);
        }
        table_end_row(&table);
    }
    putchar('\n');
    table_print(&table);
    if (plan->configs > CONFIGS_LISTED)
        terminal_printf(stdout, "  and %s more\n", number_as_count(plan->configs - CONFIGS_LISTED).text);
    text_free(&cell);
}

static int print_plan(struct job_options *options, const struct study *study, struct error *err)
{
    struct layout layout = {0};
    int watched, rc;
    if ((rc = job_options_fit(options, study, err)) ||
        (rc = job_options_find_watched(options, &study->measure, &watched, err)))
        return rc;
    if ((rc = layout_build(&layout, study, options->shard, 1, err)) == 0) {
        say_warnings(&study->warnings);
        print_facts(study, &layout);
        if (study->plan.configs > 1 && !study->search.method)
            print_first_configs(&study->plan);
    }
    layout_free(&layout);
    return rc;
}

int command_plan(const struct arguments *arguments, struct error *err)
{
    struct job_options options;
    int rc;
    if ((rc = job_options_read(&options, arguments, 0, 0, err)) ||
        (rc = side_file_check(&options.trace, "--out", options.out, err)))
        return rc;
    struct arena arena = {0};
    struct spec_source source = {0};
    struct study *study = NULL;
    if ((rc = given_spec_read(arguments, &arena, &source, err)) == 0 &&
        (rc = load_study(&source, &options, &study, err)) == 0)
        rc = print_plan(&options, study, err);
    study_destroy(study);
    arena_free(&arena);
    return rc;
}

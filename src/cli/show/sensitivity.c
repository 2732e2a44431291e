/* The part of `drove show` that tells which factors matter. */
#include "cli/show/show.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/terminal.h"
#include "cli/json.h"
#include "cli/table.h"
#include "io/results/sensitivity.h"

#include <math.h>
#include <stdio.h>

/* What there is to say of one reducer. */
struct verdict {
    const char *reducer;
    struct finding *findings;
    int *ranking; /* factors, the one that matters most first */
    uint64_t rows_left_out, lacking_count, lacking_hash;
    struct lacking_run *lacking; /* the first few */
    uint64_t listed, room, last_row;
};

struct verdicts {
    struct sensitivity sensitivity;
    const char **factors;
    struct verdict *items; /* by the view's reducers */
};

static void note_lacking(void *context, const struct lacking_run *run)
{
    struct verdict *verdict = context;
    verdict->rows_left_out += verdict->lacking_count++ == 0 || run->row != verdict->last_row;
    verdict->last_row = run->row;
    verdict->lacking_hash = hash_bytes(verdict->lacking_hash, &run->run, sizeof run->run);
    if (verdict->listed < verdict->room)
        verdict->lacking[verdict->listed++] = *run;
}

/* Ties keep the block's order, and NaN comes last. */
static void rank(const struct sensitivity *sensitivity, struct verdict *verdict)
{
    int by = sensitivity->method->ranked_by;
    for (int factor = 0; factor < sensitivity->analysis.factor_count; factor++) {
        double own = verdict->findings[factor].indices[by][INDEX_VALUE];
        int at = factor;
        for (; at && !isnan(own) && !(verdict->findings[verdict->ranking[at - 1]].indices[by][INDEX_VALUE] >= own);
             at--)
            verdict->ranking[at] = verdict->ranking[at - 1];
        verdict->ranking[at] = factor;
    }
}

static int reach_verdict(const struct view *view, const struct sensitivity *sensitivity, struct verdict *verdict,
                         struct error *err)
{
    struct arena *arena = &view->results->arena;
    int rc = sensitivity_read_findings(sensitivity, verdict->reducer, &verdict->findings, err);
    /* The first visit only counts, since --rows may be huge. */
    struct verdict counted = {0};
    if (rc || (rc = sensitivity_visit_lacking(sensitivity, verdict->reducer, note_lacking, &counted, err)))
        return rc;
    verdict->room = smaller(counted.lacking_count, view->rows);
    verdict->lacking = arena_zeroed(arena, verdict->room, sizeof *verdict->lacking);
    verdict->ranking = arena_zeroed(arena, (size_t)sensitivity->analysis.factor_count, sizeof *verdict->ranking);
    rank(sensitivity, verdict);
    return verdict->room ? sensitivity_visit_lacking(sensitivity, verdict->reducer, note_lacking, verdict, err) : 0;
}

int show_sensitivity_gather(struct view *view, struct error *err)
{
    struct arena *arena = &view->results->arena;
    struct verdicts *verdicts = arena_zeroed(arena, 1, sizeof *verdicts);
    int rc = sensitivity_open(view->results, &verdicts->sensitivity, err);
    if (rc || verdicts->sensitivity.analysis.kind == ANALYSIS_NONE || !view->overview.has_summary)
        return rc;
    view->verdicts = verdicts;
    verdicts->items = arena_zeroed(arena, (size_t)view->reducer_count, sizeof *verdicts->items);
    rc = sensitivity_read_factors(&verdicts->sensitivity, &verdicts->factors, err);
    for (int at = 0; at < view->reducer_count && rc == 0; at++) {
        verdicts->items[at].reducer = view->reducers[at].name;
        rc = reach_verdict(view, &verdicts->sensitivity, &verdicts->items[at], err);
    }
    return rc;
}

/* Shares to three decimals, and the rest to four digits without an exponent where that is easy to read. */
static struct digits rounded(const struct verdicts *verdicts, double value)
{
    struct digits digits = {"-"};
    if (isnan(value))
        return digits;
    if (verdicts->sensitivity.analysis.kind == ANALYSIS_SALTELLI && fabs(value) < 1e3)
        snprintf(digits.text, sizeof digits.text, "%.3f", fabs(value) < 5e-4 ? 0 : value);
    else
        snprintf(digits.text, sizeof digits.text, fabs(value) >= 1e3 && fabs(value) < 1e15 ? "%.0f" : "%.4g", value);
    return digits;
}

static void print_leader(const struct verdicts *verdicts, const struct verdict *verdict)
{
    const struct analysis *analysis = &verdicts->sensitivity.analysis;
    double(*leader)[INDEX_PARTS] = verdict->findings[verdict->ranking[0]].indices;
    terminal_printf(stdout, "%s depends most on %s, ", verdict->reducer, verdicts->factors[verdict->ranking[0]]);
    if (analysis->kind == ANALYSIS_SALTELLI)
        printf("which has a part in %.0f%% of its variance and causes %.0f%% alone.\n",
               100 * fmin(leader[SALTELLI_TOTAL][INDEX_VALUE], 1),
               100 * fmin(fmax(leader[SALTELLI_FIRST][INDEX_VALUE], 0), fmin(leader[SALTELLI_TOTAL][INDEX_VALUE], 1)));
    else if (analysis->kind != ANALYSIS_OAT)
        terminal_printf(stdout, "whose whole range moves it by %s on average.\n",
                        rounded(verdicts, leader[MORRIS_MU_STAR][INDEX_VALUE]).text);
    else
        terminal_printf(stdout, "which alone moves it between %s and %s.\n",
                        rounded(verdicts, leader[OAT_LOW][INDEX_VALUE]).text,
                        rounded(verdicts, leader[OAT_HIGH][INDEX_VALUE]).text);
    int by = verdicts->sensitivity.method->ranked_by;
    if (verdicts->sensitivity.method->has_intervals && analysis->factor_count > 1 &&
        verdict->findings[verdict->ranking[1]].indices[by][INDEX_HIGH] >= leader[by][INDEX_LOW])
        terminal_printf(stdout, "Its interval overlaps that of %s; more samples may tell them apart.\n",
                        verdicts->factors[verdict->ranking[1]]);
}

static void print_indices(const struct view *view, const struct verdict *verdict)
{
    const struct verdicts *verdicts = view->verdicts;
    const struct analysis_method *method = verdicts->sensitivity.method;
    uint64_t count = (uint64_t)verdicts->sensitivity.analysis.factor_count;
    struct table table = {0};
    struct text cell = {0};
    table_cell(&table, "factor");
    for (int index = 0; index < method->index_count; index++)
        table_cell(&table, method->indices[index].name);
    table_end_row(&table);
    for (const int *factor = verdict->ranking; factor < verdict->ranking + smaller(count, view->rows); factor++) {
        table_cell(&table, verdicts->factors[*factor]);
        for (int index = 0; index < method->index_count; index++) {
            const double *parts = verdict->findings[*factor].indices[index];
            text_clear(&cell);
            text_puts(&cell, rounded(verdicts, parts[INDEX_VALUE]).text);
            if (method->has_intervals && parts[INDEX_LOW] < parts[INDEX_HIGH])
                text_printf(&cell, " (%s to %s)", rounded(verdicts, parts[INDEX_LOW]).text,
                            rounded(verdicts, parts[INDEX_HIGH]).text);
            table_cell(&table, cell.chars);
        }
        table_end_row(&table);
    }
    table_print(&table);
    show_print_rest(count, view->rows, "--rows, or 'drove export --table sensitivity'");
    text_free(&cell);
}

static void print_lacking(const struct verdicts *verdicts, const struct verdict *verdict)
{
    const struct sensitivity *sensitivity = &verdicts->sensitivity;
    struct table table = {0};
    terminal_printf(stdout, "This leaves out %s of %s %s, for want of ", number_as_count(verdict->rows_left_out).text,
                    number_as_count(sensitivity->analysis.rows).text, sensitivity->method->rows_noun);
    if (verdict > verdicts->items && verdict->lacking_hash == verdict[-1].lacking_hash) {
        terminal_printf(stdout, "the same run%s.\n", text_plural(verdict->lacking_count));
        return;
    }
    puts(verdict->lacking_count > 1 ? "these runs:" : "this run:");
    table_row(&table, (const char *[]){"config", "replicate", "cause", NULL});
    for (const struct lacking_run *run = verdict->lacking; run < verdict->lacking + verdict->listed; run++)
        table_row(&table, (const char *[]){number_as_count(run->config).text, number_as_count(run->replicate).text,
                                           run->cause, NULL});
    table_print(&table);
    show_print_rest(verdict->lacking_count, verdict->listed, "--rows, or 'drove export --table left_out'");
}

static void print_verdict(const struct view *view, const struct verdict *verdict)
{
    const struct verdicts *verdicts = view->verdicts;
    const struct finding *leader = &verdict->findings[verdict->ranking[0]];
    double size = leader->indices[verdicts->sensitivity.method->ranked_by][INDEX_VALUE];
    putchar('\n');
    if (leader->rows < 2)
        terminal_printf(stdout, "%s has too few %s left to judge.\n", verdict->reducer,
                        verdicts->sensitivity.method->rows_noun);
    else if (isnan(size))
        terminal_printf(stdout, "%s has no variance to share out.\n", verdict->reducer);
    else if (size == 0)
        terminal_printf(stdout, "%s did not change with any one factor.\n", verdict->reducer);
    if (size > 0) {
        print_leader(verdicts, verdict);
        print_indices(view, verdict);
        show_interactions_as_text(view, &verdicts->sensitivity, verdict->reducer, verdicts->factors);
    }
    if (verdict->lacking_count)
        print_lacking(verdicts, verdict);
}

void show_sensitivity_as_text(const struct view *view)
{
    if (!view->verdicts || view->reducer_count == 0)
        return;
    const struct sensitivity *sensitivity = &view->verdicts->sensitivity;
    terminal_printf(stdout, "\nSensitivity, from %s %s of the design %s%s:\n",
                    number_as_count(sensitivity->analysis.rows).text, sensitivity->method->rows_noun,
                    sensitivity->method->name, sensitivity->method->has_intervals ? ", with 95% intervals" : "");
    for (int at = 0; at < view->reducer_count; at++)
        print_verdict(view, &view->verdicts->items[at]);
    if (sensitivity->analysis.kind == ANALYSIS_MORRIS)
        puts("\nEach step is half a range, which can hide an effect that repeats. The design radial has steps of all "
             "lengths.");
}

static void add_factor(struct json *json, const struct verdicts *verdicts, const struct verdict *verdict, int factor)
{
    const struct analysis_method *method = verdicts->sensitivity.method;
    json_open(json, NULL, '{');
    json_string(json, "factor", verdicts->factors[factor]);
    for (int index = 0; index < method->index_count; index++) {
        for (int part = 0; part < index_part_count(method); part++) {
            char key[32];
            snprintf(key, sizeof key, "%s%s", method->indices[index].name, index_part_endings[part]);
            json_number(json, key, verdict->findings[factor].indices[index][part]);
        }
    }
    json_number(json, "rows", (double)verdict->findings[factor].rows);
    json_close(json, '}');
}

static void add_verdict(struct json *json, const struct verdicts *verdicts, const struct verdict *verdict)
{
    json_open(json, NULL, '{');
    json_string(json, "column", verdict->reducer);
    json_open(json, "factors", '[');
    for (int at = 0; at < verdicts->sensitivity.analysis.factor_count; at++)
        add_factor(json, verdicts, verdict, verdict->ranking[at]);
    json_close(json, ']');
    show_interactions_as_json(json, &verdicts->sensitivity, verdict->reducer, verdicts->factors);
    json_number(json, "rows_left_out", (double)verdict->rows_left_out);
    json_number(json, "left_out_count", (double)verdict->lacking_count);
    json_open(json, "left_out", '[');
    for (const struct lacking_run *run = verdict->lacking; run < verdict->lacking + verdict->listed; run++) {
        json_open(json, NULL, '{');
        json_number(json, "row", (double)run->row);
        json_number(json, "run", (double)run->run);
        json_number(json, "config", (double)run->config);
        json_number(json, "replicate", (double)run->replicate);
        json_string(json, "cause", run->cause);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void show_sensitivity_as_json(const struct view *view, struct json *json)
{
    const struct verdicts *verdicts = view->verdicts;
    if (!verdicts)
        return;
    json_open(json, "sensitivity", '{');
    json_string(json, "design", verdicts->sensitivity.method->name);
    json_number(json, "rows", (double)verdicts->sensitivity.analysis.rows);
    json_open(json, "columns", '[');
    for (int at = 0; at < view->reducer_count; at++)
        add_verdict(json, verdicts, &verdicts->items[at]);
    json_close(json, ']');
    json_close(json, '}');
}

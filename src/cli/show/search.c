/* A search's answer, in `drove show`. */
#include "cli/show/search.h"

#include "base/number.h"
#include "base/terminal.h"
#include "cli/table.h"
#include "plan/value.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 5, MAX_LABELS_LISTED = 6 };

/* Less than this, and a posterior's tails rest on a handful of particles. */
enum { SOUND_ESS = 100 };

struct digits show_rounded(double value)
{
    struct digits digits = {"-"};
    if (!isnan(value))
        snprintf(digits.text, sizeof digits.text, "%.6g", value);
    return digits;
}

uint64_t show_answer_rows(const struct view *view)
{
    return view->rows_are_given ? view->rows : ROWS;
}

void show_add_factor_headings(struct table *table, const struct answer *answer)
{
    table_cell(table, "config");
    for (int at = 0; at < answer->factor_count; at++)
        table_cell(table, answer->factors[at]->name);
}

void show_add_factor_cells(struct table *table, const struct answer *answer, uint64_t config)
{
    struct text cell = {0};
    table_cell(table, number_text((double)config).text);
    for (int at = 0; at < answer->factor_count; at++) {
        text_clear(&cell);
        show_write_value(answer->factors[at], answer_cell_of(answer->factors[at], config), &cell);
        table_cell(table, cell.chars);
    }
    text_free(&cell);
}

void show_add_factor_values(struct json *json, const struct answer *answer, uint64_t config)
{
    json_open(json, "values", '{');
    for (int at = 0; at < answer->factor_count; at++)
        show_add_cell(json, answer->factors[at], answer_cell_of(answer->factors[at], config));
    json_close(json, '}');
}

static void print_best_value(const struct answer *answer)
{
    struct text line = {0};
    uint64_t best = array_at(answer->best, 0).bits, runs = array_at(answer->best_replicates, 0).bits;
    double objective = array_real_at(answer->best_objective, 0);
    for (int at = 0; at < answer->factor_count; at++) {
        text_printf(&line, "%s%s = ", at ? ", " : "", answer->factors[at]->name);
        show_write_value(answer->factors[at], answer_cell_of(answer->factors[at], best), &line);
    }
    if (runs > 1 && !answer->is_validated)
        text_printf(&line, ", as the %s of %s replicates", answer->aggregate, number_as_count(runs).text);
    terminal_printf(stdout, "The %s %s is %s, with %s.\n", strcmp(answer->goal, "maximize") == 0 ? "highest" : "lowest",
                    answer->column, show_rounded(objective).text, text_string(&line));
    text_free(&line);
    if (!answer->is_validated) {
        puts("  That has not been validated on fresh seeds, so with a random model it is likely too good.");
        return;
    }
    terminal_printf(stdout, "  That is the %s of %s run%s on fresh seeds", answer->aggregate,
                    number_as_count(runs).text, text_plural(runs));
    if (!isfinite(objective))
        printf(", where one that failed or had no value counts as the worst");
    else if (!isnan(answer->low))
        terminal_printf(stdout, ", with a 95%% interval of %s to %s", show_rounded(answer->low).text,
                        show_rounded(answer->high).text);
    puts(".");
}

static void explain_ranking(const struct view *view)
{
    const struct answer *answer = &view->overview.answer;
    uint64_t rows = smaller(answer->ranked, show_answer_rows(view));
    double sign = strcmp(answer->goal, "maximize") == 0 ? -1 : 1;
    bool is_out_of_order = false;
    for (uint64_t place = 1 + answer->is_validated; place < rows; place++)
        is_out_of_order |= sign * array_real_at(answer->best_objective, place) <
                           sign * array_real_at(answer->best_objective, place - 1);
    if (answer->is_validated && answer->low != answer->high && rows > 1)
        puts("  Only the first was validated. The others have the values that ranked them, which luck makes too good.");
    if (is_out_of_order && strcmp(answer->algorithm, "bayes") == 0)
        puts("  The order is by the Gaussian process's estimates, which also draw on each config's neighbours.");
    else if (is_out_of_order)
        puts("  A config with fewer replicates ranks lower, since it may have been lucky.");
}

static void print_best(const struct view *view)
{
    const struct answer *answer = &view->overview.answer;
    struct table table = {0};
    if (answer->ranked == 0) {
        terminal_printf(stdout, "No config %shas a finite %s of %s, so there is no best.\n",
                        answer->requirements.miss ? "both meets the requirements and " : "", answer->aggregate,
                        answer->column);
        return;
    }
    print_best_value(answer);
    show_requirements_as_text(answer);
    show_add_factor_headings(&table, answer);
    table_cell(&table, answer->column);
    table_cell(&table, "replicates");
    int beside = view->columns_are_given && view->overview.has_summary ? view->reducer_count : 0;
    for (int at = 0; at < beside; at++)
        table_cell(&table, view->reducers[at].name);
    table_end_row(&table);
    for (uint64_t place = 0; place < smaller(answer->ranked, show_answer_rows(view)); place++) {
        show_add_factor_cells(&table, answer, array_at(answer->best, place).bits);
        table_cell(&table, show_rounded(array_real_at(answer->best_objective, place)).text);
        table_cell(&table, number_as_count(array_at(answer->best_replicates, place).bits).text);
        /* The validation's first config follows the search's last. */
        uint64_t config = place == 0 && answer->is_validated ? answer->told : array_at(answer->best, place).bits;
        for (int at = 0; at < beside; at++)
            show_add_estimate(&table, view, &view->reducers[at], config);
        table_end_row(&table);
    }
    table_print(&table);
    explain_ranking(view);
    for (int at = 0; at < answer->factor_count; at++) {
        uint64_t end = array_at(answer->best_at_end, (uint64_t)at).bits;
        if (end == END_LOW || end == END_HIGH)
            terminal_printf(stdout, "  %s is at the %s end of its range, so a wider one may do better.\n",
                            answer->factors[at]->name, range_end_names[end]);
    }
}

/* The filled cell that follows `after`, going from the rarest to the commonest. UINT64_MAX is before and past them all.
 */
static uint64_t next_rarest(const struct archive *archive, uint64_t after)
{
    int64_t floor = after == UINT64_MAX ? 0 : array_at(archive->hits, after).integer, least = INT64_MAX;
    uint64_t found = UINT64_MAX;
    for (uint64_t cell = 0; cell < archive->hits->cells; cell++) {
        int64_t hits = array_at(archive->hits, cell).integer;
        if (hits < least && (hits > floor || (hits == floor && cell > after))) {
            least = hits;
            found = cell;
        }
    }
    return found;
}

static void write_span(const struct archive *archive, int axis, uint64_t first, uint64_t last, struct text *out)
{
    text_clear(out);
    text_printf(out, "%.4g to %.4g", array_real_at(archive->lows[axis], first),
                array_real_at(archive->highs[axis], last));
}

static void print_archive(const struct view *view)
{
    const struct answer *answer = &view->overview.answer;
    const struct archive *archive = &answer->archive;
    struct table table = {0};
    struct text spans[2] = {{0}};
    uint64_t across = larger(archive->lows[1]->cells, 1), cell = UINT64_MAX;
    if (archive->filled == 0) {
        terminal_printf(stdout, "No config has given a pattern of %s and %s within the axes.\n", archive->columns[0],
                        archive->columns[1]);
        return;
    }
    for (int axis = 0; axis < 2; axis++)
        write_span(archive, axis, 0, archive->highs[axis]->cells - 1, &spans[axis]);
    terminal_printf(stdout, "The model fills %s of %s cells, over %s from %s and %s from %s. The rarest:\n",
                    number_as_count(archive->filled).text, number_as_count(archive->hits->cells).text,
                    archive->columns[0], spans[0].chars, archive->columns[1], spans[1].chars);
    show_add_factor_headings(&table, answer);
    table_row(&table, (const char *[]){archive->columns[0], archive->columns[1], "hits", NULL});
    for (uint64_t row = 0; row < show_answer_rows(view) && (cell = next_rarest(archive, cell)) != UINT64_MAX; row++) {
        show_add_factor_cells(&table, answer, array_at(archive->occupants, cell).bits);
        write_span(archive, 0, cell / across, cell / across, &spans[0]);
        write_span(archive, 1, cell % across, cell % across, &spans[1]);
        table_row(&table, (const char *[]){spans[0].chars, spans[1].chars,
                                           number_as_count(array_at(archive->hits, cell).bits).text, NULL});
    }
    table_print(&table);
    text_free(&spans[0]);
    text_free(&spans[1]);
}

/* The weight on each of a bool's or a choice's `*count` labels, which have no mean. The caller frees them. */
static double *label_shares(const struct kept_posterior *posterior, struct array *factor, int *count)
{
    *count = value_label_count(&(struct drove_param){.type = DROVE_PARAM_CHOICE, .labels = factor->labels});
    double *shares = alloc_zeroed((size_t)*count, sizeof *shares);
    for (uint64_t at = 0; at < posterior->configs->cells; at++) {
        int64_t config = array_at(posterior->configs, at).integer;
        uint64_t label = config < 0 ? UINT64_MAX : array_at(factor, answer_cell_of(factor, (uint64_t)config)).bits;
        if (label < (uint64_t)*count)
            shares[label] += array_real_at(posterior->weights, at);
    }
    return shares;
}

static void print_shares(const struct kept_posterior *posterior, struct array *factor)
{
    struct text line = {0};
    int count;
    double *shares = label_shares(posterior, factor, &count);
    for (int label = 0; label < count; label++) {
        if (count > MAX_LABELS_LISTED && shares[label] < 0.01)
            continue;
        text_puts(&line, line.length ? ", " : "");
        value_write(&(struct drove_param){.type = DROVE_PARAM_CHOICE, .labels = factor->labels}, label, &line);
        text_printf(&line, " %.1f%%", 100 * shares[label]);
    }
    terminal_printf(stdout, "  %s: %s\n", factor->name, text_string(&line));
    text_free(&line);
    free(shares);
}

static double heaviest_weight(const struct kept_posterior *posterior)
{
    double heaviest = 0;
    for (uint64_t at = 0; at < posterior->particles && at < posterior->weights->cells; at++)
        heaviest = fmax(heaviest, array_real_at(posterior->weights, at));
    return heaviest;
}

static void print_no_posterior(const struct answer *answer)
{
    if (!answer->posterior.is_tempered) {
        puts("There is no posterior yet, since no generation is complete. It takes several times the population.");
        return;
    }
    printf("There is no posterior, since the likelihood's power has reached %.3g, and not 1.\n",
           answer->posterior.power);
    puts(answer->ending == ENDING_CONVERGED ? "  A few runs took nearly all the weight. That comes of a stochastic "
                                              "model, which abc_smc suits better, or "
                                              "of parameters that the data tie closely together."
                                            : "  If the budget is spent, raise max_evaluations and --resume.");
}

static void print_posterior(const struct view *view)
{
    const struct answer *answer = &view->overview.answer;
    const struct kept_posterior *posterior = &answer->posterior;
    struct table table = {0};
    if (posterior->generations == 0 || (posterior->is_tempered && posterior->particles == 0)) {
        print_no_posterior(answer);
        return;
    }
    printf("After %s generation%s, the posterior has %s particles", number_as_count(posterior->generations).text,
           text_plural(posterior->generations), number_as_count(posterior->particles).text);
    if (posterior->is_tempered)
        printf(", of which the heaviest has %.2g%% of the weight", 100 * heaviest_weight(posterior));
    else
        terminal_printf(stdout, " with %s at most %s", answer->column, show_rounded(posterior->tolerance).text);
    printf(", and an effective sample size of %.0f.\n", posterior->ess);
    for (int at = 0; at < answer->factor_count; at++) {
        if (answer->factors[at]->labels)
            continue;
        if (table.cells.length == 0)
            table_row(&table, (const char *[]){"factor", "mean", "sd", "median", "2.5%", "97.5%", NULL});
        table_cell(&table, answer->factors[at]->name);
        for (int part = 0; part < POSTERIOR_PARTS; part++) {
            char cell[32];
            snprintf(cell, sizeof cell, "%.*g", part == POSTERIOR_SD ? 3 : 5,
                     array_real_at(posterior->parts[part], (uint64_t)at));
            table_cell(&table, cell);
        }
        table_end_row(&table);
    }
    if (table.cells.length)
        table_print(&table);
    for (int at = 0; at < answer->factor_count; at++)
        if (answer->factors[at]->labels)
            print_shares(posterior, answer->factors[at]);
    if (posterior->generations == 1 && !posterior->is_tempered)
        puts("  The first generation is from the prior, so this is little more than that; raise max_evaluations.");
    if (posterior->ess < SOUND_ESS)
        puts("  That is too small a sample to trust its intervals; raise the population.");
}

void show_search_as_text(const struct view *view)
{
    static const char *const endings[ENDINGS] = {[ENDING_NONE] = " so far",
                                                 [ENDING_BUDGET] = ", which is the budget",
                                                 [ENDING_EXHAUSTED] = ", which tried every config of the space",
                                                 [ENDING_CONVERGED] = ", when it met its own stopping rule"};
    const struct answer *answer = &view->overview.answer;
    terminal_printf(stdout, "\nSearch by %s, after %s evaluation%s%s:\n", answer->algorithm,
                    number_as_count(answer->told).text, text_plural(answer->told), endings[answer->ending]);
    if (answer->told == 0) {
        puts("There is no answer yet.");
        return;
    }
    if (answer->requirements.nearest >= 0 && answer->requirements.miss) {
        show_unmet_requirements_as_text(answer);
        return;
    }
    if (answer->front.configs)
        show_front_as_text(view);
    if (answer->archive.hits)
        print_archive(view);
    if (answer->posterior.configs)
        print_posterior(view);
    else if (*answer->column)
        print_best(view);
}

static void add_posterior(struct json *json, const struct answer *answer)
{
    const struct kept_posterior *posterior = &answer->posterior;
    struct text label = {0};
    json_number(json, "generations", (double)posterior->generations);
    json_number(json, "particles", (double)posterior->particles);
    json_number(json, "posterior_ess", posterior->ess);
    json_number(json, posterior->is_tempered ? "power" : "posterior_tolerance",
                posterior->is_tempered ? posterior->power : posterior->tolerance);
    json_open(json, "posterior", '{');
    for (int at = 0; at < answer->factor_count && posterior->particles; at++) {
        struct array *factor = answer->factors[at];
        int count = 0;
        double *shares = factor->labels ? label_shares(posterior, factor, &count) : NULL;
        json_open(json, factor->name, '{');
        for (int part = 0; part < POSTERIOR_PARTS && !shares; part++)
            json_number(json, posterior->parts[part]->name + strlen("posterior_"),
                        array_real_at(posterior->parts[part], (uint64_t)at));
        for (int index = 0; index < count; index++) {
            text_clear(&label);
            value_write(&(struct drove_param){.type = DROVE_PARAM_CHOICE, .labels = factor->labels}, index, &label);
            json_number(json, text_string(&label), shares[index]);
        }
        json_close(json, '}');
        free(shares);
    }
    json_close(json, '}');
    text_free(&label);
}

void show_search_as_json(struct json *json, const struct view *view)
{
    const struct answer *answer = &view->overview.answer;
    json_open(json, "search", '{');
    json_string(json, "algorithm", answer->algorithm);
    json_string(json, "objective_column", answer->column);
    json_string(json, "goal", answer->goal);
    json_number(json, "evaluations", (double)answer->told);
    json_string(json, "ending", ending_names[answer->ending]);
    json_bool(json, "validated", answer->is_validated);
    json_open(json, "best", '[');
    for (uint64_t place = 0; place < smaller(answer->ranked, view->rows); place++) {
        uint64_t config = array_at(answer->best, place).bits;
        json_open(json, NULL, '{');
        json_number(json, "config", (double)config);
        json_number(json, "objective", array_real_at(answer->best_objective, place));
        json_number(json, "replicates", array_real_at(answer->best_replicates, place));
        if (place == 0 && answer->is_validated) {
            json_number(json, "ci95_low", answer->low);
            json_number(json, "ci95_high", answer->high);
        }
        show_add_factor_values(json, answer, config);
        json_close(json, '}');
    }
    json_close(json, ']');
    show_criteria_as_json(json, answer);
    if (answer->archive.hits) {
        json_number(json, "cells", (double)answer->archive.hits->cells);
        json_number(json, "cells_filled", (double)answer->archive.filled);
    }
    if (answer->posterior.configs)
        add_posterior(json, answer);
    json_close(json, '}');
}

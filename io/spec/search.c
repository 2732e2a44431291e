/* The [search] table, read and written. */
#include "io/spec/spec.h"

#include "base/number.h"
#include "plan/value.h"
#include "search/search.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Rank 0 holds the whole grid, and the results file has two tables of its size. */
enum { MAX_CELLS = 1 << 24 };

static const char *const axis_keys[OUTPUTS] = {[OUTPUT_X] = "x_axis", [OUTPUT_Y] = "y_axis"};

static int read_aggregate(const struct node *table, struct output_options *output, struct error *err)
{
    int aggregate = 0, rc = node_choice(node_child(table, "aggregate"), NAMES_OF(aggregate_names), &aggregate, err);
    output->aggregate = (enum aggregate)aggregate;
    return rc;
}

/* With observed data, the distance to them is the objective unless the spec names another. */
static int read_objective(const struct node *search, struct study *study, struct error *err)
{
    static const char *const keys[] = {"column", "goal", "aggregate"};
    struct search_options *options = &study->search;
    struct output_options *output = &options->outputs[OUTPUT_OBJECTIVE];
    const struct measure *measure = &study->measure;
    const struct node *objective = node_child(search, "objective"), *goal = node_child(objective, "goal");
    int distance = names_find(NAMES(measure->reducers, measure->reducer_count), "distance"), maximizes = 0;
    if (node_child(search, "objectives") || options->method->trades_off)
        return 0;
    if (!objective && (distance >= 0 || options->method->has_axes)) {
        output->reducer = distance >= 0 ? &measure->reducers[distance] : NULL;
        return 0;
    }
    if (!objective)
        return error_at(
            err, search->place,
            "a search needs [observed], or an objective such as { column = \"%s:final\", goal = \"minimize\" }",
            measure->stat_count ? measure->stats[0].name : "STAT");
    int rc = node_expect_keys(objective, NAMES_OF(keys), err);
    if (distance >= 0 && !node_child(objective, "column"))
        output->reducer = &measure->reducers[distance];
    else if (rc == 0)
        rc = spec_read_column(objective, study, &output->reducer, err);
    if (rc)
        return rc;
    if ((rc = node_choice(goal, NAMES_OF(goal_names), &maximizes, err)))
        return rc;
    if (goal && maximizes && options->method->samples_posterior)
        return error_at(err, goal->place, "%s keeps what lies nearest, so its goal is \"minimize\"",
                        options->method->name);
    options->maximizes = maximizes;
    return read_aggregate(objective, output, err);
}

static int check_likelihood(const struct node *search, const struct study *study, struct error *err)
{
    const struct search_options *options = &study->search;
    const struct distance_form *form = study->measure.observed.form;
    const char *name = options->method->name;
    if (!options->method->needs_likelihood)
        return 0;
    if (!form || !form->is_likelihood || options->outputs[OUTPUT_OBJECTIVE].reducer != study->measure.reducers)
        return error_at(err, search->place,
                        "%s needs a likelihood as its objective: [observed] with the distance normal, log_normal, "
                        "poisson or negative_binomial; abc_smc needs none",
                        name);
    if (options->replicates > 1)
        return error_at(err, search->place,
                        "%s weighs each run by its own likelihood, so it needs replicates = 1; raise max_evaluations "
                        "instead",
                        name);
    return 0;
}

static int read_axis(const struct node *table, enum output which, struct study *study, struct error *err)
{
    static const char *const keys[] = {"column", "cells", "min", "max"};
    struct output_options *axis = &study->search.outputs[which];
    const struct node *node = node_child(table, axis_keys[which]), *cells = NULL;
    if (!node)
        return error_at(err, table ? table->place : study->search.space->place,
                        "[search.%s] needs %s = { column = ..., cells = ... }", study->search.method->name,
                        axis_keys[which]);
    axis->min = axis->max = NAN;
    int rc = node_expect_keys(node, NAMES_OF(keys), err);
    if (rc)
        return rc;
    if ((rc = spec_read_column(node, study, &axis->reducer, err)))
        return rc;
    if ((rc = node_require(node, "cells", &cells, err)))
        return rc;
    if ((rc = node_count(cells, 1, MAX_CELLS, &axis->cells, err)))
        return rc;
    if ((rc = node_real(node_child(node, "min"), -1e300, 1e300, &axis->min, err)))
        return rc;
    if ((rc = node_real(node_child(node, "max"), -1e300, 1e300, &axis->max, err)))
        return rc;
    if (axis->min >= axis->max)
        return error_at(err, node->place, "the min of %s must be below its max", node->key);
    return read_aggregate(table, axis, err);
}

static int read_settings(const struct node *search, struct study *study, struct error *err)
{
    struct search_options *options = &study->search;
    const struct method *method = options->method;
    const struct node *table = node_child(search, method->name);
    const char *keys[MAX_SETTINGS + 3] = {axis_keys[OUTPUT_X], axis_keys[OUTPUT_Y], "aggregate"};
    int count = method->has_axes ? 3 : 0;
    for (int at = 0; at < method->setting_count; at++)
        keys[count++] = method->settings[at].id;
    int rc = node_expect_keys(table, NAMES(keys, count), err);
    for (int at = 0; at < method->setting_count && rc == 0; at++) {
        const struct node *node = node_child(table, method->settings[at].id);
        options->settings[at] = method->settings[at].preset;
        if (node && (rc = node_expect(node, NODE_VALUE, err)) == 0)
            rc = value_parse(&method->settings[at], node->text, node->place, &options->settings[at], err);
    }
    for (enum output axis = OUTPUT_X; axis <= OUTPUT_Y && method->has_axes && rc == 0; axis++)
        rc = read_axis(table, axis, study, err);
    if (rc == 0 && method->has_axes && options->outputs[OUTPUT_X].cells * options->outputs[OUTPUT_Y].cells > MAX_CELLS)
        return error_at(err, table->place, "the two axes make more than %d cells, which is the limit; lower cells",
                        MAX_CELLS);
    return rc || !method->check ? rc : method->check(options, table ? table->place : search->place, err);
}

/* Another method's table is passed over, so that trying several is a change of one word. */
static int read_method(const struct node *search, struct study *study, struct error *err)
{
    static const char *const own[] = {"algorithm", "max_evaluations", "batch_size",      "lookahead",  "objective",
                                      "space",     "design_seed",     "validation_runs", "objectives", "require"};
    int index = 0, count = COUNT_OF(own);
    const char **keys = arena_zeroed(&study->arena, (size_t)count + (size_t)method_names().count, sizeof *keys);
    memcpy(keys, own, sizeof own);
    const struct node *algorithm = NULL;
    for (int at = 0; at < method_names().count; at++)
        keys[count++] = names_at(method_names(), at);
    int rc = node_expect_keys(search, NAMES(keys, count), err);
    if (rc)
        return rc;
    if ((rc = node_require(search, "algorithm", &algorithm, err)))
        return rc;
    if ((rc = node_choice(algorithm, method_names(), &index, err)))
        return rc;
    for (int at = 0; at < method_names().count; at++)
        if (at != index && node_child(search, method_at(at)->name))
            text_printf(&study->warnings, "[search.%s] is not used, since the algorithm is %s\n", method_at(at)->name,
                        method_at(index)->name);
    study->search.method = method_at(index);
    return 0;
}

static int read_space(const struct node *search, struct study *study, struct error *err)
{
    struct plan *plan = &study->plan;
    const struct node *factors = node_child(search, "space"), *budget = NULL;
    struct block *space = plan->blocks = arena_zeroed(&study->arena, 1, sizeof *plan->blocks);
    *space = (struct block){.design = &search_design, .place = search->place, .seed = plan_design_seed(plan, 0)};
    plan->block_count = 1;
    study->search.space = space;
    study->search.plan = plan;
    int rc = node_require(search, "max_evaluations", &budget, err);
    if (rc)
        return rc;
    if ((rc = node_count(budget, 1, MAX_EVALUATIONS, &space->samples, err)))
        return rc;
    const struct method *method = study->search.method;
    if (method->most_evaluations && space->samples > method->most_evaluations)
        return error_at(err, budget->place,
                        "%s takes at most %" PRIu64 " evaluations, since each costs more to choose than the last; "
                        "lower max_evaluations, or use cma_es or genetic",
                        method->name, method->most_evaluations);
    if (space->samples * plan->replicates > MAX_SEARCH_RUNS)
        return error_at(err, budget->place, "max_evaluations times replicates must be at most 10^8");
    if ((rc = node_count(node_child(search, "design_seed"), 0, UINT64_MAX, &space->seed, err)))
        return rc;
    if ((rc = spec_read_factors(factors, space, study, err)))
        return rc;
    if (space->factor_count == 0)
        return error_at(err, search->place,
                        "a search needs a space, such as [{ param = \"x\", range = { min = 0, max = 1 } }]");
    return 0;
}

static int read_validation(const struct node *search, struct study *study, struct error *err)
{
    struct search_options *options = &study->search;
    const struct node *runs = node_child(search, "validation_runs");
    options->validation_runs = validation_default_runs(options);
    if (runs && options->validation_runs == 0)
        return error_at(err, runs->place, "this search has no best config to report, so it takes no validation_runs");
    int rc = node_count(runs, 0, MAX_VALIDATION_RUNS, &options->validation_runs, err);
    study->plan.blocks->validation_configs = validation_configs(options);
    return rc;
}

int spec_read_search(const struct node *root, struct study *study, struct error *err)
{
    const struct node *search = node_child(root, "search"), *blocks = node_child(root, "block");
    const struct node *scheme = node_child(node_child(root, "seeds"), "scheme");
    struct search_options *options = &study->search;
    if (blocks)
        return error_at(err, blocks->place, "[search] takes the place of [[block]], so a spec cannot have both");
    int rc = read_method(search, study, err);
    if (rc || (rc = read_space(search, study, err)))
        return rc;
    options->replicates = study->plan.replicates;
    options->batch_size = options->method->batch_size;
    options->lookahead = options->method->lookahead;
    if (options->method->samples_posterior && scheme && !study->plan.independent_seeds)
        text_printf(
            &study->warnings,
            "%s uses independent seeds whatever the scheme, or its posterior would rest on one draw of the noise\n",
            options->method->name);
    study->plan.independent_seeds |= options->method->samples_posterior;
    rc = node_count(node_child(search, "batch_size"), 1, MAX_EVALUATIONS, &options->batch_size, err);
    if (rc)
        return rc;
    if ((rc = node_count(node_child(search, "lookahead"), 0, MAX_LOOKAHEAD, &options->lookahead, err)))
        return rc;
    if ((rc = read_objective(search, study, err)) || (rc = spec_read_criteria(search, study, err)))
        return rc;
    if ((rc = check_likelihood(search, study, err)) || (rc = read_settings(search, study, err)) ||
        (rc = read_validation(search, study, err)))
        return rc;
    if (options->method->warn)
        options->method->warn(options, &study->warnings);
    struct proposals *proposals = &study->plan.proposals;
    *proposals = (struct proposals){.length = search_most_in_flight(options),
                                    .entry_bytes = proposals_entry_bytes(options->space->factor_count)};
    proposals->entries = arena_zeroed(&study->arena, proposals->length, proposals->entry_bytes);
    return 0;
}

static void write_axis(const struct output_options *axis, const char *key, struct text *out)
{
    text_printf(out, "%s = { column = ", key);
    text_quote(out, axis->reducer->name);
    text_printf(out, ", cells = %" PRIu64, axis->cells);
    if (!isnan(axis->min))
        text_printf(out, ", min = %s", number_text(axis->min).text);
    if (!isnan(axis->max))
        text_printf(out, ", max = %s", number_text(axis->max).text);
    text_puts(out, " }\n");
}

void spec_write_search(const struct study *study, struct text *out)
{
    const struct search_options *options = &study->search;
    const struct method *method = options->method;
    const struct output_options *objective = &options->outputs[OUTPUT_OBJECTIVE];
    text_printf(out, "\n[search]\nalgorithm = \"%s\"\nmax_evaluations = %" PRIu64 "\nbatch_size = %" PRIu64 "\n",
                method->name, options->space->samples, options->batch_size);
    if (!method->is_blind)
        text_printf(out, "lookahead = %" PRIu64 "\n", options->lookahead);
    if (options->validation_runs != validation_default_runs(options))
        text_printf(out, "validation_runs = %" PRIu64 "\n", options->validation_runs);
    spec_write_seed("design_seed", options->space->seed, out);
    if (objective->reducer) {
        text_puts(out, "objective = { column = ");
        text_quote(out, objective->reducer->name);
        text_printf(out, ", goal = \"%s\", aggregate = \"%s\" }\n", goal_names[options->maximizes],
                    aggregate_names[objective->aggregate]);
    }
    spec_write_criteria(options, out);
    spec_write_factors(&study->plan, "space", options->space, out);
    text_printf(out, "\n[search.%s]\n", method->name);
    for (int at = 0; at < method->setting_count; at++) {
        text_printf(out, "%s = ", method->settings[at].id);
        value_write_literal(&method->settings[at], options->settings[at], out);
        text_puts(out, "\n");
    }
    for (enum output axis = OUTPUT_X; axis <= OUTPUT_Y && method->has_axes; axis++)
        write_axis(&options->outputs[axis], axis_keys[axis], out);
    if (method->has_axes)
        text_printf(out, "aggregate = \"%s\"\n", aggregate_names[options->outputs[OUTPUT_X].aggregate]);
}

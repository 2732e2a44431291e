/* A search's `objectives` and `require`, read and written. */
#include "io/spec/spec.h"

#include "measure/condition.h"
#include "search/criteria.h"
#include "search/method.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TWO_OBJECTIVES "objectives = [{ column = \"Cost:final\" }, { column = \"Saved:final\", goal = \"maximize\" }]"

static int read_aggregate_or(const struct node *table, enum aggregate preset, struct output_options *criterion,
                             struct error *err)
{
    int index = (int)preset, rc = node_choice(node_child(table, "aggregate"), NAMES_OF(aggregate_names), &index, err);
    criterion->aggregate = (enum aggregate)index;
    return rc;
}

static int read_one_objective(const struct node *node, struct study *study, struct error *err)
{
    static const char *const keys[] = {"column", "goal", "aggregate"};
    struct search_options *options = &study->search;
    struct output_options *objective = &options->outputs[OUTPUT_CRITERIA + options->objective_count];
    int goal = 0, rc = node_expect_keys(node, NAMES_OF(keys), err);
    if (rc || (rc = spec_read_column(node, study, &objective->reducer, err)))
        return rc;
    if ((rc = node_choice(node_child(node, "goal"), NAMES_OF(goal_names), &goal, err)))
        return rc;
    for (int at = 0; at < options->objective_count; at++)
        if (search_criterion(options, at)->reducer == objective->reducer)
            return error_at(err, node->place, "%s is in the objectives twice", objective->reducer->name);
    objective->maximizes = goal;
    options->objective_count++;
    return read_aggregate_or(node, AGGREGATE_MEDIAN, objective, err);
}

static int read_objectives(const struct node *search, struct study *study, struct error *err)
{
    const struct method *method = study->search.method;
    const struct node *list = node_child(search, "objectives"), *single = node_child(search, "objective");
    if (!list && method->trades_off)
        return error_at(err, (single ? single : search)->place, "%s needs two or more objectives, such as %s",
                        method->name, TWO_OBJECTIVES);
    if (!list)
        return 0;
    if (!method->trades_off && !method->is_blind)
        return error_at(err, list->place, "%s cannot trade off objectives; give it one objective, or use nsga2",
                        method->name);
    if (single)
        return error_at(err, single->place, "a search has an objective or a list of objectives, but not both");
    if (list->kind != NODE_ARRAY || list->count < 2 || list->count > MAX_OBJECTIVES)
        return error_at(err, list->place, "objectives must be a list of 2 to %d, such as %s", MAX_OBJECTIVES,
                        TWO_OBJECTIVES);
    if (study->search.space->samples > MAX_FRONT_EVALUATIONS)
        return error_at(err, node_child(search, "max_evaluations")->place,
                        "a search with several objectives takes at most %d evaluations", MAX_FRONT_EVALUATIONS);
    int rc = 0;
    for (const struct node *node = list->first; node && rc == 0; node = node->next)
        rc = read_one_objective(node, study, err);
    return rc;
}

static int read_condition(const struct node *node, struct study *study, struct output_options *requirement,
                          struct error *err)
{
    char *text = text_trim(arena_printf(&study->arena, "%s", node->text)), *sign = text + condition_find(text);
    struct condition *condition = &requirement->condition;
    if (sign == text || !condition_parse(condition, sign) || !isfinite(condition->threshold) ||
        condition->comparison == EQUAL_TO || condition->comparison == OTHER_THAN)
        return error_at(err, node->place,
                        "cannot read the requirement '%.80s'; write a column, one of < <= > >=, and a number, such as "
                        "\"Infected:max <= 500\"",
                        node->text);
    requirement->maximizes = condition->comparison == AT_LEAST || condition->comparison == MORE_THAN;
    *sign = 0;
    char *rest;
    if (isfinite(strtod(text, &rest)) && rest > text && strspn(rest + strspn(rest, " "), "<>"))
        return error_at(err, node->place, "'%.80s' has two bounds; write each as a requirement of its own", node->text);
    struct node *table = node_add(&study->arena, NULL, NODE_TABLE, node->key, NULL, node->place);
    node_add(&study->arena, table, NODE_VALUE, "column", text_trim(text), node->place);
    return spec_read_column(table, study, &requirement->reducer, err);
}

/* Either a table, or the condition alone. */
static int read_requirement(const struct node *node, struct study *study, struct error *err)
{
    static const char *const keys[] = {"condition", "aggregate"};
    struct search_options *options = &study->search;
    struct output_options *requirement =
        &options->outputs[OUTPUT_CRITERIA + options->objective_count + options->requirement_count++];
    enum aggregate preset = options->outputs[options->objective_count ? OUTPUT_CRITERIA : OUTPUT_OBJECTIVE].aggregate;
    const struct node *condition = node, *table = node->kind == NODE_VALUE ? NULL : node;
    int rc = node_expect_keys(table, NAMES_OF(keys), err);
    if (rc || (table && (rc = node_require(table, "condition", &condition, err))))
        return rc;
    if ((rc = read_condition(condition, study, requirement, err)))
        return rc;
    return read_aggregate_or(table, preset, requirement, err);
}

int spec_read_criteria(const struct node *search, struct study *study, struct error *err)
{
    const struct method *method = study->search.method;
    const struct node *list = node_child(search, "require");
    int rc = read_objectives(search, study, err);
    if (rc || !list)
        return rc;
    if (method->has_axes || method->samples_posterior)
        return error_at(err, list->place, "%s does not optimise, so it takes no requirements", method->name);
    if (list->kind != NODE_ARRAY)
        return read_requirement(list, study, err);
    if (list->count > MAX_REQUIREMENTS)
        return error_at(err, list->place, "a search may have at most %d requirements", MAX_REQUIREMENTS);
    for (const struct node *node = list->first; node && rc == 0; node = node->next)
        rc = read_requirement(node, study, err);
    return rc;
}

void spec_write_criteria(const struct search_options *options, struct text *out)
{
    struct text condition = {0};
    for (int at = 0; at < options->objective_count; at++) {
        const struct output_options *objective = search_criterion(options, at);
        text_puts(out, at ? "  { column = " : "objectives = [\n  { column = ");
        text_quote(out, objective->reducer->name);
        text_printf(out, ", goal = \"%s\", aggregate = \"%s\" },\n%s", goal_names[objective->maximizes],
                    aggregate_names[objective->aggregate], at + 1 < options->objective_count ? "" : "]\n");
    }
    for (int at = 0; at < options->requirement_count; at++) {
        text_clear(&condition);
        requirement_write(search_requirement(options, at), &condition);
        text_puts(out, at ? "  { condition = " : "require = [\n  { condition = ");
        text_quote(out, condition.chars);
        text_printf(out, ", aggregate = \"%s\" },\n%s", aggregate_names[search_requirement(options, at)->aggregate],
                    at + 1 < options->requirement_count ? "" : "]\n");
    }
    text_free(&condition);
}

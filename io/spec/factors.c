/* The factors of a block or of a search's space, read and written. */
#include "io/spec/spec.h"

#include "base/number.h"
#include "plan/value.h"

#include <string.h>

/* Its tick, or a value that it sets. An option gives the second as NAME.PARAM. */
static int find_action(const struct plan *plan, const struct node *action, const struct node *set, int *column,
                       struct error *err)
{
    if (plan->scheduled_count == 0)
        return error_at(err, action->place, "to vary the tick of '%.80s', first list it with [[action]] or --act",
                        action->text);
    const char *names[MAX_SCHEDULED];
    int count = plan->scheduled_count + (set ? 0 : plan->setting_count), index;
    for (int at = 0; at < count; at++)
        names[at] = plan->columns[plan->param_count + at].param.id + strlen(ACTION_PREFIX);
    int rc = names_require(NAMES(names, count), action->text, "action", action->place, &index, err);
    *column = plan->param_count + index;
    if (rc || !set || (rc = node_expect(set, NODE_VALUE, err)))
        return rc;
    const struct scheduled_action *scheduled = &plan->schedule[index];
    for (int at = 0; at < scheduled->setting_count; at++) {
        *column = scheduled->first_setting + at;
        if (strcmp(plan->columns[scheduled->params[at]].param.id, set->text) == 0)
            return 0;
    }
    return error_at(err, set->place, "the action %s does not set %.80s; to vary that, first give it a value in its set",
                    action->text, set->text);
}

/* An input has a column once a factor names it. io/spec/input_factors.c gives that its labels. */
static int find_input(struct study *study, const struct node *input, int *column, struct error *err)
{
    struct plan *plan = &study->plan;
    int index, rc = spec_find_input(study, input->text, input->place, &index, err);
    const struct drove_param param = {.id = arena_printf(&study->arena, INPUT_PREFIX "%s", input->text),
                                      .type = DROVE_PARAM_CHOICE,
                                      .help = "The file that the input has",
                                      .labels = ""};
    if (rc || (*column = names_find(NAMES(plan->columns, plan_column_count(plan)), param.id)) >= 0)
        return rc;
    *column = plan_column_count(plan);
    return plan_add_column(plan, param, &plan->input_count, input->place, err);
}

static int read_target(const struct node *node, struct study *study, struct factor *factor, struct error *err)
{
    const struct plan *plan = &study->plan;
    const struct node *param = node_child(node, "param"), *action = node_child(node, "action");
    const struct node *input = node_child(node, "input"), *set = node_child(node, "set");
    if ((param != NULL) + (action != NULL) + (input != NULL) != 1)
        return error_at(err, node->place, "a factor needs either param or action, or else input");
    if (set && !action)
        return error_at(err, set->place, "set needs the action that gives the value, in place of param or input");
    int rc = node_expect(param ? param : action ? action : input, NODE_VALUE, err);
    if (rc)
        return rc;
    if (param && names_find(NAMES(plan->columns, plan->param_count), param->text) < 0 &&
        input_find(&study->model->schema, param->text) >= 0)
        return error_at(
            err, param->place,
            "%s is an input; vary it as { input = \"%s\", files = [...] }, or with --vary input.%s=FILE,...",
            param->text, param->text, param->text);
    rc = action  ? find_action(plan, action, set, &factor->column, err)
         : input ? find_input(study, input, &factor->column, err)
                 : spec_find_param(plan, param->text, param->place, &factor->column, err);
    if (rc)
        return rc;
    factor->param = &plan->columns[factor->column].param;
    factor->place = node->place;
    return 0;
}

/* Each is a level of its own, until the files of every block are known. */
static int read_files(const struct node *node, struct arena *arena, struct factor *factor, struct error *err)
{
    const struct node *files = node_child(node, "files");
    if (!files || !node_child(node, "input") || node->count != 2 + (factor->group != NULL))
        return error_at(err, node->place,
                        "write a factor of files as { input = \"NAME\", files = [\"a.csv\", \"b.csv\"] }");
    int rc = node_expect(files, NODE_ARRAY, err);
    if (rc || files->count == 0)
        return rc ? rc : error_at(err, files->place, "%s has no files", factor->param->id);
    double *values = arena_zeroed(arena, (size_t)files->count, sizeof *values);
    for (int at = 0; at < files->count; at++)
        values[at] = at;
    factor_from_list(factor, values, (uint64_t)files->count);
    factor->files = files;
    return 0;
}

static int read_values(const struct node *list, struct arena *arena, struct factor *factor, struct error *err)
{
    int rc = node_expect(list, NODE_ARRAY, err);
    if (rc)
        return rc;
    if (list->count == 0)
        return error_at(err, list->place, "%s has no values", factor->param->id);
    double *values = arena_zeroed(arena, (size_t)list->count, sizeof *values), *next = values;
    for (const struct node *item = list->first; item; item = item->next)
        if ((rc = node_expect(item, NODE_VALUE, err)) ||
            (rc = value_parse(factor->param, item->text, item->place, next++, err)))
            return rc;
    factor_from_list(factor, values, (uint64_t)list->count);
    return 0;
}

static int read_all_levels(const struct node *levels, struct arena *arena, struct factor *factor, struct error *err)
{
    const struct drove_param *param = factor->param;
    int count = param->type == DROVE_PARAM_CHOICE && param->max > 0 ? (int)param->max : value_label_count(param);
    if (strcmp(levels->text, "all") != 0)
        return error_at(err, levels->place, "levels can only be \"all\"; use values for a list");
    if (count == 0)
        return error_at(err, levels->place, "\"all\" is for a bool or a choice; give %s values or a range",
                        factor->param->id);
    double *values = arena_zeroed(arena, (size_t)count, sizeof *values);
    for (int at = 0; at < count; at++)
        values[at] = at;
    factor_from_list(factor, values, (uint64_t)count);
    return 0;
}

static int read_end(const struct node *range, const char *key, const struct factor *factor, double *value,
                    struct error *err)
{
    const struct node *end;
    int rc = node_require(range, key, &end, err);
    return rc ? rc : value_parse(factor->param, end->text, end->place, value, err);
}

static int read_range(const struct node *node, const struct block *block, struct study *study, struct factor *factor,
                      struct error *err)
{
    static const char *const keys[] = {"min", "max", "step", "scale"}, *const scales[] = {"linear", "log"};
    const struct node *range = node_child(node, "range"), *step_node = node_child(range, "step");
    const char *id = factor->param->id;
    if (value_labels(factor->param))
        return error_at(err, range->place, "%s is not a number, so give it values or levels = \"all\"", id);
    double min = 0, max = 0, step = 1;
    int logarithmic = 0, rc = node_expect_keys(range, NAMES_OF(keys), err);
    if (rc)
        return rc;
    if ((rc = node_choice(node_child(node, "scale"), NAMES_OF(scales), &logarithmic, err)))
        return rc;
    if ((rc = node_choice(node_child(range, "scale"), NAMES_OF(scales), &logarithmic, err)))
        return rc;
    if ((rc = read_end(range, "min", factor, &min, err)))
        return rc;
    if ((rc = read_end(range, "max", factor, &max, err)))
        return rc;
    if (!step_node && block->design->sampled)
        return factor_from_span(factor, min, max, logarithmic, err);
    if (!step_node && (factor->param->type != DROVE_PARAM_INTEGER || logarithmic))
        return error_at(err, range->place, "the range of %s needs a step%s, unless the design takes samples", id,
                        logarithmic ? " (the ratio between levels)" : "");
    if (step_node && !number_parse(step_node->text, &step))
        return error_at(err, step_node->place, "the step of %s must be a finite number, not '%.80s'", id,
                        step_node->text);
    if ((rc = factor_from_steps(factor, min, max, step, logarithmic, err)) == 0 && !factor->reaches_max)
        text_printf(&study->warnings, "the steps of %s end at %s, short of its max, %s\n", id,
                    number_text(factor_level(factor, factor->levels - 1)).text, number_text(max).text);
    return rc;
}

static int read_normal(const struct node *normal, const struct design *design, struct factor *factor, struct error *err)
{
    static const char *const keys[] = {"mean", "sd"};
    const struct node *mean = NULL, *sd = NULL;
    const char *id = factor->param->id;
    if (factor->form != FACTOR_SPAN)
        return error_at(err, normal->place,
                        "for %s to be normal it needs a range with no step, in a search or a sampled design", id);
    if (design->analysis != ANALYSIS_NONE && design->analysis != ANALYSIS_SALTELLI)
        return error_at(err, normal->place, "%s steps evenly through the range of %s, so it cannot be normal",
                        design->name, id);
    if (factor->logarithmic)
        return error_at(err, normal->place, "%s cannot be both normal and on a log scale; leave one out", id);
    int rc = node_expect_keys(normal, NAMES_OF(keys), err);
    if (rc)
        return rc;
    if ((rc = node_require(normal, "mean", &mean, err)))
        return rc;
    if ((rc = node_require(normal, "sd", &sd, err)))
        return rc;
    if ((rc = node_real(mean, -1e100, 1e100, &factor->mean, err)))
        return rc;
    return node_real(sd, 1e-100, 1e100, &factor->sd, err);
}

static int read_factor(const struct node *node, struct block *block, struct study *study, struct error *err)
{
    static const char *const keys[] = {"param",  "action", "values", "range", "levels", "scale",
                                       "normal", "set",    "input",  "files", "group"};
    struct factor *factor = &block->factors[block->factor_count];
    int rc = node_expect_keys(node, NAMES_OF(keys), err);
    if (rc || (rc = read_target(node, study, factor, err)))
        return rc;
    for (int at = 0; at < block->factor_count; at++)
        if (block->factors[at].column == factor->column)
            return error_at(err, node->place, "%s is varied twice in one block", factor->param->id);
    block->factor_count++;
    const struct node *group = node_child(node, "group");
    if (group && (block->design->analysis != ANALYSIS_SALTELLI || group->kind != NODE_VALUE || !*group->text))
        return error_at(err, group->place, "group needs a name, and the design saltelli");
    factor->group = group ? group->text : NULL;
    if (node_child(node, "input") || node_child(node, "files"))
        return read_files(node, &study->arena, factor, err);
    const struct node *values = node_child(node, "values"), *levels = node_child(node, "levels");
    bool has_range = node_child(node, "range") != NULL;
    if ((values != NULL) + (levels != NULL) + has_range != 1)
        return error_at(err, node->place, "%s needs exactly one of values, range and levels", factor->param->id);
    const struct node *normal = node_child(node, "normal");
    if (has_range) {
        rc = read_range(node, block, study, factor, err);
        return rc || !normal ? rc : read_normal(normal, block->design, factor, err);
    }
    if (normal)
        return error_at(err, normal->place, "normal applies only to a range, and %s has none", factor->param->id);
    if (node_child(node, "scale"))
        return error_at(err, node->place, "scale applies only to a range, and %s has none", factor->param->id);
    return values ? read_values(values, &study->arena, factor, err)
                  : read_all_levels(levels, &study->arena, factor, err);
}

int spec_read_factors(const struct node *factors, struct block *block, struct study *study, struct error *err)
{
    int rc = node_expect(factors, NODE_ARRAY, err);
    block->factors = arena_zeroed(&study->arena, factors ? (size_t)factors->count : 0, sizeof *block->factors);
    for (const struct node *factor = factors ? factors->first : NULL; factor && rc == 0; factor = factor->next)
        rc = read_factor(factor, block, study, err);
    return rc;
}

static void write_target(const struct plan *plan, const struct factor *factor, struct text *out)
{
    bool is_param = factor->column < plan->param_count || plan_is_variable(plan, factor->column);
    const char *key = factor->files ? "input" : is_param ? "param" : "action";
    const char *id = factor->param->id, *set = NULL;
    for (int at = 0; at < plan->scheduled_count; at++) {
        const struct scheduled_action *scheduled = &plan->schedule[at];
        int setting = factor->column - scheduled->first_setting;
        if (setting >= 0 && setting < scheduled->setting_count) {
            id = plan->columns[plan->param_count + at].param.id;
            set = plan->columns[scheduled->params[setting]].param.id;
        }
    }
    text_printf(out, "  { %s = ", key);
    text_quote(out, is_param ? id : strchr(id, '.') + 1);
    if (set) {
        text_puts(out, ", set = ");
        text_quote(out, set);
    }
}

static void write_factor(const struct plan *plan, const struct factor *factor, struct text *out)
{
    write_target(plan, factor, out);
    if (factor->group) {
        text_puts(out, ", group = ");
        text_quote(out, factor->group);
    }
    if (factor->form == FACTOR_LIST) {
        for (uint64_t level = 0; level < factor->levels; level++) {
            text_puts(out, level ? ", " : factor->files ? ", files = [" : ", values = [");
            value_write_literal(factor->param, factor->values[level], out);
        }
        text_puts(out, "] },\n");
        return;
    }
    text_printf(out, ", range = { min = %s, max = %s", number_text(factor->min).text, number_text(factor->max).text);
    if (factor->form != FACTOR_SPAN)
        text_printf(out, ", step = %s", number_text(factor->step).text);
    text_printf(out, "%s }", factor->logarithmic ? ", scale = \"log\"" : "");
    if (factor->sd > 0)
        text_printf(out, ", normal = { mean = %s, sd = %s }", number_text(factor->mean).text,
                    number_text(factor->sd).text);
    text_puts(out, " },\n");
}

void spec_write_factors(const struct plan *plan, const char *key, const struct block *block, struct text *out)
{
    text_printf(out, "%s = [\n", key);
    for (int at = 0; at < block->factor_count; at++)
        write_factor(plan, &block->factors[at], out);
    text_puts(out, "]\n");
}

/* The [[action]] tables, read and written. */
#include "io/spec/spec.h"

#include "plan/value.h"

#include <string.h>

/* Which of the model's actions it is, or SETS_PARAMS, and the node that names it. */
static int read_purpose(const struct node *action, const struct drove_schema *schema, int *index,
                        const struct node **name, struct error *err)
{
    const struct node *id = node_child(action, "id"), *set = node_child(action, "set");
    if (id && set)
        return error_at(err, set->place, "an action has either an id or set; for both, list two actions");
    *index = SETS_PARAMS;
    if (set)
        return node_require(action, "name", name, err);
    int rc = node_require(action, "id", &id, err);
    if (rc ||
        (rc = names_require(NAMES(schema->actions, schema->action_count), id->text, "action", id->place, index, err)))
        return rc;
    *name = node_child(action, "name") ? node_child(action, "name") : id;
    return node_expect(*name, NODE_VALUE, err);
}

static int read_action(const struct node *action, struct study *study, struct error *err)
{
    static const char *const keys[] = {"id", "name", "tick", "set"};
    struct plan *plan = &study->plan;
    const struct node *tick = NULL, *name = NULL;
    int index = 0, rc = node_expect_keys(action, NAMES_OF(keys), err);
    if (rc || (rc = read_purpose(action, &study->model->schema, &index, &name, err)))
        return rc;
    if ((rc = node_require(action, "tick", &tick, err)))
        return rc;
    /* The name becomes a dataset's, and netCDF's may not end in a blank. */
    size_t length = strlen(name->text);
    if (length == 0 || length > 100 || strpbrk(name->text, "/\t\n\r") || name->text[length - 1] == ' ')
        return error_at(
            err, name->place,
            "an action's name needs 1 to 100 characters, with no /, tab or line break, and no blank at its end");
    const char *column_name = arena_printf(&study->arena, ACTION_PREFIX "%s", name->text);
    if ((rc = plan_schedule_action(plan, index, column_name, name->place, err)))
        return rc;
    struct column *column = &plan->columns[plan_column_count(plan) - 1];
    return value_parse(&column->param, tick->text, tick->place, &column->fixed, err);
}

static int read_setting(const struct node *node, const char *action, struct study *study, int *param, struct error *err)
{
    struct plan *plan = &study->plan;
    int rc = names_require(NAMES(plan->columns, plan->param_count), node->key, "parameter", node->place, param, err);
    if (rc && input_find(&study->model->schema, node->key) >= 0)
        return error_at(
            err, node->place,
            "an action cannot change the input %s; declare both files, and set a parameter that chooses one",
            node->key);
    if (rc)
        return rc;
    if (*param < study->model->schema.kind_param_count)
        return error_at(err, node->place,
                        "an action cannot set %s, which shapes a run's state or its steps from the start; it can set "
                        "only the parameters in the model's own PARAMS",
                        node->key);
    if (node->kind == NODE_ARRAY)
        return error_at(err, node->place,
                        "an action gives %s one value; to try several, add the factor { action = \"%s\", set = \"%s\", "
                        "values = [...] }",
                        node->key, action + strlen(ACTION_PREFIX), node->key);
    struct drove_param own = plan->columns[*param].param;
    double value;
    if ((rc = node_expect(node, NODE_VALUE, err)) || (rc = value_parse(&own, node->text, node->place, &value, err)))
        return rc;
    own.help = arena_printf(&study->arena, "The value that the action gives %s", own.id);
    own.id = arena_printf(&study->arena, "%s.%s", action, own.id);
    if ((rc = plan_add_column(plan, own, &plan->setting_count, node->place, err)) == 0)
        plan->columns[plan_column_count(plan) - 1].fixed = value;
    return rc;
}

static int read_settings(const struct node *set, int index, struct study *study, struct error *err)
{
    struct plan *plan = &study->plan;
    struct scheduled_action *scheduled = &plan->schedule[index];
    int rc = node_expect(set, NODE_TABLE, err);
    if (rc)
        return rc;
    if (study->model->kind == DROVE_KIND_COMMAND)
        return error_at(err, set->place,
                        "Drove cannot set a parameter of a program that is running; give the program parameters for "
                        "the tick and the new value");
    if (set->count == 0)
        return error_at(err, set->place, "set needs a parameter and its value, as in set = { rate = 0.1 }");
    int *params = arena_zeroed(&study->arena, (size_t)set->count, sizeof *params);
    scheduled->params = params;
    scheduled->first_setting = plan_column_count(plan);
    for (const struct node *node = set->first; node && rc == 0; node = node->next)
        rc = read_setting(node, plan->columns[plan->param_count + index].param.id, study,
                          &params[scheduled->setting_count++], err);
    return rc;
}

/* Every tick's column comes before those of the values. */
int spec_read_actions(const struct node *actions, struct study *study, struct error *err)
{
    int rc = node_expect(actions, NODE_ARRAY, err), index = 0;
    for (const struct node *action = actions ? actions->first : NULL; action && rc == 0; action = action->next)
        rc = read_action(action, study, err);
    for (const struct node *action = actions ? actions->first : NULL; action && rc == 0; action = action->next, index++)
        rc = node_child(action, "set") ? read_settings(node_child(action, "set"), index, study, err) : 0;
    return rc;
}

static void write_settings(const struct plan *plan, const struct scheduled_action *scheduled, struct text *out)
{
    for (int at = 0; at < scheduled->setting_count; at++) {
        const struct column *column = &plan->columns[scheduled->first_setting + at];
        text_puts(out, at ? ", " : "set = { ");
        text_toml_key(out, plan->columns[scheduled->params[at]].param.id);
        text_puts(out, " = ");
        value_write_literal(&column->param, column->fixed, out);
    }
    text_puts(out, " }\n");
}

void spec_write_actions(const struct study *study, struct text *out)
{
    const struct plan *plan = &study->plan;
    for (int at = 0; at < plan->scheduled_count; at++) {
        const struct column *tick = &plan->columns[plan->param_count + at];
        const struct scheduled_action *scheduled = &plan->schedule[at];
        text_puts(out, "\n[[action]]\n");
        if (scheduled->action != SETS_PARAMS)
            text_printf(out, "id = \"%s\"\n", study->model->schema.actions[scheduled->action].name);
        text_puts(out, "name = ");
        text_quote(out, tick->param.id + strlen(ACTION_PREFIX));
        text_printf(out, "\ntick = %.0f\n", tick->fixed);
        if (scheduled->action == SETS_PARAMS)
            write_settings(plan, scheduled, out);
    }
}

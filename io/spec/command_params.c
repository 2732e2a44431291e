/* The parameters that a spec declares for an existing program. */
#include "io/spec/command_keys.h"

#include "base/number.h"
#include "plan/value.h"

#include <float.h>
#include <limits.h>

static int read_choices(const struct node *table, struct arena *arena, struct drove_param *param, struct error *err)
{
    const char **choices;
    int count, rc = command_read_list(table, "choices", MAX_CHOICES, arena, &choices, &count, err);
    for (int at = 0; rc == 0 && at < count; at++) {
        if (!*choices[at] || strchr(choices[at], '|') || names_find(NAMES(choices, at), choices[at]) >= 0)
            return error_at(err, table->place, "the choices of %s must differ, and not be empty or hold a |",
                            param->id);
        param->labels = at ? arena_printf(arena, "%s|%s", param->labels, choices[at]) : choices[at];
    }
    return rc;
}

static int read_bound(const struct node *node, double *bound, struct error *err)
{
    if (node && (node->kind != NODE_VALUE || !number_parse(node->text, bound)))
        return error_at(err, node->place, "%s must be a finite number", node->key);
    return 0;
}

static int read_param(const struct node *table, struct arena *arena, struct drove_param *param, struct error *err)
{
    static const char *const types[] = {"real", "int", "bool", "choice"};
    static const char *const keys[] = {"choices", "type", "default", "help", "min", "max"};
    const struct node *type_node = NULL, *preset = NULL, *help = node_child(table, "help");
    if (table->kind == NODE_TABLE && table->first && table->first->kind == NODE_TABLE)
        return node_refuse_dotted(table, err);
    int type = DROVE_PARAM_REAL, rc = node_expect_keys(table, NAMES_OF(keys), err);
    if (rc)
        return rc;
    if ((rc = node_require(table, "type", &type_node, err)))
        return rc;
    if ((rc = node_choice(type_node, NAMES_OF(types), &type, err)))
        return rc;
    if ((rc = node_expect_keys(table,
                               NAMES(keys + (type != DROVE_PARAM_CHOICE),
                                     3 + (type == DROVE_PARAM_CHOICE) + 2 * (type < DROVE_PARAM_BOOL)),
                               err)))
        return rc;
    if ((rc = node_require(table, "default", &preset, err)))
        return rc;
    if ((rc = node_expect(help, NODE_VALUE, err)))
        return rc;
    const char *id = table->key;
    if (!command_can_name_param(id) || strcmp(id, ".") == 0 || strncmp(id, ACTION_PREFIX, strlen(ACTION_PREFIX)) == 0)
        return error_at(err, table->place,
                        "'%.100s' cannot be a parameter: it needs 1 to %d bytes, with none of " NOT_IN_PARAMS
                        " and no blank at either end, and no placeholder's name or " ACTION_PREFIX " before it",
                        id, MAX_NAME);
    double most = type == DROVE_PARAM_REAL ? DBL_MAX : INT_MAX;
    *param = (struct drove_param){id, (enum drove_param_type)type, 0, -most, most, help ? help->text : "", NULL};
    rc = type == DROVE_PARAM_CHOICE ? read_choices(table, arena, param, err) : 0;
    if (rc)
        return rc;
    if ((rc = read_bound(node_child(table, "min"), &param->min, err)))
        return rc;
    if ((rc = read_bound(node_child(table, "max"), &param->max, err)))
        return rc;
    if (value_labels(param)) {
        param->min = 0;
        param->max = type == DROVE_PARAM_BOOL;
    }
    return value_parse(param, preset->text, preset->place, &param->preset, err);
}

int command_read_params(const struct node *table, struct arena *arena, struct drove_schema *schema, struct error *err)
{
    const struct node *declared = node_child(table, "params");
    struct drove_param *params = arena_zeroed(arena, DROVE_MAX_PARAMS, sizeof *params);
    schema->params = params;
    int rc = node_expect(declared, NODE_TABLE, err);
    if (rc == 0 && declared && declared->count > DROVE_MAX_PARAMS)
        return error_at(err, declared->place, "a %s has at most %d parameters", table->key, DROVE_MAX_PARAMS);
    for (const struct node *node = declared ? declared->first : NULL; node && rc == 0; node = node->next)
        rc = read_param(node, arena, &params[schema->param_count++], err);
    return rc;
}

static void write_param(const struct drove_param *param, struct text *out)
{
    text_toml_key(out, param->id);
    text_printf(out, " = { type = \"%s\", default = ", value_type_name(param));
    value_write_literal(param, param->preset, out);
    if (!value_labels(param))
        text_printf(out, ", min = %s, max = %s", number_text(param->min).text, number_text(param->max).text);
    for (int at = 0; param->type == DROVE_PARAM_CHOICE && at < value_label_count(param); at++) {
        text_puts(out, at ? ", " : ", choices = [");
        value_write_literal(param, at, out);
    }
    text_puts(out, param->type == DROVE_PARAM_CHOICE ? "] }\n" : " }\n");
}

void command_write_params(const struct command *command, struct text *out)
{
    const struct drove_schema *schema = &command->study->model->schema;
    text_printf(out, "\n[%s.params]\n", command->table);
    for (int at = 0; at < schema->param_count; at++)
        write_param(&schema->params[at], out);
}

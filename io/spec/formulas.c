/* `constraints` and the [derive] table, read and written. */
#include "io/spec/spec.h"

#include "plan/formulas.h"
#include "plan/value.h"

#include <float.h>
#include <string.h>

enum { MAX_CONSTRAINTS = 256 };

/* Whether some factor below the node varies this name. */
static bool is_varied_in(const struct node *node, const char *name)
{
    const struct node *param = node && node->kind == NODE_TABLE ? node_child(node, "param") : NULL;
    bool is_varied = param && strcmp(param->text, name) == 0;
    for (const struct node *child = node ? node->first : NULL; child && !is_varied; child = child->next)
        is_varied =
            is_varied_in(child, name) || strcmp(child->key, "file") == 0 || strcmp(child->key, "table_text") == 0;
    return is_varied;
}

struct reading {
    const struct node *root;
    struct study *study;
    struct formula *derived;
    const char *texts[MAX_COLUMNS];
    int count;
};

static int add_variable(struct reading *reading, const char *name, struct place place, int *column, struct error *err)
{
    struct plan *plan = &reading->study->plan;
    const struct drove_param param = {.id = arena_printf(&reading->study->arena, "%s", name),
                                      .type = DROVE_PARAM_REAL,
                                      .min = -DBL_MAX,
                                      .max = DBL_MAX,
                                      .help = "A name of the spec's own, from which parameters are derived"};
    if (!*name || strlen(name) > 100 || strpbrk(name, "/:|. ") || spec_name_is_taken(name, reading->root) ||
        strncmp(name, "drove_", strlen("drove_")) == 0)
        return error_at(err, place, "'%.100s' is no parameter, and results files cannot take it as a new name", name);
    *column = plan_column_count(plan);
    return plan_add_column(plan, param, &plan->variable_count, place, err);
}

/* A name that the model lacks is the spec's own if the spec gives it a value, and is otherwise a slip. */
static int find_column(void *context, const char *name, struct place place, int *column, struct error *err)
{
    struct reading *reading = context;
    const struct plan *plan = &reading->study->plan;
    const struct node *root = reading->root;
    struct names known = NAMES(plan->columns, plan_column_count(plan));
    if (names_find(known, name) < 0 &&
        (node_child(node_child(root, "set"), name) || is_varied_in(node_child(root, "block"), name) ||
         is_varied_in(node_child(root, "search"), name)))
        return add_variable(reading, name, place, column, err);
    return names_require(known, name, "name", place, column, err);
}

static int find_label(void *context, int column, const char *label, struct place place, double *value,
                      struct error *err)
{
    return value_parse(&((struct reading *)context)->study->plan.columns[column].param, label, place, value, err);
}

static int parse(struct reading *reading, const char *text, struct formula *formula, struct error *err)
{
    return expression_parse(text, formula->place, (struct expression_names){find_column, find_label, reading},
                            &reading->study->arena, &formula->expression, &formula->spelled, err);
}

/* Without quotes, TOML makes nested tables of action.NAME. */
static int list_targets(struct reading *reading, const struct node *table, const char *lead, struct error *err)
{
    struct study *study = reading->study;
    int rc = 0;
    for (const struct node *node = table ? table->first : NULL; node && rc == 0; node = node->next) {
        const char *name = arena_printf(&study->arena, "%s%s", lead, node->key);
        int column = names_find(NAMES(study->plan.columns, plan_column_count(&study->plan)), name);
        if (node->kind == NODE_TABLE) {
            rc = list_targets(reading, node, arena_printf(&study->arena, "%s.", name), err);
            continue;
        }
        if ((rc = node_expect(node, NODE_VALUE, err)) ||
            (column < 0 && (rc = add_variable(reading, name, node->place, &column, err))))
            return rc;
        if (study->plan.columns[column].is_derived || node_child(node_child(reading->root, "set"), name))
            return error_at(err, node->place, "%s is derived, so it cannot be given a value elsewhere too", name);
        if (study->plan.columns[column].param.type == DROVE_PARAM_CHOICE)
            return error_at(err, node->place, "%s is a choice, which cannot be derived", name);
        study->plan.columns[column].is_derived = true;
        reading->texts[reading->count] = node->text;
        reading->derived[reading->count++] = (struct formula){.place = node->place, .column = column};
    }
    return rc;
}

/* Each comes after those that it uses, and otherwise in the order of the names. */
static int order_derived(struct reading *reading, struct error *err)
{
    const struct column *columns = reading->study->plan.columns;
    struct formula *derived = reading->derived;
    for (int done = 0; done < reading->count; done++) {
        int next = -1;
        for (int at = done; at < reading->count; at++) {
            bool is_ready = true;
            for (int other = done; other < reading->count; other++)
                is_ready &= !expression_uses(derived[at].expression, derived[other].column);
            if (is_ready &&
                (next < 0 || strcmp(columns[derived[at].column].param.id, columns[derived[next].column].param.id) < 0))
                next = at;
        }
        if (next < 0)
            return error_at(err, derived[done].place, "%s is derived from itself, or from values that are",
                            columns[derived[done].column].param.id);
        struct formula chosen = derived[next];
        derived[next] = derived[done];
        derived[done] = chosen;
    }
    return 0;
}

static int read_constraints(struct reading *reading, struct error *err)
{
    const struct node *list = node_child(reading->root, "constraints");
    struct plan *plan = &reading->study->plan;
    int rc = node_expect(list, NODE_ARRAY, err);
    if (rc || !list)
        return rc;
    if (list->count > MAX_CONSTRAINTS)
        return error_at(err, list->place, "a spec may have up to %d constraints", MAX_CONSTRAINTS);
    struct formula *formula = arena_zeroed(&reading->study->arena, (size_t)list->count + 1, sizeof *formula);
    plan->constraints = formula;
    for (const struct node *item = list->first; item; item = item->next, formula++, plan->constraint_count++) {
        *formula = (struct formula){.place = item->place, .column = -1};
        if ((rc = node_expect(item, NODE_VALUE, err)) || (rc = parse(reading, item->text, formula, err)))
            return rc;
        const struct expression *whole = formula->expression;
        if (whole->operation < OPERATION_LESS && whole->operation != OPERATION_NOT &&
            !(whole->operation == OPERATION_COLUMN && plan->columns[whole->column].param.type == DROVE_PARAM_BOOL))
            return error_at(err, item->place, "a constraint needs a comparison, as in \"%.200s > 0\"", item->text);
    }
    return 0;
}

/* A derived name that nothing uses is most likely a parameter's, misspelt. */
static int check_all_are_used(const struct plan *plan, struct error *err)
{
    int unused;
    for (const struct formula *own = plan->derived; own < plan->derived + plan->derived_count; own++) {
        bool is_used = !plan_is_variable(plan, own->column);
        for (int at = 0; at < plan->derived_count + plan->constraint_count; at++)
            is_used |= expression_uses(
                (at < plan->derived_count ? plan->derived[at] : plan->constraints[at - plan->derived_count]).expression,
                own->column);
        if (!is_used)
            return names_require(NAMES(plan->columns, plan->param_count), plan->columns[own->column].param.id,
                                 "parameter", own->place, &unused, err);
    }
    return 0;
}

int spec_read_formulas(const struct node *root, struct study *study, struct error *err)
{
    const struct node *table = node_child(root, "derive");
    struct plan *plan = &study->plan;
    struct reading reading = {.root = root, .study = study};
    int rc = node_expect(table, NODE_TABLE, err);
    plan->arena = &study->arena;
    plan->warnings = &study->warnings;
    plan->derived = reading.derived = arena_zeroed(&study->arena, table ? MAX_COLUMNS : 1, sizeof *reading.derived);
    plan->constraints = plan->derived;
    if (rc || (rc = list_targets(&reading, table, "", err)))
        return rc;
    for (int at = 0; at < reading.count && rc == 0; at++)
        rc = parse(&reading, reading.texts[at], &reading.derived[at], err);
    if (rc || (rc = order_derived(&reading, err)) || (rc = read_constraints(&reading, err)))
        return rc;
    plan->derived_count = reading.count;
    return check_all_are_used(plan, err);
}

static bool reaches_model(const struct plan *plan, int column)
{
    bool reaches[MAX_COLUMNS] = {0};
    reaches[column] = true;
    for (const struct formula *own = plan->derived; own < plan->derived + plan->derived_count; own++) {
        for (int at = 0; at < plan_column_count(plan) && !reaches[own->column]; at++)
            reaches[own->column] = reaches[at] && expression_uses(own->expression, at);
        if (reaches[own->column] && !plan_is_variable(plan, own->column))
            return true;
    }
    return false;
}

int spec_check_formulas(const struct node *root, const struct plan *plan, struct error *err)
{
    for (const struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++) {
        for (int at = 0; at < plan_column_count(plan); at++) {
            const char *name = plan->columns[at].param.id;
            const struct factor *factor = plan_find_factor(block, at);
            if (factor && plan->columns[at].is_derived)
                return error_at(err, factor->place, "%s is derived, so it cannot be a factor too", name);
            if (factor && plan_is_variable(plan, at) && !reaches_model(plan, at))
                return error_at(
                    err, factor->place,
                    "varying %s would change nothing: it is no parameter of the model, and none is derived from it",
                    name);
            if (plan_is_variable(plan, at) && !plan->columns[at].is_derived && plan_block_uses_fixed(block, at) &&
                !node_child(node_child(root, "set"), name))
                return error_at(
                    err, block->place,
                    "%s is no parameter of the model, so this block must vary it, or [set] must give it a value", name);
        }
    }
    return 0;
}

void spec_write_formulas(const struct plan *plan, struct text *out)
{
    for (int at = 0; at < plan->constraint_count; at++) {
        text_puts(out, at ? ", " : "constraints = [");
        text_quote(out, plan->constraints[at].spelled);
    }
    text_puts(out, plan->constraint_count ? "]\n" : "");
    text_puts(out, plan->derived_count ? "\n[derive]\n" : "");
    for (const struct formula *at = plan->derived; at < plan->derived + plan->derived_count; at++) {
        text_toml_key(out, plan->columns[at->column].param.id);
        text_puts(out, " = ");
        text_quote(out, at->spelled);
        text_puts(out, "\n");
    }
}

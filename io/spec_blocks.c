/* The [[block]] tables and their factors. */
#include "io/spec.h"

#include "base/number.h"
#include "io/design_table.h"
#include "plan/probing.h"
#include "plan/value.h"

#include <inttypes.h>
#include <string.h>

static int read_target(const struct node *node, struct study *study, struct factor *factor, struct error *err)
{
    const struct plan *plan = &study->plan;
    const struct node *param = node_child(node, "param"), *action = node_child(node, "action");
    const struct node *target = param ? param : action;
    if (!target || (param && action))
        return error_at(err, node->place, "a factor needs either param or action");
    int rc = node_expect(target, NODE_VALUE, err);
    if (rc)
        return rc;
    if (action && plan->firing_count == 0)
        return error_at(err, action->place, "to vary the tick of '%.80s', first list it with [[action]] or --act",
                        action->text);
    const char *action_names[MAX_FIRINGS];
    for (int at = 0; at < plan->firing_count; at++)
        action_names[at] = plan->columns[plan->param_count + at].param.id + strlen(ACTION_PREFIX);
    struct names names = param ? NAMES(plan->columns, plan->param_count) : NAMES(action_names, plan->firing_count);
    if ((rc = names_require(names, target->text, param ? "parameter" : "action", target->place, &factor->column, err)))
        return rc;
    factor->column += param ? 0 : plan->param_count;
    factor->param = &plan->columns[factor->column].param;
    factor->place = node->place;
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
    int count = value_label_count(factor->param);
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
    rc = rc ? rc : node_choice(node_child(node, "scale"), NAMES_OF(scales), &logarithmic, err);
    rc = rc ? rc : node_choice(node_child(range, "scale"), NAMES_OF(scales), &logarithmic, err);
    rc = rc ? rc : read_end(range, "min", factor, &min, err);
    rc = rc ? rc : read_end(range, "max", factor, &max, err);
    if (rc)
        return rc;
    if (!step_node && block->design->sampled)
        return factor_from_span(factor, min, max, logarithmic, err);
    if (!step_node && (factor->param->type != PARAM_INTEGER || logarithmic))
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

static int read_factor(const struct node *node, struct block *block, struct study *study, struct error *err)
{
    static const char *const keys[] = {"param", "action", "values", "range", "levels", "scale"};
    struct factor *factor = &block->factors[block->factor_count];
    int rc = node_expect_keys(node, NAMES_OF(keys), err);
    if (rc || (rc = read_target(node, study, factor, err)))
        return rc;
    for (int at = 0; at < block->factor_count; at++)
        if (block->factors[at].column == factor->column)
            return error_at(err, node->place, "%s is varied twice in one block", factor->param->id);
    block->factor_count++;
    const struct node *values = node_child(node, "values"), *levels = node_child(node, "levels");
    bool has_range = node_child(node, "range") != NULL;
    if ((values != NULL) + (levels != NULL) + has_range != 1)
        return error_at(err, node->place, "%s needs exactly one of values, range and levels", factor->param->id);
    if (has_range)
        return read_range(node, block, study, factor, err);
    if (node_child(node, "scale"))
        return error_at(err, node->place, "scale applies only to a range, and %s has none", factor->param->id);
    return values ? read_values(values, &study->arena, factor, err)
                  : read_all_levels(levels, &study->arena, factor, err);
}

static int read_table(const struct spec_source *source, const struct node *node, struct block *block,
                      struct study *study, struct error *err)
{
    const struct node *file = node_child(node, "file"), *inline_text = node_child(node, "table_text");
    const struct node *given = file ? file : inline_text;
    if (!given || (file && inline_text))
        return error_at(err, node->place, "a table design needs either file or table_text");
    if (file && source->kept_inputs)
        return error_at(err, file->place, "a resolved spec lists its configs, and cannot name a file of them");
    struct place start = {NULL, 1};
    char *text = arena_printf(&study->arena, "%s", given->text);
    int rc = node_expect(given, NODE_VALUE, err);
    if (rc == 0 && file) {
        rc = spec_read_file(source, file, &study->arena, &start.source, &text, err);
    } else if (rc == 0) {
        /* Counted back from the end, since TOML drops a line break after the opening quotes. */
        start = (struct place){given->place.source, given->last_line};
        for (const char *at = text; *at && start.line > given->place.line; at++)
            start.line -= *at == '\n';
    }
    return rc ? rc : design_table_read(block, &study->plan, text, start, &study->arena, err);
}

/* A key that the design would ignore is a mistake in the spec. */
static int check_keys_fit(const struct node *node, const struct design *design, struct error *err)
{
    const struct {
        const char *key;
        bool fits;
    } uses[] = {{"design", true},
                {"factors", !design->from_table},
                {"samples", design->sampled},
                {"design_seed", design_is_seeded(design)},
                {"levels", design->analysis == ANALYSIS_MORRIS},
                {"file", design->from_table},
                {"table_text", design->from_table}};
    int rc = node_expect_keys(node, NAMES_OF(uses), err);
    for (int at = 0; at < COUNT_OF(uses) && rc == 0; at++) {
        const struct node *child = node_child(node, uses[at].key);
        if (child && !uses[at].fits)
            rc = error_at(err, child->place, "%s does not apply to the design %s", uses[at].key, design->name);
    }
    return rc;
}

static int read_sampling(const struct node *node, struct block *block, struct study *study, struct error *err)
{
    const struct design *design = block->design;
    const struct node *samples = NULL, *levels = node_child(node, "levels");
    block->grid_levels = DEFAULT_GRID_LEVELS;
    int rc = node_require(node, "samples", &samples, err);
    rc = rc ? rc : node_count(samples, design->analysis == ANALYSIS_NONE ? 1 : 2, MAX_RUNS, &block->samples, err);
    rc = rc ? rc : node_count(node_child(node, "design_seed"), 0, UINT64_MAX, &block->seed, err);
    rc = rc ? rc : node_count(levels, 2, MAX_GRID_LEVELS, &block->grid_levels, err);
    if (rc)
        return rc;
    if (levels && block->grid_levels % 2)
        return error_at(err, levels->place, "levels must be even, so that the trajectories visit every level alike");
    uint64_t below = (uint64_t)1 << (63 - __builtin_clzll(block->samples));
    if (design->is_dyadic && below != block->samples)
        text_printf(&study->warnings,
                    "the design %s spreads its points evenly only if samples is a power of two; try %" PRIu64
                    " or %" PRIu64 " in place of %" PRIu64 "\n",
                    design->name, below, 2 * below, block->samples);
    return 0;
}

static void warn_of_unvisited_values(const struct block *block, struct study *study)
{
    for (const struct factor *factor = block->factors; factor < block->factors + block->factor_count; factor++)
        if (factor->form == FACTOR_LIST && factor->levels > block->grid_levels)
            text_printf(&study->warnings,
                        "morris visits only %" PRIu64 " of the %" PRIu64 " values of %s; raise the block's levels\n",
                        block->grid_levels, factor->levels, factor->param->id);
}

static int read_block(const struct spec_source *source, const struct node *node, struct study *study, struct error *err)
{
    struct plan *plan = &study->plan;
    struct block *block = &plan->blocks[plan->block_count];
    const struct node *factors = node_child(node, "factors");
    int index = 0, rc = node_choice(node_child(node, "design"), design_names(), &index, err);
    const struct design *design = design_at(index);
    design = design->with_samples && node_child(node, "samples") ? design->with_samples : design;
    if (rc || (rc = check_keys_fit(node, design, err)))
        return rc;
    if (design->analysis != ANALYSIS_NONE && plan_analysed_block(plan))
        return error_at(err, node->place,
                        "a spec can have only one block of oat, morris or saltelli; give this one a spec of its own");
    *block = (struct block){.design = design, .place = node->place};
    block->seed = plan_design_seed(plan, plan->block_count++);
    if (block->design->from_table)
        return read_table(source, node, block, study, err);
    rc = design->sampled ? read_sampling(node, block, study, err) : 0;
    if (rc || (rc = node_expect(factors, NODE_ARRAY, err)))
        return rc;
    block->factors = arena_zeroed(&study->arena, factors ? (size_t)factors->count : 0, sizeof *block->factors);
    for (const struct node *factor = factors ? factors->first : NULL; factor && rc == 0; factor = factor->next)
        rc = read_factor(factor, block, study, err);
    if (rc == 0 && design->analysis == ANALYSIS_MORRIS)
        warn_of_unvisited_values(block, study);
    return rc;
}

int spec_read_blocks(const struct spec_source *source, struct study *study, struct error *err)
{
    struct plan *plan = &study->plan;
    const struct node *blocks = node_child(source->root, "block");
    int rc = node_expect(blocks, NODE_ARRAY, err);
    plan->blocks = arena_zeroed(&study->arena, blocks ? (size_t)blocks->count + 1 : 1, sizeof *plan->blocks);
    for (const struct node *block = blocks ? blocks->first : NULL; block && rc == 0; block = block->next)
        rc = read_block(source, block, study, err);
    if (plan->block_count == 0)
        plan->blocks[plan->block_count++] =
            (struct block){.design = design_at(0),
                           .place = source->root->place,
                           .factors = arena_zeroed(&study->arena, 0, sizeof(struct factor))};
    return rc;
}

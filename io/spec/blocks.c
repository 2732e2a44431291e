/* The [[block]] tables. */
#include "io/spec/spec.h"

#include "base/number.h"
#include "io/inputs/file_keys.h"
#include "io/spec/design_table.h"
#include "plan/probing.h"

#include <inttypes.h>
#include <string.h>

static int read_table(const struct spec_source *source, const struct node *node, struct block *block,
                      struct study *study, struct error *err)
{
    struct place start = NOWHERE;
    char *text = NULL;
    struct file_keys keys = {0};
    int rc = spec_read_table_text(source, node, "a table design", &study->arena, &text, &start, err);
    if (rc || (rc = file_keys_read(node, &study->arena, &keys, err)))
        return rc;
    return design_table_read(block, &study->plan, text, start, &keys, &study->arena, err);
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
                {"second_order", design->analysis == ANALYSIS_SALTELLI},
                {"over_time", design->analysis != ANALYSIS_NONE},
                {"file", design->from_table},
                {"table_text", design->from_table},
                {"ignore", design->from_table},
                {"comments", design->from_table}};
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
    if (rc)
        return rc;
    if ((rc = node_count(samples, design->analysis == ANALYSIS_NONE ? 1 : 2, MAX_RUNS, &block->samples, err)))
        return rc;
    if ((rc = node_count(node_child(node, "design_seed"), 0, UINT64_MAX, &block->seed, err)))
        return rc;
    if ((rc = node_count(levels, 2, MAX_GRID_LEVELS, &block->grid_levels, err)))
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

/* A value that is never visited could be the one that matters. */
static void fit_grid_to_lists(struct block *block)
{
    for (const struct factor *factor = block->factors; factor < block->factors + block->factor_count; factor++)
        if (factor->form == FACTOR_LIST)
            block->grid_levels =
                larger(block->grid_levels, smaller(factor->levels + factor->levels % 2, MAX_GRID_LEVELS));
}

static void warn_of_unvisited_values(const struct block *block, struct study *study)
{
    for (const struct factor *factor = block->factors; factor < block->factors + block->factor_count; factor++)
        if (factor->form == FACTOR_LIST && factor->levels > block->grid_levels)
            text_printf(&study->warnings,
                        "morris visits only %" PRIu64 " of the %" PRIu64 " values of %s; raise the block's levels\n",
                        block->grid_levels, factor->levels, factor->param->id);
}

/* In the order in which they first appear. */
static int number_groups(struct block *block, struct error *err)
{
    for (struct factor *factor = block->factors; factor < block->factors + block->factor_count; factor++) {
        const struct factor *first = block->factors;
        while (strcmp(factor_group_name(first), factor_group_name(factor)) != 0)
            first++;
        if (!first->group != !factor->group)
            return error_at(err, factor->place, "%s names both a group and a factor that is not in it",
                            factor_group_name(factor));
        factor->group_index = first == factor ? block->group_count++ : first->group_index;
    }
    return 0;
}

static int read_indices(const struct node *node, struct block *block, const struct study *study, struct error *err)
{
    static const char *const truths[] = {"false", "true"};
    int second_order = 0, over_time = 0, rc;
    if ((rc = node_choice(node_child(node, "second_order"), NAMES_OF(truths), &second_order, err)) ||
        (rc = node_choice(node_child(node, "over_time"), NAMES_OF(truths), &over_time, err)) ||
        (rc = number_groups(block, err)))
        return rc;
    block->second_order = second_order;
    block->over_time = over_time;
    if (second_order && (block->group_count < 2 || block->group_count > MAX_SECOND_ORDER_FACTORS))
        return error_at(err, node->place, "second_order needs 2 to %d factors or groups", MAX_SECOND_ORDER_FACTORS);
    if (over_time && !study->measure.series_every)
        return error_at(err, node->place, "over_time needs the time series, so series_every cannot be 0");
    return 0;
}

static int read_block(const struct spec_source *source, const struct node *node, struct study *study, struct error *err)
{
    struct plan *plan = &study->plan;
    struct block *block = &plan->blocks[plan->block_count];
    const struct node *factors = node_child(node, "factors");
    int index = 0, rc = node_choice(node_child(node, "design"), design_names(), &index, err);
    if (rc)
        return rc;
    const struct design *design = design_at(index);
    design = design->with_samples && node_child(node, "samples") ? design->with_samples : design;
    if ((rc = check_keys_fit(node, design, err)))
        return rc;
    if (design->analysis != ANALYSIS_NONE && plan_analysed_block(plan))
        return error_at(
            err, node->place,
            "a spec can have only one block of oat, morris, radial or saltelli; give this one a spec of its own");
    *block = (struct block){.design = design, .place = node->place};
    block->seed = plan_design_seed(plan, plan->block_count++);
    if (block->design->from_table)
        return read_table(source, node, block, study, err);
    rc = design->sampled ? read_sampling(node, block, study, err) : 0;
    if (rc)
        return rc;
    if ((rc = spec_read_factors(factors, block, study, err)))
        return rc;
    if (design->analysis != ANALYSIS_NONE && (rc = read_indices(node, block, study, err)))
        return rc;
    if (design->analysis != ANALYSIS_MORRIS)
        return 0;
    if (!node_child(node, "levels"))
        fit_grid_to_lists(block);
    warn_of_unvisited_values(block, study);
    return 0;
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

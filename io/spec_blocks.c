/* The [[block]] tables. */
#include "io/spec.h"

#include "io/design_table.h"

static int read_table(const struct spec_source *source, const struct node *node, struct block *block,
                      struct study *study, struct error *err)
{
    struct place start = NOWHERE;
    char *text = NULL;
    int rc = spec_read_table_text(source, node, "a table design", &study->arena, &text, &start, err);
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
                {"design_seed", design->sampled},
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

static int read_block(const struct spec_source *source, const struct node *node, struct study *study, struct error *err)
{
    struct plan *plan = &study->plan;
    struct block *block = &plan->blocks[plan->block_count];
    const struct node *factors = node_child(node, "factors"), *samples = NULL;
    int design = 0, rc = node_choice(node_child(node, "design"), design_names(), &design, err);
    if (rc || (rc = check_keys_fit(node, design_at(design), err)))
        return rc;
    *block = (struct block){.design = design_at(design), .place = node->place};
    block->seed = plan_design_seed(plan, plan->block_count++);
    if (block->design->from_table)
        return read_table(source, node, block, study, err);
    if (block->design->sampled) {
        rc = node_require(node, "samples", &samples, err);
        rc = rc ? rc : node_count(samples, 1, MAX_RUNS, &block->samples, err);
        rc = rc ? rc : node_count(node_child(node, "design_seed"), 0, UINT64_MAX, &block->seed, err);
    }
    return rc ? rc : spec_read_factors(factors, block, study, err);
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

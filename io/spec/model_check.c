/* A kind checks a plan against one file of each input. Where inputs are factors, it is given each part of the plan in
 * turn. */
#include "io/spec/spec.h"

#include "model/examples.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_COMBINATIONS = 10000 };

/* The part of a block that has one file of each input, as a plan of its own. */
struct part {
    struct plan plan;
    struct block block;
    struct arena arena;
};

/* A factor keeps its count of levels, so that the block's design still gives as many configs. */
static void pin_files(struct part *part, uint64_t combination)
{
    struct block *block = &part->block;
    struct factor *factors = arena_zeroed(&part->arena, (size_t)block->factor_count, sizeof *factors);
    block->factors = memcpy(factors, block->factors, (size_t)block->factor_count * sizeof *factors);
    block->first_config = 0;
    for (struct factor *factor = factors; factor < factors + block->factor_count; factor++) {
        if (!factor->files)
            continue;
        struct column *column = &part->plan.columns[factor->column];
        uint64_t count = factor->levels + plan_block_uses_fixed(block, factor->column), level = combination % count;
        double *levels = arena_zeroed(&part->arena, factor->levels, sizeof *levels);
        column->fixed = level < factor->levels ? factor->values[level] : column->fixed;
        for (uint64_t at = 0; at < factor->levels; at++)
            levels[at] = column->fixed;
        factor_from_list(factor, levels, factor->levels);
        combination /= count;
    }
    part->plan.blocks = block;
    part->plan.block_count = 1;
    part->plan.configs = block->configs;
    plan_bound_columns(&part->plan);
}

static uint64_t count_parts(const struct block *block)
{
    uint64_t count = 1;
    for (const struct factor *factor = block->factors; factor < block->factors + block->factor_count; factor++)
        if (factor->files && count <= MAX_COMBINATIONS)
            count = block->design->is_zip ? factor->levels
                                          : count * (factor->levels + plan_block_uses_fixed(block, factor->column));
    return count;
}

static void add_new_lines(const char *lines, struct text *all)
{
    for (size_t length; *lines; lines += length) {
        length = strcspn(lines, "\n") + 1;
        if (!memmem(text_string(all), all->length, lines, length))
            text_add(all, lines, length);
    }
}

static int check_part(struct study *study, const struct block *block, uint64_t index, struct error *err)
{
    struct part *part = alloc_zeroed(1, sizeof *part);
    struct input inputs[MAX_INPUTS];
    struct text warnings = {0};
    double values[MAX_COLUMNS];
    part->plan = study->plan;
    part->block = *block;
    if (block->design->is_zip && count_parts(block) == block->configs) {
        plan_example(&study->plan, block->first_config + index, values);
        examples_make_single(&part->plan, &part->block, values);
    } else {
        pin_files(part, index);
        plan_example(&part->plan, 0, values);
    }
    memcpy(inputs, study->inputs, sizeof inputs);
    inputs_choose(study->inputs, values, inputs);
    int rc = kind_of(study->model)->check(study->model, &part->plan, inputs, &warnings, err);
    add_new_lines(text_string(&warnings), &study->warnings);
    text_free(&warnings);
    arena_free(&part->arena);
    free(part);
    return rc;
}

int spec_check_model(struct study *study, struct error *err)
{
    const struct plan *plan = &study->plan;
    const struct kind *kind = kind_of(study->model);
    if (!kind->check || plan->input_count == 0)
        return kind->check ? kind->check(study->model, plan, study->inputs, &study->warnings, err) : 0;
    int rc = 0;
    for (const struct block *block = plan->blocks; block < plan->blocks + plan->block_count && rc == 0; block++) {
        uint64_t parts = count_parts(block);
        if (parts > MAX_COMBINATIONS)
            return error_at(err, block->place, "a block may have at most %d combinations of input files",
                            MAX_COMBINATIONS);
        for (uint64_t index = 0; index < parts && rc == 0; index++)
            rc = check_part(study, block, index, err);
    }
    return rc;
}

#include "plan/formulas.h"

#include "base/number.h"
#include "plan/value.h"

#include <math.h>
#include <stdlib.h>

/* A block with formulas is gone through when the study is loaded. A search's space is sampled, with its corners. */
enum { MAX_TRIED = 10000000, SEARCH_TRIES = 100000, FEWEST_FOR_SEARCH = 10, CORNER_FACTORS = 12 };

void formulas_derive(const struct plan *plan, double *values)
{
    for (const struct formula *at = plan->derived; at < plan->derived + plan->derived_count; at++) {
        double value = expression_value(at->expression, values);
        values[at->column] =
            (plan->columns[at->column].param.type == DROVE_PARAM_REAL ? value : expression_snap(value)) + 0.0;
    }
}

static const struct formula *first_broken(const struct plan *plan, const double *values)
{
    for (const struct formula *at = plan->constraints; at < plan->constraints + plan->constraint_count; at++)
        if (!(fabs(expression_value(at->expression, values)) > 0))
            return at;
    return NULL;
}

static const struct formula *first_impossible(const struct plan *plan, const double *values)
{
    for (const struct formula *at = plan->derived; at < plan->derived + plan->derived_count; at++) {
        const struct drove_param *param = &plan->columns[at->column].param;
        double value = values[at->column];
        if (!(value >= param->min && value <= param->max) || (param->type != DROVE_PARAM_REAL && value != trunc(value)))
            return at;
    }
    return NULL;
}

bool formulas_allow_proposal(const struct plan *plan, const double *factors)
{
    double values[MAX_COLUMNS];
    if (plan->derived_count + plan->constraint_count == 0)
        return true;
    plan_proposal(plan, factors, values);
    for (int at = 0; at < plan->derived_count; at++) {
        double value = values[plan->derived[at].column];
        if (!(value >= plan->blocks->derived_bounds[at][0] && value <= plan->blocks->derived_bounds[at][1]))
            return false;
    }
    return !first_broken(plan, values) && !first_impossible(plan, values);
}

static const char *describe_factors(const struct plan *plan, const struct block *block, const double *values)
{
    struct text words = {0};
    for (const struct factor *at = block->factors; at < block->factors + smaller((uint64_t)block->factor_count, 8);
         at++) {
        text_printf(&words, "%s%s = ", words.length ? ", " : " at ", at->param->id);
        value_write(at->param, values[at->column], &words);
    }
    const char *kept = arena_printf(plan->arena, "%s", text_string(&words));
    text_free(&words);
    return kept;
}

static int refuse_value(const struct plan *plan, const struct block *block, const struct formula *formula,
                        const double *values, struct error *err)
{
    const struct drove_param *param = &plan->columns[formula->column].param;
    double value = values[formula->column];
    const char *where = describe_factors(plan, block, values);
    if (value >= param->min && value <= param->max)
        return error_at(err, formula->place, "%s must be a whole number, but comes to %s%.400s; put round() about it",
                        param->id, number_text(value).text, where);
    return error_at(err, formula->place, "%s comes to %s%.400s, which it cannot be; rule that out with constraints",
                    param->id, number_text(value).text, where);
}

static void widen_bounds(const struct plan *plan, const struct block *block, const double *values)
{
    for (int at = 0; at < plan->derived_count; at++) {
        block->derived_bounds[at][0] = fmin(block->derived_bounds[at][0], values[plan->derived[at].column]);
        block->derived_bounds[at][1] = fmax(block->derived_bounds[at][1], values[plan->derived[at].column]);
    }
}

static int refuse_broken(const struct plan *plan, const struct block *block, const struct formula *broken,
                         const double *values, struct error *err)
{
    const char *where = describe_factors(plan, block, values);
    if (block->design->is_zip)
        return error_at(err, broken->place, "the config%.400s breaks the constraint %.200s; take it out of its block",
                        where, broken->spelled);
    return error_at(
        err, broken->place,
        "the config%.400s breaks the constraint %.200s, and leaving such configs out would bias the indices "
        "of %s. Vary independent factors, such as a share or a gap, and [derive] the parameters from those",
        where, broken->spelled, block->design->name);
}

/* Keep those of the design's first `tried` configs that meet the constraints, until there are `wanted`. */
static int keep_configs(const struct plan *plan, struct block *block, uint64_t tried, uint64_t wanted, uint32_t *kept,
                        struct error *err)
{
    double values[MAX_COLUMNS];
    bool needs_all = block->design->is_zip || block->design->analysis != ANALYSIS_NONE;
    block->configs = 0;
    for (int at = 0; at < plan->derived_count; at++)
        memcpy(block->derived_bounds[at], (double[]){INFINITY, -INFINITY}, sizeof *block->derived_bounds);
    for (uint32_t index = 0; index < tried && block->configs < wanted; index++) {
        plan_place(plan, block, index, values);
        const struct formula *broken = first_broken(plan, values), *impossible = first_impossible(plan, values);
        if (broken && needs_all)
            return refuse_broken(plan, block, broken, values, err);
        if (broken)
            continue;
        if (impossible)
            return refuse_value(plan, block, impossible, values, err);
        widen_bounds(plan, block, values);
        kept[block->configs++] = index;
    }
    return 0;
}

/* A sample goes on until it has its size. A Latin hypercube cannot, so it is made larger until it has enough. */
static int fit_configs(const struct plan *plan, struct block *block, struct error *err)
{
    uint64_t wanted = block->configs;
    bool is_sample = block->design->sampled && block->design->analysis == ANALYSIS_NONE;
    if (wanted > MAX_TRIED)
        return error_at(err, block->place, "with constraints or [derive], a block may have up to 10^7 configs");
    uint32_t *kept = arena_zeroed(plan->arena, wanted, sizeof *kept);
    int rc =
        keep_configs(plan, block, is_sample && !block->design->is_stratified ? MAX_TRIED : wanted, wanted, kept, err);
    for (uint64_t size = wanted;
         rc == 0 && block->design->is_stratified && block->configs < wanted && size < MAX_TRIED;) {
        block->strata = size =
            smaller(smaller(size * wanted / larger(block->configs, 1) + 1 + size / 64, 16 * size), MAX_TRIED);
        rc = keep_configs(plan, block, size, wanted, kept, err);
    }
    block->kept = kept;
    if (rc == 0 && (block->configs == 0 || (is_sample && block->configs < wanted)))
        return error_at(
            err, block->place, "%s of this block's %s meet the constraints%s",
            block->configs ? number_as_count(block->configs).text : "none", is_sample ? "first 10^7 points" : "configs",
            is_sample ? "; narrow its ranges, or for an equality, [derive] one parameter from the others" : "");
    return rc;
}

/* A real parameter of the model's own may take any value. The others size a run, and stay within what was seen here. */
static int fit_search(const struct plan *plan, struct block *block, struct error *err)
{
    double values[MAX_COLUMNS], factors[MAX_COLUMNS];
    uint64_t corners = 1U << smaller((uint64_t)block->factor_count, CORNER_FACTORS), count = 0, impossible_count = 0;
    const struct formula *impossible = NULL;
    uint32_t *kept = arena_zeroed(plan->arena, SEARCH_TRIES, sizeof *kept);
    for (int at = 0; at < plan->derived_count; at++)
        memcpy(block->derived_bounds[at], (double[]){INFINITY, -INFINITY}, sizeof *block->derived_bounds);
    for (uint32_t index = 0; index < SEARCH_TRIES + corners; index++) {
        for (int at = 0; at < block->factor_count; at++)
            factors[at] =
                factor_at(&block->factors[at], index < SEARCH_TRIES ? design_uniform(block, index, at)
                                               : ((index - SEARCH_TRIES) >> at % CORNER_FACTORS & 1U) ? 1 - 0x1p-53
                                                                                                      : 0);
        plan_proposal(plan, factors, values);
        const struct formula *fault = first_impossible(plan, values);
        if (first_broken(plan, values) || (fault && index >= SEARCH_TRIES))
            continue;
        if (fault && plan->columns[fault->column].param.type != DROVE_PARAM_REAL &&
            values[fault->column] != trunc(values[fault->column]))
            return refuse_value(plan, block, fault, values, err);
        impossible = fault ? fault : impossible;
        impossible_count += fault != NULL;
        if (!fault)
            widen_bounds(plan, block, values);
        if (!fault && index < SEARCH_TRIES)
            kept[count++] = index;
    }
    if (count < FEWEST_FOR_SEARCH)
        return error_at(
            err, block->place,
            "under one in 10,000 points of the space %s; narrow its ranges, or for an equality, [derive] one "
            "parameter from the others",
            impossible ? "give derived values that the model takes" : "meet the constraints");
    if (impossible)
        text_printf(plan->warnings, "the search leaves out %.2g%% of its space, where %s would be out of its range\n",
                    100.0 * (double)impossible_count / SEARCH_TRIES, plan->columns[impossible->column].param.id);
    for (int at = 0; at < plan->derived_count; at++) {
        const struct drove_param *param = &plan->columns[plan->derived[at].column].param;
        double *bounds = block->derived_bounds[at];
        if (param->type == DROVE_PARAM_REAL && plan->derived[at].column >= plan->kind_param_count &&
            bounds[0] < bounds[1])
            memcpy(bounds, (double[]){param->min, param->max}, sizeof *block->derived_bounds);
    }
    block->kept = kept;
    block->kept_period = count;
    return 0;
}

int formulas_fit_block(const struct plan *plan, struct block *block, struct error *err)
{
    if (plan->derived_count + plan->constraint_count == 0)
        return 0;
    block->derived_bounds = arena_zeroed(plan->arena, (size_t)plan->derived_count + 1, sizeof *block->derived_bounds);
    return (block->design == &search_design ? fit_search : fit_configs)(plan, block, err);
}

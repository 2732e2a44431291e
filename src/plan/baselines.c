#include "plan/baselines.h"

#include "base/hash.h"
#include "plan/formulas.h"

#include <stdlib.h>
#include <string.h>

/* Configs that differ only in the given columns have the same key. At 128 bits, no others do. */
struct member {
    uint64_t key[2];
    uint32_t config;
    int block;
    bool is_baseline;
};

static struct member member_of(const struct baselines *baselines, const struct plan *plan, uint32_t config)
{
    double values[MAX_COLUMNS];
    struct member member = {.config = config, .block = plan_config(plan, config, values), .is_baseline = true};
    for (const struct baseline_value *at = baselines->given; at < baselines->given + baselines->given_count; at++) {
        member.is_baseline &= values[at->column] == at->value;
        values[at->column] = 0;
        /* A size that follows from an input's file differs with that file. */
        for (const struct implication *size = plan->implications; size < plan->implications + plan->implication_count;
             size++)
            if (size->column == at->column && !plan_find_factor(&plan->blocks[member.block], size->param))
                values[size->param] = 0;
    }
    /* A derived value follows from the others, and may well follow a given one. */
    for (const struct formula *at = plan->derived; at < plan->derived + plan->derived_count; at++)
        values[at->column] = 0;
    for (uint64_t half = 0; half < 2; half++)
        member.key[half] = hash_bytes(half, values, (size_t)plan_column_count(plan) * sizeof *values);
    return member;
}

static int by_key(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    int order = memcmp(a->key, b->key, sizeof a->key);
    return order ? order : (a->config > b->config) - (a->config < b->config);
}

/* Members of one key, in order of config and so of block. */
static void assign(const struct member *members, size_t count, double *of_config)
{
    double first = NO_BASELINE;
    for (size_t at = count; at-- > 0;)
        first = members[at].is_baseline ? members[at].config : first;
    for (size_t start = 0, end; start < count; start = end) {
        double own = NO_BASELINE;
        for (end = start; end < count && members[end].block == members[start].block; end++)
            own = members[end].is_baseline && own == NO_BASELINE ? members[end].config : own;
        for (size_t at = start; at < end; at++)
            of_config[members[at].config] = members[at].is_baseline ? members[at].config : own >= 0 ? own : first;
    }
}

void baselines_find(struct baselines *baselines, const struct plan *plan, struct arena *arena)
{
    struct member *members = alloc_resize(NULL, plan->configs, sizeof *members);
    baselines->of_config = arena_zeroed(arena, plan->configs, sizeof *baselines->of_config);
    for (uint32_t config = 0; config < plan->configs; config++)
        members[config] = member_of(baselines, plan, config);
    qsort(members, plan->configs, sizeof *members, by_key);
    for (size_t start = 0, end = 0; start < plan->configs; start = end) {
        while (end < plan->configs && memcmp(members[end].key, members[start].key, sizeof members->key) == 0)
            end++;
        assign(members + start, end - start, baselines->of_config);
    }
    free(members);
}

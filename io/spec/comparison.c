/* The [compare] table, read and written. */
#include "io/spec/spec.h"

#include "base/number.h"
#include "plan/value.h"

#include <stdlib.h>

/* Without quotes, TOML makes nested tables of action.NAME. */
static int read_values(const struct node *table, const char *lead, struct study *study, struct baseline_value *given,
                       struct error *err)
{
    const struct plan *plan = &study->plan;
    int rc = 0;
    for (const struct node *node = table->first; node && rc == 0; node = node->next) {
        const char *name = arena_printf(&study->arena, "%s%s", lead, node->key);
        struct baseline_value *next = &given[study->baselines.given_count];
        if (node->kind == NODE_TABLE) {
            rc = read_values(node, arena_printf(&study->arena, "%s.", name), study, given, err);
            continue;
        }
        if ((rc = names_require(NAMES(plan->columns, plan_column_count(plan)), name, "parameter", node->place,
                                &next->column, err)) ||
            (rc = node_expect(node, NODE_VALUE, err)) ||
            (rc = value_parse(&plan->columns[next->column].param, node->text, node->place, &next->value, err)))
            return rc;
        for (const struct baseline_value *at = given; at < next; at++)
            if (at->column == next->column)
                return error_at(err, node->place, "the baseline gives %s twice", name);
        study->baselines.given_count++;
    }
    return rc;
}

static int check_found(struct study *study, struct place place, struct error *err)
{
    const double *of_config = study->baselines.of_config;
    uint64_t configs = study->plan.configs, lacking = 0, own = 0, first = 0;
    for (uint64_t config = configs; config-- > 0;) {
        own += of_config[config] == (double)config;
        lacking += of_config[config] == NO_BASELINE;
        first = of_config[config] == NO_BASELINE ? config : first;
    }
    if (own == 0)
        return error_at(err, place, "no config has the baseline's values; add them to the levels of their factors");
    if (own == configs)
        return error_at(err, place,
                        "every config has the baseline's values, so there is nothing to compare; vary them");
    if (own + lacking == configs || (lacking && study->precision.is_of_difference))
        return error_at(err, place,
                        "config %s has no baseline, which must have the same values in all else. For a sampled design, "
                        "repeat the block with the same design_seed, and give each a factor with one value",
                        number_as_count(first).text);
    if (lacking)
        text_printf(&study->warnings, "%s of %s configs have no baseline, starting with config %s\n",
                    number_as_count(lacking).text, number_as_count(configs).text, number_as_count(first).text);
    return 0;
}

static int by_column(const void *a, const void *b)
{
    return ((const struct baseline_value *)a)->column - ((const struct baseline_value *)b)->column;
}

int spec_read_comparison(const struct node *root, struct study *study, struct error *err)
{
    static const char *const keys[] = {"baseline"};
    const struct node *table = node_child(root, "compare"), *baseline = node_child(table, "baseline");
    if (!table && study->precision.is_of_difference)
        return error_at(err, node_child(root, "adaptive")->place, "to aim at a difference, the spec needs [compare]");
    if (!table)
        return 0;
    int rc = node_expect_keys(table, NAMES_OF(keys), err);
    if (rc)
        return rc;
    if (!baseline || baseline->kind != NODE_TABLE || baseline->count == 0)
        return error_at(err, table->place, "[compare] needs a baseline, such as baseline = { infection_rate = 0.3 }");
    if (study->search.method)
        return error_at(err, table->place, "a search chooses its own configs, so it cannot have [compare]");
    uint64_t most = study->precision.is_of_difference ? MAX_CONFIGS_TO_AIM_AT_DIFFERENCES : MAX_COMPARED_CONFIGS;
    if (study->plan.configs > most)
        return error_at(err, table->place, "[compare] takes up to %s configs%s", number_as_count(most).text,
                        study->precision.is_of_difference ? " if replicates aim at a difference" : "");
    struct baseline_value *given = arena_zeroed(&study->arena, MAX_COLUMNS + 1, sizeof *given);
    study->baselines.given = given;
    if ((rc = read_values(baseline, "", study, given, err)))
        return rc;
    qsort(given, (size_t)study->baselines.given_count, sizeof *given, by_column);
    baselines_find(&study->baselines, &study->plan, &study->arena);
    return check_found(study, baseline->place, err);
}

void spec_write_comparison(const struct study *study, struct text *out)
{
    const struct baselines *baselines = &study->baselines;
    for (const struct baseline_value *at = baselines->given; at < baselines->given + baselines->given_count; at++) {
        const struct drove_param *param = &study->plan.columns[at->column].param;
        text_puts(out, at == baselines->given ? "\n[compare]\nbaseline = { " : ", ");
        text_toml_key(out, param->id);
        text_puts(out, " = ");
        value_write_literal(param, at->value, out);
    }
    text_puts(out, baselines->given_count ? " }\n" : "");
}

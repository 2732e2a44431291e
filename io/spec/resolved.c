/* A study as a spec again, with every default spelled out and nothing that cannot change a result.
 * Other ranks load this text, the results file keeps it, and io/spec/diff.c compares its values with a kept one's. */
#include "io/spec/spec.h"

#include "base/hash.h"
#include "base/number.h"
#include "io/spec/command.h"
#include "io/spec/command_keys.h"
#include "plan/value.h"

#include <inttypes.h>
#include <string.h>

/* TOML's integers are signed. */
void spec_write_seed(const char *key, uint64_t seed, struct text *out)
{
    const char *quote = seed > INT64_MAX ? "\"" : "";
    text_printf(out, "%s = %s%" PRIu64 "%s\n", key, quote, seed, quote);
}

static uint64_t hash_of(const struct input_table *table)
{
    uint64_t hash = hash_bytes(table->given, table->numbers, sizeof(double) * table->width * table->height);
    size_t field_bytes = sizeof(double) * table->edge_field_count * table->height;
    return table->edge_fields ? hash_bytes(hash + table->edge_fields_given, table->edge_fields, field_bytes) : hash;
}

/* The hash is of what was read, so a file that is saved in another way is the same input. */
static void write_input(const struct input *input, struct text *out)
{
    const struct raster *raster = &input->raster;
    const struct input_table *table = &input->table;
    struct text file = {0};
    text_printf(&file, INPUT_PREFIX "%s", input->name);
    text_toml_key(out, input->name);
    text_puts(out, input->keys ? " = { file = " : " = ");
    text_quote(out, file.chars);
    text_printf(out, "%s%s # ", input->keys ? input->keys : "", input->keys ? " }" : "");
    text_free(&file);
    if (table->numbers)
        text_printf(out, "%u by %u numbers with the hash %016" PRIx64 "\n", table->width, table->height,
                    hash_of(table));
    else
        text_printf(out, "%u by %u cells with the hash %016" PRIx64 "\n", raster->width, raster->height,
                    hash_bytes(raster->width, raster->cells, (size_t)raster->width * raster->height));
}

static void write_settings(const struct study *study, struct text *out)
{
    const struct plan *plan = &study->plan;
    text_puts(out, "\n[set]\n");
    for (const struct column *column = plan->columns; column < plan->columns + plan_column_count(plan); column++) {
        int index = (int)(column - plan->columns);
        if (!column->fixed_is_used || column->is_left_out ||
            (index >= plan->param_count && !plan_is_variable(plan, index)))
            continue;
        text_toml_key(out, column->param.id);
        text_puts(out, " = ");
        value_write_literal(&column->param, column->fixed, out);
        text_puts(out, "\n");
    }
    text_puts(out, "\n[inputs]\n");
    for (const struct input *file = study->files; file; file = file->next)
        write_input(file, out);
}

static void write_measure(const struct study *study, struct text *out)
{
    const struct measure *measure = &study->measure;
    const struct measured_stat *stats = measure->stats;
    text_printf(out, "\n[run]\nsteps = %u\nwarmup = %u\nreplicates = %" PRIu64 "\n",
                measure->last_tick - measure->warmup, measure->warmup, study->plan.replicates);
    if (measure->stop.set) {
        struct text condition = {0};
        text_printf(&condition, "%s %s %s", stats[measure->stop.stat].name, condition_sign(measure->stop.condition),
                    number_text(measure->stop.condition.threshold).text);
        text_puts(out, "stop = { condition = ");
        text_quote(out, condition.chars);
        text_printf(out, ", min_tick = %u }\n", measure->stop.min_tick);
        text_free(&condition);
    }
    text_printf(out, "\n[measure]\nstats_every = %u\nseries_every = %u\ndefault_reducers = false\nreducers = [\n",
                measure->stats_every, measure->series_every);
    for (const struct reducer *at = measure->reducers + measure_first_fold(measure);
         at < measure->reducers + measure->reducer_count; at += measure_reducer_length(measure, at)) {
        text_puts(out, "  { column = ");
        text_quote(out, at->vector_name ? stats[at->rule.stat].declared->name : stats[at->rule.stat].name);
        text_printf(out, ", kinds = [\"%s\"] },\n", at->kind);
    }
    text_printf(out, "]\n%s", study->snapshots.spelled ? study->snapshots.spelled : "");
}

/* A table's columns are written as the zip that they amount to. */
static void write_block(const struct plan *plan, const struct block *block, struct text *out)
{
    text_printf(out, "\n[[block]]\ndesign = \"%s\"\n", block->design->from_table ? "zip" : block->design->name);
    if (block->design->sampled)
        text_printf(out, "samples = %" PRIu64 "\n", block->samples);
    if (design_is_seeded(block->design))
        spec_write_seed("design_seed", block->seed, out);
    if (block->design->analysis == ANALYSIS_MORRIS)
        text_printf(out, "levels = %" PRIu64 "\n", block->grid_levels);
    text_puts(out, block->second_order ? "second_order = true\n" : "");
    text_puts(out, block->over_time ? "over_time = true\n" : "");
    spec_write_factors(plan, "factors", block, out);
}

void spec_write_resolved(const struct study *study, struct text *out)
{
    const struct plan *plan = &study->plan;
    const struct catalogue_entry *entry = study->entry;
    if (study->bundle.length)
        text_printf(out, "model = \"%s.c\" # with the hash %016" PRIx64 "\n", entry->name,
                    hash_bytes(0, entry->source, strlen(entry->source)));
    else
        command_write_string("model", entry->name, out);
    spec_write_formulas(plan, out);
    if (study->model->kind == DROVE_KIND_COMMAND)
        command_write(study, out);
    write_settings(study, out);
    write_measure(study, out);
    spec_write_observed(study, out);
    text_printf(out, "\n[seeds]\nscheme = \"%s\"\n", plan->independent_seeds ? "independent" : "common");
    spec_write_seed("root", plan->root_seed, out);
    spec_write_adaptive(&study->precision, out);
    spec_write_comparison(study, out);
    spec_write_actions(study, out);
    if (study->search.method)
        spec_write_search(study, out);
    for (int at = 0; at < plan->block_count && !study->search.method; at++)
        write_block(plan, &plan->blocks[at], out);
}

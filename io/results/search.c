#include "io/results/search.h"

#include "base/number.h"
#include "io/results/criteria.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RANKED = 100 };

enum fact { FACT_BATCH, FACT_ORIGIN, FACT_FIRST, FACT_OFFSET, FACTS };

static const struct {
    const char *path, *about;
} facts[FACTS] = {
    [FACT_BATCH] = {SEARCH_GROUP "batch", "The batch that it was asked for in"},
    [FACT_ORIGIN] = {SEARCH_ORIGIN, "How it was made"},
    [FACT_FIRST] = {SEARCH_GROUP "original_config", "The config that it evaluates again, or else itself"},
    [FACT_OFFSET] = {SEARCH_REPLICATE_OFFSET, "Added to its replicates' numbers to give their seeds"},
};

#define OBJECTIVE SEARCH_GROUP "objective"
#define BEST_AT_END SEARCH_GROUP "best_at_end"

static const char *path_of(struct arena *arena, const char *name)
{
    return arena_printf(arena, SEARCH_GROUP "%s", name);
}

/* The parameters are not repeated here, where a model's names could clash with a method's. */
static void add_candidates(struct layout *layout)
{
    const struct field *config =
        layout_add_axis(layout, SEARCH_GROUP "config", CONTENT_INDEX, layout->study->plan.configs);
    for (enum fact fact = 0; fact < FACTS; fact++)
        layout_add(layout,
                   (struct field){.path = facts[fact].path,
                                  .about = facts[fact].about,
                                  .labels = fact == FACT_ORIGIN ? layout_labels(layout, origin_names, ORIGINS) : NULL,
                                  .type = fact == FACT_ORIGIN ? CELL_U8 : CELL_I64,
                                  AXES(config)});
    layout_add(layout, (struct field){.path = OBJECTIVE,
                                      .about = "Over its own replicates, with a failed one as the worst value",
                                      .type = CELL_REAL,
                                      AXES(config)});
}

static const struct field *find_axis(struct layout *layout, const char *name)
{
    const char *path = path_of(&layout->arena, name);
    const struct field *axis = layout->first;
    while (axis && strcmp(axis->path, path) != 0)
        axis = axis->next;
    assert(axis);
    return axis;
}

static void add_validation(struct layout *layout, const struct field *place)
{
    layout_add(layout, (struct field){.path = SEARCH_BEST_LOW,
                                      .about = "Where a validated objective's 95% interval begins",
                                      .type = CELL_REAL,
                                      AXES(place)});
    layout_add(layout,
               (struct field){.path = SEARCH_BEST_HIGH, .about = "Where it ends", .type = CELL_REAL, AXES(place)});
    layout_add(layout,
               (struct field){.path = SEARCH_VALIDATED,
                              .about = "1 if the objective at place 0 is from seeds that had no part in choosing it",
                              .type = CELL_U8});
}

static void add_ranking(struct layout *layout)
{
    const struct field *place = layout_add_axis(layout, SEARCH_GROUP "place", CONTENT_INDEX, MAX_RANKED);
    layout_add(layout,
               (struct field){
                   .path = SEARCH_BEST, .about = "Configs, best first, and then -1", .type = CELL_I64, AXES(place)});
    layout_add(layout, (struct field){.path = SEARCH_BEST_OBJECTIVE,
                                      .about = "Over the runs that ranked it, or at place 0 its validation's",
                                      .type = CELL_REAL,
                                      AXES(place)});
    if (layout->study->search.validation_runs)
        add_validation(layout, place);
    layout_add(layout, (struct field){.path = SEARCH_BEST_REPLICATES,
                                      .about = "How many runs its objective is over",
                                      .type = CELL_I64,
                                      AXES(place)});
    layout_add(layout, (struct field){.path = BEST_AT_END,
                                      .about = "Whether the best config is at an end of a range that could be wider",
                                      .labels = layout_labels(layout, range_end_names, RANGE_ENDS),
                                      .type = CELL_U8,
                                      AXES(find_axis(layout, "factor"))});
    layout_add(layout, (struct field){.path = SEARCH_EVALUATIONS,
                                      .about = "Configs that the ranking and the method's tables cover",
                                      .type = CELL_I64});
    layout_add(layout, (struct field){.path = SEARCH_ENDING,
                                      .about = "Why the search is over",
                                      .labels = layout_labels(layout, ending_names, ENDINGS),
                                      .type = CELL_U8});
}

static int tables_of(const struct search_options *options, struct search_table tables[MAX_TABLES])
{
    memset(tables, 0, MAX_TABLES * sizeof *tables);
    return options->method->describe ? options->method->describe(options, tables) : 0;
}

static void add_tables(struct layout *layout)
{
    struct search_table tables[MAX_TABLES];
    for (int at = 0, count = tables_of(&layout->study->search, tables); at < count; at++) {
        const struct search_table *table = &tables[at];
        struct field field = {.path = path_of(&layout->arena, table->name),
                              .about = table->about,
                              .type = table->is_whole || table->length ? CELL_I64 : CELL_REAL,
                              .content = table->length ? CONTENT_INDEX : CONTENT_BLANK,
                              .length = table->length};
        for (int axis = 0; axis < COUNT_OF(table->axes) && table->axes[axis]; axis++)
            field.scales[axis] = find_axis(layout, table->axes[axis]);
        layout_add(layout, field);
    }
}

void search_lay_out(struct layout *layout)
{
    const struct search_options *options = &layout->study->search;
    const struct output_options *outputs = options->outputs;
    if (!options->method)
        return;
    layout_add_string(layout, SEARCH_ALGORITHM, NULL, options->method->name);
    layout_add_string(layout, SEARCH_OBJECTIVE_COLUMN, NULL,
                      outputs[OUTPUT_OBJECTIVE].reducer ? outputs[OUTPUT_OBJECTIVE].reducer->name : "");
    layout_add_string(layout, SEARCH_GOAL, NULL, goal_names[options->maximizes]);
    layout_add_string(layout, SEARCH_AGGREGATE, NULL, aggregate_names[outputs[OUTPUT_OBJECTIVE].aggregate]);
    if (options->method->has_axes) {
        layout_add_string(layout, SEARCH_X_COLUMN, NULL, outputs[OUTPUT_X].reducer->name);
        layout_add_string(layout, SEARCH_Y_COLUMN, NULL, outputs[OUTPUT_Y].reducer->name);
    }
    layout_add_factors(layout, SEARCH_FACTOR, options->space);
    add_candidates(layout);
    add_ranking(layout);
    criteria_lay_out(layout, find_axis(layout, "config"));
    add_tables(layout);
}

/* The block, a factor, or a size that follows from a factor's file. */
static bool is_proposed(const struct field *field, const struct plan *plan)
{
    return field->content == CONTENT_COLUMN && field->axes &&
           (field->column < 0 || column_varies(&plan->columns[field->column]));
}

static double fact_of(const struct candidate *candidate, enum fact fact)
{
    const uint64_t each[FACTS] = {candidate->batch, candidate->origin, candidate->first, candidate->replicate_offset};
    return (double)each[fact];
}

int search_write_candidates(struct results *results, const struct layout *layout, const struct search *search,
                            struct range configs, struct error *err)
{
    double *cells = alloc_zeroed(configs.count, sizeof *cells);
    int rc = 0;
    for (const struct field *field = layout->first; field && rc == 0; field = field->next) {
        if (!is_proposed(field, &layout->study->plan))
            continue;
        for (uint64_t at = 0; at < configs.count; at++) {
            double values[MAX_COLUMNS];
            plan_proposal(&layout->study->plan, search_candidate(search, configs.first + at)->values, values);
            cells[at] = field->column < 0 ? 0 : values[field->column];
        }
        rc = results_write_cells(results, field->path, configs.first, configs.count, CELL_REAL, cells, err);
    }
    for (enum fact fact = 0; fact < FACTS && rc == 0; fact++) {
        for (uint64_t at = 0; at < configs.count; at++)
            cells[at] = fact_of(search_candidate(search, configs.first + at), fact);
        rc = results_write_cells(results, facts[fact].path, configs.first, configs.count, CELL_REAL, cells, err);
    }
    free(cells);
    return rc;
}

int search_write_objectives(struct results *results, const struct search *search, struct range configs,
                            struct error *err)
{
    const struct search_options *options = search->history.options;
    int rc = criteria_write_configs(results, search, configs, err);
    if (rc || !options->outputs[OUTPUT_OBJECTIVE].reducer)
        return rc;
    double *cells = alloc_zeroed(configs.count, sizeof *cells);
    for (uint64_t at = 0; at < configs.count; at++)
        cells[at] =
            search_objective_of(options, search_candidate(search, configs.first + at)->outputs[OUTPUT_OBJECTIVE]);
    rc = results_write_cells(results, OBJECTIVE, configs.first, configs.count, CELL_REAL, cells, err);
    free(cells);
    return rc;
}

static int write_interval(struct results *results, const struct search_options *options,
                          const struct cost_estimate *estimate, struct error *err)
{
    double low = search_objective_of(options, options->maximizes ? estimate->high : estimate->low);
    double high = search_objective_of(options, options->maximizes ? estimate->low : estimate->high);
    const uint8_t is_validated = estimate->runs > 0;
    int rc = results_write_cells(results, SEARCH_BEST_LOW, 0, 1, CELL_REAL, &(double){isnan(low) ? NAN : low}, err);
    if (rc)
        return rc;
    if ((rc =
             results_write_cells(results, SEARCH_BEST_HIGH, 0, 1, CELL_REAL, &(double){isnan(high) ? NAN : high}, err)))
        return rc;
    return results_write_cells(results, SEARCH_VALIDATED, 0, 1, CELL_U8, &is_validated, err);
}

static int write_ranking(struct results *results, const struct search *search, struct error *err)
{
    const struct search_options *options = search->history.options;
    uint64_t best[MAX_RANKED], replicates[MAX_RANKED];
    double objectives[MAX_RANKED];
    size_t count = search_best(search, best, MAX_RANKED);
    for (size_t at = 0; at < MAX_RANKED; at++) {
        const struct candidate *candidate = at < count ? &search->history.candidates[best[at]] : NULL;
        best[at] = candidate ? best[at] : UINT64_MAX;
        objectives[at] = candidate ? search_objective_of(options, candidate->cost) : NAN;
        replicates[at] = candidate ? candidate->times_told * options->replicates : 0;
    }
    struct cost_estimate estimate = {.low = NAN, .high = NAN};
    if (validation_estimate(&search->validation, &search->history, &estimate)) {
        objectives[0] = search_objective_of(options, estimate.cost);
        replicates[0] = estimate.runs;
    }
    const struct block *space = options->space;
    uint64_t ends[MAX_COLUMNS] = {0};
    for (int at = 0; at < space->factor_count && count; at++)
        ends[at] = factor_end_of(&space->factors[at], search->history.candidates[best[0]].values[at]);
    int rc = results_write_cells(results, SEARCH_BEST, 0, MAX_RANKED, CELL_I64, best, err);
    if (rc)
        return rc;
    if ((rc = results_write_cells(results, BEST_AT_END, 0, (uint64_t)space->factor_count, CELL_U64, ends, err)))
        return rc;
    if ((rc = results_write_cells(results, SEARCH_BEST_OBJECTIVE, 0, MAX_RANKED, CELL_REAL, objectives, err)))
        return rc;
    if ((rc = results_write_cells(results, SEARCH_BEST_REPLICATES, 0, MAX_RANKED, CELL_I64, replicates, err)))
        return rc;
    if ((rc = criteria_write_answer(results, search, count ? best : NULL, err)))
        return rc;
    return options->validation_runs ? write_interval(results, options, &estimate, err) : 0;
}

static int write_table(const struct array *array, const struct search *search, int table, struct error *err)
{
    double *cells = alloc_resize(NULL, array->cells, sizeof *cells);
    for (uint64_t at = 0; at < array->cells; at++)
        cells[at] = array->type == CELL_REAL ? NAN : -1;
    search->history.options->method->fill(search->state, &search->history, table, cells);
    int rc = array_write(array, 0, array->cells, CELL_REAL, cells, err);
    free(cells);
    return rc;
}

int search_write_tables(struct results *results, const struct search *search, struct error *err)
{
    const struct history *history = &search->history;
    struct search_table tables[MAX_TABLES];
    struct arena arena = {0};
    int rc = write_ranking(results, search, err);
    for (int at = 0, count = tables_of(history->options, tables); at < count && rc == 0; at++) {
        struct array *array;
        if (!tables[at].length && (rc = results_require(results, path_of(&arena, tables[at].name), &array, err)) == 0)
            rc = write_table(array, search, at, err);
    }
    arena_free(&arena);
    const uint64_t ending = search_told(search) == search_asked(search) ? search->ending : ENDING_NONE;
    if (rc)
        return rc;
    if ((rc = results_write_cells(results, SEARCH_ENDING, 0, 1, CELL_U64, &ending, err)))
        return rc;
    return results_write_cells(results, SEARCH_EVALUATIONS, 0, 1, CELL_U64, &history->told, err);
}

uint64_t search_lasting_configs(const struct results *results)
{
    struct array *origins = results_find(results, SEARCH_ORIGIN);
    if (!origins)
        return results->configs;
    uint64_t configs = 0;
    while (configs < smaller(origins->cells, results->configs) && array_at(origins, configs).bits != ORIGIN_NONE &&
           array_at(origins, configs).bits != ORIGIN_VALIDATION)
        configs++;
    return configs;
}

int search_read_entry(struct results *results, const struct plan *plan, uint64_t config, struct proposals_entry *entry,
                      struct error *err)
{
    const struct block *space = plan->blocks;
    struct array *array;
    int rc = results_require(results, facts[FACT_OFFSET].path, &array, err);
    *entry = (struct proposals_entry){config, rc ? 0 : array_at(array, config).bits};
    for (int at = 0; at < space->factor_count && rc == 0; at++) {
        const struct factor *factor = &space->factors[at];
        if ((rc = results_require(results, factor->param->id, &array, err)))
            break;
        double value = entry->values[at] = array_real_at(array, array->axes ? config : 0);
        if (!(value >= factor->min && value <= factor->max))
            rc = error_at(err, NOWHERE, "%s is damaged: %s at config %llu is outside the search's space", results->path,
                          factor->param->id, (unsigned long long)config);
    }
    return rc;
}

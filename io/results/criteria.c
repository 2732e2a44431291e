#include "io/results/criteria.h"

#include "base/number.h"
#include "search/criteria.h"

#include <math.h>
#include <stdlib.h>

#define OBJECTIVES SEARCH_GROUP "objectives"
#define MAXIMIZES SEARCH_GROUP "maximizes"
#define FRONT SEARCH_GROUP "front"
#define REQUIRED SEARCH_GROUP "required"
#define MISS SEARCH_GROUP "miss"
#define NEAREST SEARCH_GROUP "nearest"

enum part { PART_VALUE, PART_LOW, PART_HIGH, PART_IS_MET, PARTS };

static const struct {
    const char *path, *about;
} parts[PARTS] = {
    {SEARCH_GROUP "best_required", "Of the best config, from its validation if it has one, or else of the nearest"},
    {SEARCH_GROUP "best_required_ci95_low", "Where a validated value's 95% interval begins"},
    {SEARCH_GROUP "best_required_ci95_high", "Where it ends"},
    {SEARCH_GROUP "best_meets", "1 if that value meets the requirement"},
};

static void add(struct layout *layout, const char *path, const char *about, enum cell_type type,
                const struct field *axis, const struct field *second)
{
    layout_add(layout, (struct field){.path = path, .about = about, .type = type, AXES(axis, second)});
}

static void add_front(struct layout *layout, const struct field *config)
{
    const struct search_options *options = &layout->study->search;
    const char **names = arena_zeroed(&layout->arena, MAX_OBJECTIVES, sizeof *names);
    for (int at = 0; at < options->objective_count; at++)
        names[at] = search_criterion(options, at)->reducer->name;
    const struct field *axis =
        layout_add_names(layout, SEARCH_GROUP "criterion", names, (uint64_t)options->objective_count);
    add(layout, MAXIMIZES, "1 if the objective is maximised", CELL_U8, axis, NULL);
    add(layout, OBJECTIVES, "Over its replicates, with a failed one as the worst value", CELL_REAL, config, axis);
    add(layout, FRONT, "Configs that no other dominates, best first by the first objective, and then -1", CELL_I64,
        layout_add_axis(layout, SEARCH_GROUP "front_place", CONTENT_INDEX, options->space->samples), NULL);
}

static void add_requirements(struct layout *layout, const struct field *config)
{
    const struct search_options *options = &layout->study->search;
    const char **names = arena_zeroed(&layout->arena, MAX_REQUIREMENTS, sizeof *names);
    for (int at = 0; at < options->requirement_count; at++) {
        struct text name = {0};
        requirement_write(search_requirement(options, at), &name);
        names[at] = arena_printf(&layout->arena, "%s", name.chars);
        text_free(&name);
    }
    const struct field *axis =
        layout_add_names(layout, SEARCH_GROUP "requirement", names, (uint64_t)options->requirement_count);
    add(layout, REQUIRED, "Over its own replicates, with a failed one as the worst value", CELL_REAL, config, axis);
    add(layout, MISS, "How far those are from the requirements, or 0 if they meet them", CELL_REAL, config, NULL);
    for (enum part part = 0; part < PARTS; part++)
        add(layout, parts[part].path, parts[part].about, part == PART_IS_MET ? CELL_U8 : CELL_REAL, axis, NULL);
    add(layout, NEAREST, "The config that misses by least if none meets them, or else -1", CELL_I64, NULL, NULL);
}

void criteria_lay_out(struct layout *layout, const struct field *config)
{
    if (layout->study->search.objective_count)
        add_front(layout, config);
    if (layout->study->search.requirement_count)
        add_requirements(layout, config);
}

static int write_values(struct results *results, const char *path, const struct history *history, struct range configs,
                        int first, int count, struct error *err)
{
    if (count == 0)
        return 0;
    double *cells = alloc_zeroed(configs.count, (size_t)count * sizeof *cells), *cell = cells;
    for (uint64_t config = configs.first; config < configs.first + configs.count; config++)
        for (int at = first; at < first + count; at++)
            *cell++ =
                criterion_value_of(search_criterion(history->options, at), history->candidates[config].criteria[at]);
    int rc = results_write_cells(results, path, configs.first * (uint64_t)count, configs.count * (uint64_t)count,
                                 CELL_REAL, cells, err);
    free(cells);
    return rc;
}

int criteria_write_configs(struct results *results, const struct search *search, struct range configs,
                           struct error *err)
{
    const struct history *history = &search->history;
    int objectives = history->options->objective_count, requirements = history->options->requirement_count;
    if (configs.first >= history->told)
        return 0;
    configs.count = smaller(configs.count, history->told - configs.first);
    int rc = write_values(results, OBJECTIVES, history, configs, 0, objectives, err);
    if (rc || !requirements || (rc = write_values(results, REQUIRED, history, configs, objectives, requirements, err)))
        return rc;
    double *cells = alloc_zeroed(configs.count, sizeof *cells);
    for (uint64_t at = 0; at < configs.count; at++)
        cells[at] = requirements_miss(history->options, history->candidates[configs.first + at].criteria + objectives);
    rc = results_write_cells(results, MISS, configs.first, configs.count, CELL_REAL, cells, err);
    free(cells);
    return rc;
}

static int write_front(struct results *results, const struct search *search, struct error *err)
{
    const struct search_options *options = search->history.options;
    uint64_t places = options->space->samples, maximizes[MAX_OBJECTIVES] = {0};
    for (int at = 0; at < options->objective_count; at++)
        maximizes[at] = search_criterion(options, at)->maximizes;
    int rc = results_write_cells(results, MAXIMIZES, 0, (uint64_t)options->objective_count, CELL_U64, maximizes, err);
    if (rc)
        return rc;
    int64_t *cells = alloc_zeroed(places, sizeof *cells);
    for (uint64_t at = 0; at < places; at++)
        cells[at] = at < search->front.count ? (int64_t)search->front.configs[at] : -1;
    rc = results_write_cells(results, FRONT, 0, places, CELL_I64, cells, err);
    free(cells);
    return rc;
}

static double value_or_nan(const struct output_options *requirement, double cost)
{
    return isnan(cost) ? NAN : criterion_value_of(requirement, cost);
}

static int write_requirements(struct results *results, const struct search *search, const uint64_t *best,
                              struct error *err)
{
    const struct history *history = &search->history;
    int count = history->options->requirement_count;
    uint64_t nearest = 0;
    bool has_nearest = !best && search_nearest(search, &nearest) && history->candidates[nearest].miss > 0;
    double costs[MAX_REQUIREMENTS] = {0}, cells[PARTS][MAX_REQUIREMENTS] = {{0}};
    if (best || has_nearest)
        history_required(history, best ? *best : nearest, costs);
    for (int at = 0; at < count; at++) {
        const struct output_options *requirement = search_requirement(history->options, at);
        struct cost_estimate estimate = {best || has_nearest ? costs[at] : NAN, NAN, NAN, 0};
        validation_estimate_required(&search->validation, history, at, &estimate);
        cells[PART_VALUE][at] = value_or_nan(requirement, estimate.cost);
        cells[PART_LOW][at] = value_or_nan(requirement, requirement->maximizes ? estimate.high : estimate.low);
        cells[PART_HIGH][at] = value_or_nan(requirement, requirement->maximizes ? estimate.low : estimate.high);
        cells[PART_IS_MET][at] = requirement_is_met(requirement, estimate.cost);
    }
    int rc =
        results_write_cells(results, NEAREST, 0, 1, CELL_I64, &(int64_t){has_nearest ? (int64_t)nearest : -1}, err);
    for (enum part part = 0; part < PARTS && rc == 0; part++)
        rc = results_write_cells(results, parts[part].path, 0, (uint64_t)count, CELL_REAL, cells[part], err);
    return rc;
}

int criteria_write_answer(struct results *results, const struct search *search, const uint64_t *best, struct error *err)
{
    const struct search_options *options = search->history.options;
    int rc = options->objective_count ? write_front(results, search, err) : 0;
    return rc || !options->requirement_count ? rc : write_requirements(results, search, best, err);
}

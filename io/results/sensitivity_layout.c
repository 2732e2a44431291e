#include "io/results/sensitivity.h"

#include "plan/probing.h"

const char *const index_part_endings[INDEX_PARTS] = {"", "_ci95_low", "_ci95_high"};

static const struct field *add_groups(struct layout *layout, const char *path, const struct block *block)
{
    const char **names = arena_zeroed(&layout->arena, (size_t)block->group_count, sizeof *names);
    for (const struct factor *at = block->factors; at < block->factors + block->factor_count; at++)
        names[at->group_index] = factor_group_name(at);
    return layout_add_names(layout, path, names, (uint64_t)block->group_count);
}

static const struct field *add_factors(struct layout *layout, const struct block *block)
{
    double *levels = arena_zeroed(&layout->arena, (size_t)block->group_count, sizeof *levels);
    for (const struct factor *at = block->factors; at < block->factors + block->factor_count; at++)
        levels[at->group_index] = at->group ? 0 : (double)probing_levels(block, at);
    const struct field *factor = add_groups(layout, SENSITIVITY_FACTOR, block);
    layout_add(layout, (struct field){.path = SENSITIVITY_FACTOR_LEVELS,
                                      .about = "How many values the factor has; 0 for any in a range",
                                      .type = CELL_I64,
                                      .content = CONTENT_VALUES,
                                      .values = levels,
                                      AXES(factor)});
    return factor;
}

static void add_design(struct layout *layout, const struct block *block)
{
    const char *names[ANALYSIS_KINDS];
    for (int kind = 0; kind < ANALYSIS_KINDS; kind++)
        names[kind] = analysis_methods[kind].name;
    /* Files with other labels differ, so a design that format 1 had keeps the labels that it had there. */
    int labels = 1 + (int)(block->design->analysis > ANALYSIS_SALTELLI ? block->design->analysis : ANALYSIS_SALTELLI);
    layout_add(layout, (struct field){.path = SENSITIVITY_DESIGN,
                                      .about = "The design of the analysed block",
                                      .labels = layout_labels(layout, names, labels),
                                      .type = CELL_U8,
                                      .content = CONTENT_NUMBER,
                                      .number = block->design->analysis});
    layout_add_number(layout, SENSITIVITY_FIRST_CONFIG, "Where the block's first row starts", block->first_config);
    if (design_is_seeded(block->design))
        layout_add(layout, (struct field){.path = SENSITIVITY_SEED,
                                          .about = "The key of the design and of the bootstrap",
                                          .type = CELL_U64,
                                          .content = CONTENT_NUMBER,
                                          .number = block->seed});
    if (block->design->analysis == ANALYSIS_MORRIS)
        layout_add_number(layout, SENSITIVITY_GRID_LEVELS, "The levels of the trajectories' grid", block->grid_levels);
}

static void add_reducer(struct layout *layout, const struct analysis_method *method, struct field reducer,
                        const struct field *factor, const struct field *row)
{
    struct arena *arena = &layout->arena;
    const char *start = arena_printf(arena, SENSITIVITY_GROUP "%s:", reducer.path);
    for (int index = 0; index < method->index_count; index++)
        for (int part = 0; part < index_part_count(method); part++)
            layout_add(layout, (struct field){.path = arena_printf(arena, "%s%s%s", start, method->indices[index].name,
                                                                   index_part_endings[part]),
                                              .about = part == INDEX_VALUE ? method->indices[index].about : NULL,
                                              .vector_axis = reducer.vector_axis,
                                              .type = CELL_REAL,
                                              AXES(factor)});
    layout_add(layout, (struct field){.path = arena_printf(arena, "%s" SENSITIVITY_ROWS, start),
                                      .about = "How many rows the factor's indices rest on",
                                      .vector_axis = reducer.vector_axis,
                                      .type = CELL_I64,
                                      AXES(factor)});
    layout_add(layout, (struct field){.path = arena_printf(arena, "%s" SENSITIVITY_LEFT_OUT, start),
                                      .about = "1 if one of the row's runs is not ok, or has no value",
                                      .vector_axis = reducer.vector_axis,
                                      .type = CELL_U8,
                                      AXES(row)});
}

/* The first release would take its rows for shorter ones. */
static void add_interactions(struct layout *layout, const struct block *block, const struct field *factor)
{
    const struct field *other = add_groups(layout, SENSITIVITY_OTHER_FACTOR, block);
    layout->needs_format_2 = true;
    FOR_REDUCER_DATASETS (at, &layout->study->measure) {
        struct field reducer = layout_reducer(layout, at);
        for (int part = 0; part < INDEX_PARTS; part++)
            layout_add(layout, (struct field){
                                   .path = arena_printf(&layout->arena, SENSITIVITY_GROUP "%s:" SECOND_ORDER "%s",
                                                        reducer.path, index_part_endings[part]),
                                   .about = part == INDEX_VALUE
                                                ? "The share of the variance that the two factors cause only together"
                                                : NULL,
                                   .vector_axis = reducer.vector_axis,
                                   .type = CELL_REAL,
                                   AXES(factor, other)});
    }
}

static void add_over_time(struct layout *layout, const struct analysis_method *method, const struct field *factor)
{
    const struct measure *measure = &layout->study->measure;
    const struct field *tick = layout_add_axis(layout, SENSITIVITY_TICK, CONTENT_TICKS, measure_series_length(measure));
    for (const struct measured_stat *stat = measure->stats; stat < measure->stats + measure->stat_count;
         stat += stat->length)
        for (int index = 0; index < method->index_count; index++)
            layout_add(layout, (struct field){.path = arena_printf(&layout->arena, SENSITIVITY_GROUP "%s:%s",
                                                                   stat->declared->name, method->indices[index].name),
                                              .about = method->indices[index].about,
                                              .vector_axis = stat->axis,
                                              .type = CELL_REAL,
                                              AXES(factor, tick)});
}

void sensitivity_lay_out(struct layout *layout)
{
    const struct measure *measure = &layout->study->measure;
    const struct block *block = plan_analysed_block(&layout->study->plan);
    if (!block)
        return;
    enum analysis_kind kind = block->design->analysis;
    const struct analysis shape = {
        .kind = kind, .factor_count = block->group_count, .second_order = block->second_order};
    const struct field *factor = add_factors(layout, block);
    const struct field *row =
        layout_add_axis(layout, SENSITIVITY_ROW, CONTENT_INDEX, block->configs / analysis_row_length(&shape));
    add_design(layout, block);
    FOR_REDUCER_DATASETS (at, measure)
        add_reducer(layout, &analysis_methods[kind], layout_reducer(layout, at), factor, row);
    if (block->second_order)
        add_interactions(layout, block, factor);
    if (block->over_time)
        add_over_time(layout, &analysis_methods[kind], factor);
}

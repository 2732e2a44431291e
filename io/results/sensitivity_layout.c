#include "io/results/sensitivity.h"

#include "plan/probing.h"

const char *const index_part_endings[INDEX_PARTS] = {"", "_ci95_low", "_ci95_high"};

static const struct field *add_factors(struct layout *layout, const struct block *block)
{
    size_t count = (size_t)block->factor_count;
    double *levels = arena_zeroed(&layout->arena, count, sizeof *levels);
    for (size_t at = 0; at < count; at++)
        levels[at] = (double)probing_levels(block, &block->factors[at]);
    const struct field *factor = layout_add_factors(layout, SENSITIVITY_FACTOR, block);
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
    layout_add(layout, (struct field){.path = SENSITIVITY_DESIGN,
                                      .about = "The design of the analysed block",
                                      .labels = layout_labels(layout, names, ANALYSIS_KINDS),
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

void sensitivity_lay_out(struct layout *layout)
{
    const struct measure *measure = &layout->study->measure;
    const struct block *block = plan_analysed_block(&layout->study->plan);
    if (!block)
        return;
    enum analysis_kind kind = block->design->analysis;
    const struct field *factor = add_factors(layout, block);
    const struct field *row = layout_add_axis(layout, SENSITIVITY_ROW, CONTENT_INDEX,
                                              block->configs / analysis_row_length(kind, block->factor_count));
    add_design(layout, block);
    FOR_REDUCER_DATASETS (at, measure)
        add_reducer(layout, &analysis_methods[kind], layout_reducer(layout, at), factor, row);
}

/* The phases of a grid, or of the layers under agents. Expects the model's rules. */
#ifndef DROVE_PHASED_CELLS_H
#define DROVE_PHASED_CELLS_H

#include "phased/stage_rules.h"

/* Around the cells lies a halo, so that no rule's loop has an edge case. On a torus it holds images of the cells. */
enum {
    DROVE_HALO = REACH > +DROVE_CELL_REACH ? REACH : +DROVE_CELL_REACH,
    DROVE_IMAGE_REACH = BOUNDARY == TORUS ? DROVE_HALO : 0
};

/* Whether a column or row has no image but itself. */
DROVE_INLINE bool drove_is_inner(int place, int side)
{
    return place >= DROVE_IMAGE_REACH && place < side - DROVE_IMAGE_REACH;
}

DROVE_INLINE int drove_first_image(int place, int side)
{
    while (DROVE_IMAGE_REACH > 0 && place - side >= -DROVE_IMAGE_REACH)
        place -= side;
    return place;
}

/* The cell itself is among them. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the first two are declared here */
#define DROVE_EACH_IMAGE(column, row, context, x, y)                                                             \
    for (int row = drove_first_image(y, (context)->height); row < (context)->height + DROVE_IMAGE_REACH;         \
         row += (context)->height)                                                                               \
        for (int column = drove_first_image(x, (context)->width); column < (context)->width + DROVE_IMAGE_REACH; \
             column += (context)->width)
/* NOLINTEND(bugprone-macro-parentheses) */

DROVE_INLINE void drove_cell_fill_halo(const struct drove_context *context, const struct drove_cell_planes *planes,
                                       int x, int y)
{
    Cell cell;
    drove_cell_load(planes, y * context->stride + x, &cell);
    DROVE_EACH_IMAGE (column, row, context, x, y)
        drove_cell_store(planes, row * context->stride + column, &cell);
}

/* The model's actions are called by name here, so the locals have the prefix too: any other could hide one. */
DROVE_INLINE void drove_cell_act(const Params *drove_params, int drove_rule, Cell *drove_cell, Run *drove_run)
{
    int drove_action = 0;
    (void)drove_action;
#ifdef DROVE_HAS_CELL_RULES
    if (drove_rule == DROVE_RULE_INITIAL)
        initial_cell(drove_params, drove_cell, drove_run);
#endif
#ifdef DROVE_MEMBER_FIELDS
#pragma push_macro("ACTION_WITH_CELLS")
#undef ACTION_WITH_CELLS
#define ACTION_WITH_CELLS(id, help)   \
    if (drove_rule == drove_action++) \
        id##_cell(drove_params, drove_cell, drove_run);
#define ACTION(id, help) drove_action++;
    ACTIONS
#pragma pop_macro("ACTION_WITH_CELLS")
#else
#define ACTION(id, help)              \
    if (drove_rule == drove_action++) \
        id(drove_params, drove_cell, drove_run);
    ACTIONS
#endif
#undef ACTION
}

/* Only a step has other planes to write to, so only it may look around. */
DROVE_INLINE void drove_cell_advance(struct drove_context *context, const struct drove_cell_planes *next, bool is_step,
                                     int x, int y)
{
    uint32_t width = (uint32_t)context->width, entity = (uint32_t)y * width + (uint32_t)x;
    Cell cell;
    Run run;
    drove_run_open(&run, context, DROVE_ROLE_CELL, entity, entity, width * (uint32_t)context->height);
    run.x = x;
#ifdef DROVE_HAS_SLICES
    run.y = y % context->params.grid_height;
    run.z = y / context->params.grid_height;
#else
    run.y = y;
#endif
    run.reach = is_step * DROVE_CELL_REACH;
    drove_cell_load(&context->cells, y * context->stride + x, &cell);
    if (is_step)
        drove_call_update_cell(&context->params, &cell, &run);
    else
        drove_cell_act(&context->params, context->args.rule, &cell, &run);
    drove_cell_store(is_step && DROVE_CELL_REACH > 0 ? next : &context->cells, y * context->stride + x, &cell);
    drove_run_close(&run, context);
}

#ifdef __OPENCL_VERSION__
DROVE_INLINE void drove_cells_advance(struct drove_context *context)
{
    struct drove_cell_planes next;
    drove_cells_find(context->store, drove_cell_generation(&context->args, true), &next);
    DROVE_EACH_ITEM (item, context->args, (size_t)context->width * (size_t)context->height) {
        /* A step's rule is mostly too short to pay for this. */
        if (context->args.rule != DROVE_RULE_STEP) {
            drove_context_reload(context);
            next = context->cells;
        }
        int x = (int)item % context->width, y = (int)item / context->width;
        drove_cell_advance(context, &next, context->args.rule == DROVE_RULE_STEP, x, y);
        if (!drove_is_inner(x, context->width) || !drove_is_inner(y, context->height))
            drove_cell_fill_halo(context, &next, x, y);
    }
}
#else
DROVE_INLINE void drove_row_fill_halo(const struct drove_context *context, const struct drove_cell_planes *planes,
                                      int y)
{
    for (int x = 0; x < context->width && DROVE_IMAGE_REACH > 0; x++) {
        x = drove_is_inner(x, context->width) ? context->width - DROVE_IMAGE_REACH : x;
        drove_cell_fill_halo(context, planes, x, y);
    }
    if (drove_is_inner(y, context->height))
        return;
    for (int row = drove_first_image(y, context->height); row < context->height + DROVE_IMAGE_REACH;
         row += context->height) {
#define FIELD(type, name, help)                                                                 \
    __builtin_memmove(planes->name + row * context->stride, planes->name + y * context->stride, \
                      (size_t)context->width * sizeof(type));
        DROVE_CELL_FIELDS
#undef FIELD
    }
}

/* Only a function's own parameters can be restricted, so each plane that a step writes is one. */
/* NOLINTBEGIN(bugprone-macro-parentheses,readability-non-const-parameter): these are declarations, and are written */
#define FIELD(type, name, help) , type *restrict drove_plane_##name
static __attribute__((noinline, unused)) void drove_cells_step(struct drove_store *store,
                                                               const struct drove_phase_args *args DROVE_CELL_FIELDS)
#undef FIELD
/* NOLINTEND(bugprone-macro-parentheses,readability-non-const-parameter) */
{
#define FIELD(type, name, help) drove_plane_##name,
    struct drove_cell_planes next = {DROVE_CELL_FIELDS};
#undef FIELD
    struct drove_context context;
    drove_context_open(&context, store, args);
    if (DROVE_CELL_REACH == 0)
        context.cells = next;
    DROVE_FOR_OWN_ENTRY (&context, DROVE_PHASE_CELLS) {
        DROVE_EACH_ITEM (y, context.args, (size_t)context.height) {
            DROVE_VECTORISED
            for (int x = 0; x < context.width; x++)
                drove_cell_advance(&context, &next, true, x, (int)y);
            drove_row_fill_halo(&context, &next, (int)y);
        }
    }
    drove_context_close(&context);
}

DROVE_INLINE void drove_cells_advance(struct drove_context *context)
{
    struct drove_cell_planes next;
    struct drove_phase_args args = context->args;
    drove_cells_find(context->store, drove_cell_generation(&args, true), &next);
    if (args.rule == DROVE_RULE_STEP) {
#define FIELD(type, name, help) , next.name
        drove_cells_step(context->store, &args DROVE_CELL_FIELDS);
#undef FIELD
        return;
    }
    DROVE_EACH_ITEM (y, args, (size_t)context->height) {
        for (int x = 0; x < context->width; x++)
            drove_cell_advance(context, &next, false, x, (int)y);
        drove_row_fill_halo(context, &next, (int)y);
    }
}

/* After the engine has written cells from a file. */
DROVE_INLINE void drove_cells_fill_halo(const struct drove_context *context)
{
    DROVE_EACH_ITEM (y, context->args, (size_t)context->height)
        drove_row_fill_halo(context, &context->cells, (int)y);
}
#endif

#endif

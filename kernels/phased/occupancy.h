/* Counting the agents in each cell. A count is an int layer that follows the model's own, and is worked out afresh at
 * the end of the start, of each stage and of each action. Expects the model's rules. */
#ifndef DROVE_PHASED_OCCUPANCY_H
#define DROVE_PHASED_OCCUPANCY_H

#include "phased/cells.h"
#include "phased/routes.h"

#pragma push_macro("OCCUPANTS")
#undef OCCUPANTS

DROVE_INLINE void drove_occupants_clear(const struct drove_context *context)
{
    struct drove_cell_planes planes;
    ptrdiff_t origin = context->store->origin;
    drove_cells_find(context->store, drove_cell_generation(&context->args, true), &planes);
#define OCCUPANTS(name, condition, help)                               \
    DROVE_EACH_ITEM (item, context->args, context->store->plane_cells) \
        planes.name[(ptrdiff_t)item - origin] = 0;
    CELL_OCCUPANCY
#undef OCCUPANTS
}

#ifndef __OPENCL_VERSION__
/* By row. */
DROVE_INLINE void drove_occupants_route(const struct drove_context *context)
{
    DROVE_EACH_ITEM (unit, context->args, drove_store_member_units(context->member_count)) {
        uint32_t rows[DROVE_SUM_UNIT];
        size_t count = drove_members_in_unit(context, unit);
        for (size_t at = 0; at < count; at++)
            rows[at] = (uint32_t)(int)context->members.y[unit * DROVE_SUM_UNIT + at];
        drove_route_sort(drove_route_unit_at(context, 0, unit), rows, count, 0, DROVE_SCATTERING_MULTIPLIER);
    }
}
#endif

DROVE_INLINE void drove_occupant_add(const struct drove_context *context, DROVE_GLOBAL int *layer, int x, int y)
{
    DROVE_EACH_IMAGE (column, row, context, x, y)
        drove_shared_add((DROVE_GLOBAL uint32_t *)&layer[row * context->stride + column], 1);
}

/* A condition is the model's code, so the locals have the prefix, but for the two that it may use. */
DROVE_INLINE void drove_occupant_count(const struct drove_context *drove_context,
                                       const struct drove_cell_planes *drove_planes, const Params *p,
                                       const drove_member *me)
{
#define OCCUPANTS(name, condition, help) \
    if (condition)                       \
        drove_occupant_add(drove_context, drove_planes->name, (int)me->x, (int)me->y);
    CELL_OCCUPANCY
#undef OCCUPANTS
}

DROVE_INLINE void drove_occupants_count(const struct drove_context *context)
{
    struct drove_cell_planes planes;
    drove_cells_find(context->store, drove_cell_generation(&context->args, true), &planes);
    DROVE_EACH_ROUTED (slot, context, 0) {
        drove_member me;
        drove_member_load(&context->members, slot, &me);
        drove_occupant_count(context, &planes, &context->params, &me);
    }
}

#pragma pop_macro("OCCUPANTS")

#endif

/* Looking around in a grid of three dimensions. run.h includes this.
 *
 * Its slices lie one below another, as the rows of one grid. Only x has a halo, which keeps the loop along a row free
 * of edge cases. The row to look at is the same for that whole loop, so it is simply worked out. */
#ifndef DROVE_PHASED_SLICES_H
#define DROVE_PHASED_SLICES_H

/* A field of the cell at an offset, as the stage found it. Beyond a BOUNDED edge it is 0. */
#define NEAR(run, field, dx, dy, dz) (+(run)->context->cells.field[drove_run_near(run, dx, dy, dz)])

DROVE_INLINE bool drove_has_row(const Run *run, int dy, int dz)
{
    return BOUNDARY == TORUS || (((uint32_t)run->y + (uint32_t)dy < (uint32_t)run->context->params.grid_height) &
                                 ((uint32_t)run->z + (uint32_t)dz < (uint32_t)run->context->params.grid_depth));
}

DROVE_INLINE bool is_inside(const Run *run, int dx, int dy, int dz)
{
    return BOUNDARY == TORUS ||
           (drove_has_row(run, dy, dz) & ((uint32_t)run->x + (uint32_t)dx < (uint32_t)run->context->width));
}

/* No side is below 1, so a step of one needs no division. */
DROVE_INLINE int drove_slice_step(int place, int offset, int side)
{
    if (BOUNDARY == TORUS && REACH > 1)
        return (int)drove_run_wrap(place, offset, side);
    int moved = place + offset;
    return BOUNDARY == BOUNDED ? moved : moved < 0 ? moved + side : moved < side ? moved : moved - side;
}

/* Row -1 is in the halo, and on a BOUNDED grid holds zeros. */
DROVE_INLINE int drove_run_near(Run *run, int dx, int dy, int dz)
{
    const Params *p = &run->context->params;
    int reach = run->reach;
    bool is_near = dx >= -reach && dx <= reach && dy >= -reach && dy <= reach && dz >= -reach && dz <= reach;
    if (!is_near) {
        run_fail(run, "NEAR looked further than the rule may: see REACH in the manual");
        dx = dy = dz = 0;
    }
    int row =
        drove_slice_step(run->z, dz, p->grid_depth) * p->grid_height + drove_slice_step(run->y, dy, p->grid_height);
    return (drove_has_row(run, dy, dz) ? row : -1) * (int)run->context->stride + run->x + dx;
}

#endif

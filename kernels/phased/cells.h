/* The phases of a grid, or of the layers under agents. Expects the model's rules. */
#ifndef PHASED_CELLS_H
#define PHASED_CELLS_H

#include "phased/run.h"

/* Around the cells lies a halo, so that no rule's loop has an edge case. On a torus it holds images of the cells. */
enum { HALO = REACH > +CELL_REACH ? REACH : +CELL_REACH, IMAGE_REACH = BOUNDARY == TORUS ? HALO : 0 };

/* Whether a column or row has no image but itself. */
INLINE bool is_inner(int place, int side)
{
    return place >= IMAGE_REACH && place < side - IMAGE_REACH;
}

INLINE int first_image(int place, int side)
{
    while (IMAGE_REACH > 0 && place - side >= -IMAGE_REACH)
        place -= side;
    return place;
}

/* The cell itself is among them. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the first two are declared here */
#define EACH_IMAGE(column, row, scene, x, y)                                                                     \
    for (int row = first_image(y, (scene)->height); row < (scene)->height + IMAGE_REACH; row += (scene)->height) \
        for (int column = first_image(x, (scene)->width); column < (scene)->width + IMAGE_REACH;                 \
             column += (scene)->width)
/* NOLINTEND(bugprone-macro-parentheses) */

INLINE void cell_mirror(const struct scene *scene, const struct cell_planes *planes, int x, int y)
{
    Cell cell;
    cell_load(planes, y * scene->stride + x, &cell);
    EACH_IMAGE (column, row, scene, x, y)
        cell_store(planes, row * scene->stride + column, &cell);
}

INLINE void cell_act(const Params *p, int deed, Cell *cell, Run *run)
{
    int action = 0;
#ifdef MEMBER_FIELDS
#pragma push_macro("ACTION_WITH_CELLS")
#undef ACTION_WITH_CELLS
#define ACTION_WITH_CELLS(id, help) \
    if (deed == action++)           \
        id##_cell(p, cell, run);
#define ACTION(id, help) action++;
    ACTIONS
#pragma pop_macro("ACTION_WITH_CELLS")
#else
#define ACTION(id, help)  \
    if (deed == action++) \
        id(p, cell, run);
    ACTIONS
#endif
#undef ACTION
        (void)
    action;
    if (deed == DEED_INITIAL)
        initial_cell(p, cell, run);
}

/* Only a step has other planes to write to, so only it may look around. */
INLINE void cell_live(struct scene *scene, const struct cell_planes *next, bool is_step, int x, int y)
{
    uint32_t width = (uint32_t)scene->width, entity = (uint32_t)y * width + (uint32_t)x;
    Cell cell;
    Run run;
    run_open(&run, scene, ROLE_CELL, entity, entity, width * (uint32_t)scene->height);
    run.x = x;
    run.y = y;
    run.reach = is_step * CELL_REACH;
    cell_load(&scene->cells, y * scene->stride + x, &cell);
    if (is_step)
        update_cell(&scene->params, &cell, &run);
    else
        cell_act(&scene->params, scene->cue.deed, &cell, &run);
    cell_store(is_step && CELL_REACH > 0 ? next : &scene->cells, y * scene->stride + x, &cell);
    run_close(&run, scene);
}

#ifdef __OPENCL_VERSION__
INLINE void cells_live(struct scene *scene)
{
    struct cell_planes next;
    cells_find(scene->store, scene->cue.tick, &next);
    EACH_ITEM (item, scene->cue, (size_t)scene->width * (size_t)scene->height) {
        /* A step's rule is mostly too short to pay for this. */
        if (scene->cue.deed != DEED_STEP) {
            drove_scene_renew(scene);
            next = scene->cells;
        }
        int x = (int)item % scene->width, y = (int)item / scene->width;
        cell_live(scene, &next, scene->cue.deed == DEED_STEP, x, y);
        if (!is_inner(x, scene->width) || !is_inner(y, scene->height))
            cell_mirror(scene, &next, x, y);
    }
}
#else
INLINE void row_mirror(const struct scene *scene, const struct cell_planes *planes, int y)
{
    for (int x = 0; x < scene->width && IMAGE_REACH > 0; x++) {
        x = is_inner(x, scene->width) && is_inner(y, scene->height) ? scene->width - IMAGE_REACH : x;
        cell_mirror(scene, planes, x, y);
    }
}

/* Only a function's own parameters can be restricted, so each plane that a step writes is one. */
/* NOLINTBEGIN(bugprone-macro-parentheses,readability-non-const-parameter): these are declarations, and are written */
#define FIELD(type, name, help) , type *restrict plane_##name
static __attribute__((noinline)) void cells_step(struct store *store, const struct cue *cue CELL_FIELDS)
#undef FIELD
/* NOLINTEND(bugprone-macro-parentheses,readability-non-const-parameter) */
{
#define FIELD(type, name, help) plane_##name,
    struct cell_planes next = {CELL_FIELDS};
#undef FIELD
    struct scene scene;
    scene_open(&scene, store, cue);
    if (CELL_REACH == 0)
        scene.cells = next;
    EACH_ITEM (y, scene.cue, (size_t)scene.height) {
        VECTORISED
        for (int x = 0; x < scene.width; x++)
            cell_live(&scene, &next, true, x, (int)y);
        row_mirror(&scene, &next, (int)y);
    }
    scene_close(&scene);
}

INLINE void cells_live(struct scene *scene)
{
    struct cell_planes next;
    struct cue cue = scene->cue;
    cells_find(scene->store, cue.tick, &next);
    if (cue.deed == DEED_STEP) {
#define FIELD(type, name, help) , next.name
        cells_step(scene->store, &cue CELL_FIELDS);
#undef FIELD
        return;
    }
    EACH_ITEM (y, cue, (size_t)scene->height) {
        for (int x = 0; x < scene->width; x++)
            cell_live(scene, &next, false, x, (int)y);
        row_mirror(scene, &next, (int)y);
    }
}

/* After the engine has written cells from a file. */
INLINE void cells_mirror(const struct scene *scene)
{
    EACH_ITEM (y, scene->cue, (size_t)scene->height)
        row_mirror(scene, &scene->cells, (int)y);
}
#endif

#endif

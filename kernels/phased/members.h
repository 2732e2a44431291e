/* The phase in which each agent or node changes its own fields. Expects the model's rules. */
#ifndef PHASED_MEMBERS_H
#define PHASED_MEMBERS_H

#include "phased/senses.h"
#ifdef CLAIMS
#include "phased/claims.h"
#endif
#ifdef CELL_FIELDS
#include "phased/deposits.h"
#endif

#ifdef HAS_POSITIONS
/* Just short of the far edge: as a double, or else both as a float and as a whole number. */
#define POSITION_LIMIT(position) (sizeof(position) == sizeof(double) ? 1 - 0x1p-53 : 1 - 0x1p-23)

INLINE double position_inside(double position, double side, double limit, Run *run)
{
    if (!(absolute(position) < MATHS_INFINITY))
        run_fail(run, "an agent's x or y is not a finite number");
    position -= BOUNDARY == TORUS ? side * round_down(position / side) : 0;
    position = position > 0 ? position : 0;
    return position < side * limit ? position : side * limit;
}
#endif

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
INLINE void member_keep_inside(const struct scene *scene, Member *me, Run *run)
{
#ifdef HAS_POSITIONS
    /* NOLINTBEGIN(bugprone-narrowing-conversions): a position has the model's own type */
    me->x = position_inside(me->x, scene->params.world_width, POSITION_LIMIT(me->x), run);
    me->y = position_inside(me->y, scene->params.world_height, POSITION_LIMIT(me->y), run);
    /* NOLINTEND(bugprone-narrowing-conversions) */
#endif
}
#pragma GCC diagnostic pop

INLINE void member_act(const Params *p, int deed, Member *me, Run *run)
{
#ifdef HAS_LINKS
    int action = DEED_REWIRE + 1;
#else
    int action = 0;
#endif
#define ACTION(id, help)  \
    if (deed == action++) \
        id(p, me, run);
    ACTIONS
#undef ACTION
        (void)
    action;
#ifndef LAYERS
    if (deed == DEED_INITIAL)
        initial_member(p, me, run);
#endif
}

#ifdef LAYERS
/* An agent has no cell until initial_agent has placed it. The rule is pure, so it is called once to learn the cell, and
 * then again from there. The compiler drops whatever part of the first call does not lead to the position. */
INLINE void drove_start_in_own_cell(const struct scene *scene, Member *me, Run *run)
{
#ifdef __OPENCL_VERSION__
    const uint32_t listed = 0; /* the host starts runs that have an input */
#else
    const uint32_t listed = scene->store->is_listed;
#endif
    uint32_t slot = run->slot;
    int first_x = listed ? run->x : 0, first_y = listed ? run->y : 0;
    Member placed = *me;
    initial_member(&scene->params, &placed, run);
    member_keep_inside(scene, &placed, run);
    int x = listed & DROVE_LISTS_X ? first_x : (int)placed.x, y = listed & DROVE_LISTS_Y ? first_y : (int)placed.y;
    /* A bit for each deposit whose offset is the agent's whole position, too far off to be so by chance. */
    uint32_t own_cell = (uint32_t)y << 16 | (uint32_t)x, suspects = 0;
    for (int sort = 0; sort < DEPOSIT_SORTS; sort++) {
        bool is_far = x - first_x > MAX_REACH || y - first_y > MAX_REACH;
        suspects |= (uint32_t)(is_far && run->deposit_cells[sort] == own_cell) << sort;
#ifdef __OPENCL_VERSION__
        deposit_cells(store_part(scene->store, PART_DEPOSITS), scene->slots, sort)[slot] = NO_PLACE;
#endif
    }
    member_open_run(run, scene, ROLE_MEMBER, me, slot);
    run->x = x;
    run->y = y;
    initial_member(&scene->params, me, run);
    placed = *me;
    member_keep_inside(scene, &placed, run);
    if ((!(listed & DROVE_LISTS_X) && (int)placed.x != x) || (!(listed & DROVE_LISTS_Y) && (int)placed.y != y))
        run_fail(run,
                 "in initial_agent, NEAR, run->x and run->y follow from the position, so cannot choose it; use AT");
    for (int sort = 0; sort < DEPOSIT_SORTS; sort++)
        if ((suspects >> sort & 1U) && run->deposit_cells[sort] != own_cell)
            run_fail(run, "in initial_agent, DEPOSIT goes from the cell that the agent starts in; give 0, 0 for that");
}
#endif

/* What the phase reads and writes beside the members. */
struct member_parts {
    struct sense_planes senses;
    GLOBAL char *deposits;
    GLOBAL uint32_t *fates, *targets, *holders, *link_starts;
};

/* Members' new state, on its way to the planes. The compiler can see that no rule reads it. */
#ifdef __OPENCL_VERSION__
enum { BATCH_MEMBERS = 1 };
#else
enum { BATCH_MEMBERS = 128 };
#endif

#define FIELD(type, name, help) type name[BATCH_MEMBERS];
struct member_batch {
    struct {
        MEMBER_FIELDS
    } fields;
    uint32_t deposit_cells[DEPOSIT_SORTS + 1][BATCH_MEMBERS], lives[BATCH_MEMBERS], births[BATCH_MEMBERS];
    double deposit_values[DEPOSIT_SORTS + 1][BATCH_MEMBERS];
};
#undef FIELD

INLINE void member_live(struct scene *scene, const struct member_parts *parts, bool is_step, size_t slot,
                        struct member_batch *batch, size_t at)
{
    Member me;
    Senses senses;
    Run run;
    member_load(&scene->members, slot, &me);
    member_open_run(&run, scene, ROLE_MEMBER, &me, (uint32_t)slot);
#ifdef HAS_LINKS
    run.degree = (int)(parts->link_starts[slot + 1] - parts->link_starts[slot]);
#endif
#ifdef CLAIMS
    if (is_step)
        claims_tell(scene, parts->targets, parts->holders, &run);
#endif
    if (is_step) {
        senses_load(&parts->senses, slot, &senses);
        update_member(&scene->params, &me, &senses, &run);
#ifdef LAYERS
    } else if (scene->cue.deed == DEED_INITIAL) {
        drove_start_in_own_cell(scene, &me, &run);
#endif
    } else {
        member_act(&scene->params, scene->cue.deed, &me, &run);
    }
    member_keep_inside(scene, &me, &run);
#define FIELD(type, name, help) batch->fields.name[at] = me.name;
    MEMBER_FIELDS
#undef FIELD
    UNROLL
    for (int sort = 0; sort < DEPOSIT_SORTS; sort++) {
        batch->deposit_cells[sort][at] = run.deposit_cells[sort];
        batch->deposit_values[sort][at] = run.deposit_values[sort];
    }
    batch->lives[at] = !run.dies;
    batch->births[at] = run.births;
    run_close(&run, scene);
}

#define BATCH_COPY(to, from, count)         \
    for (size_t at = 0; at < (count); at++) \
        (to)[at] = (from)[at];

INLINE void batch_store(const struct scene *scene, const struct member_parts *parts, const struct member_batch *batch,
                        size_t first, size_t count)
{
#define FIELD(type, name, help) BATCH_COPY(scene->members.name + first, batch->fields.name, count)
    MEMBER_FIELDS
#undef FIELD
#if defined(CELL_FIELDS) && !defined(__OPENCL_VERSION__)
    for (int sort = 0; sort < DEPOSIT_SORTS; sort++) {
        BATCH_COPY(deposit_cells(parts->deposits, scene->slots, sort) + first, batch->deposit_cells[sort], count)
        BATCH_COPY(deposit_values(parts->deposits, scene->slots, sort) + first, batch->deposit_values[sort], count)
    }
#endif
#ifdef MAX_AGENTS
    BATCH_COPY(parts->fates + first, batch->lives, count)
    BATCH_COPY(parts->fates + scene->member_count + first, batch->births, count)
#endif
}

INLINE void drove_find_member_parts(const struct scene *scene, struct member_parts *parts)
{
    parts->deposits = store_part(scene->store, PART_DEPOSITS);
    parts->fates = store_words(scene->store, PART_FATES);
    parts->targets = store_words(scene->store, PART_TARGETS);
    parts->holders = store_words(scene->store, PART_HOLDERS);
    parts->link_starts = store_words(scene->store, PART_LINKS);
    senses_find(scene, &parts->senses);
}

#ifdef __OPENCL_VERSION__
INLINE void members_live(struct scene *scene)
{
    /* Volatile, so that nothing that follows from it is held through the rule either. */
    for (volatile uint32_t slot = scene->cue.worker; slot < scene->member_count; slot += scene->cue.workers) {
        struct member_parts parts;
        struct member_batch batch;
#ifdef CELL_FIELDS
        for (int sort = 0; sort < DEPOSIT_SORTS; sort++)
            deposit_cells(store_part(scene->store, PART_DEPOSITS), scene->slots, sort)[slot] = NO_PLACE;
#endif
        drove_scene_renew(scene);
        drove_find_member_parts(scene, &parts);
        member_live(scene, &parts, scene->cue.deed == DEED_STEP, slot, &batch, 0);
        drove_scene_renew(scene);
        drove_find_member_parts(scene, &parts);
        batch_store(scene, &parts, &batch, slot, 1);
    }
}
#else
INLINE void members_live(struct scene *scene)
{
    struct member_parts parts;
    drove_find_member_parts(scene, &parts);
    EACH_ITEM (item, scene->cue, (scene->member_count + BATCH_MEMBERS - 1) / BATCH_MEMBERS) {
        size_t first = item * BATCH_MEMBERS, left = scene->member_count - first;
        size_t count = left < BATCH_MEMBERS ? left : BATCH_MEMBERS;
        struct member_batch batch;
        if (scene->cue.deed == DEED_STEP) {
            VECTORISED
            for (size_t at = 0; at < count; at++)
                member_live(scene, &parts, true, first + at, &batch, at);
        } else {
            for (size_t at = 0; at < count; at++)
                member_live(scene, &parts, false, first + at, &batch, at);
        }
        batch_store(scene, &parts, &batch, first, count);
    }
}

#endif

#endif

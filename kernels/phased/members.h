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
/* Just short of the far edge, both as a float and as a whole number. */
#define POSITION_LIMIT (1 - 0x1p-23)

INLINE double position_inside(double position, double side, Run *run)
{
    if (!(absolute(position) < MATHS_INFINITY))
        run_fail(run, "an agent's x or y is not a finite number");
    position -= BOUNDARY == TORUS ? side * round_down(position / side) : 0;
    position = position > 0 ? position : 0;
    return position < side * POSITION_LIMIT ? position : side * POSITION_LIMIT;
}
#endif

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
INLINE void member_keep_inside(const struct scene *scene, Member *me, Run *run)
{
#ifdef HAS_POSITIONS
    /* NOLINTBEGIN(bugprone-narrowing-conversions): a position has the model's own type */
    me->x = position_inside(me->x, scene->params.world_width, run);
    me->y = position_inside(me->y, scene->params.world_height, run);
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
#ifndef __OPENCL_VERSION__
    if (deed == DEED_INITIAL)
        initial_member(p, me, run);
#endif
}

/* What the phase reads and writes beside the members. */
struct member_parts {
    struct sense_planes senses;
    GLOBAL char *deposits;
    GLOBAL uint32_t *fates, *targets, *holders, *link_starts;
};

INLINE void member_live(struct scene *scene, const struct member_parts *parts, bool is_step, size_t slot)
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
    } else {
        member_act(&scene->params, scene->cue.deed, &me, &run);
    }
    member_keep_inside(scene, &me, &run);
    member_store(&scene->members, slot, &me);
#ifdef CELL_FIELDS
    UNROLL
    for (int sort = 0; sort < DEPOSIT_SORTS; sort++) {
        deposit_cells(parts->deposits, scene->slots, sort)[slot] = run.deposit_cells[sort];
        deposit_values(parts->deposits, scene->slots, sort)[slot] = run.deposit_values[sort];
    }
#endif
#ifdef MAX_AGENTS
    parts->fates[slot] = !run.dies;
    parts->fates[scene->member_count + slot] = run.births;
#endif
    run_close(&run, scene);
}

INLINE void members_live(struct scene *scene)
{
    GLOBAL struct store *store = scene->store;
    struct member_parts parts = {.deposits = store_part(store, PART_DEPOSITS),
                                 .fates = store_words(store, PART_FATES),
                                 .targets = store_words(store, PART_TARGETS),
                                 .holders = store_words(store, PART_HOLDERS),
                                 .link_starts = store_words(store, PART_LINKS)};
    senses_find(scene, &parts.senses);
    if (scene->cue.deed != DEED_STEP) {
        EACH_ITEM (slot, scene->cue, scene->member_count)
            member_live(scene, &parts, false, slot);
        return;
    }
    VECTORISED
    EACH_ITEM (slot, scene->cue, scene->member_count)
        member_live(scene, &parts, true, slot);
}

#endif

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

INLINE void members_live(struct scene *scene, bool is_step)
{
    __attribute__((unused)) GLOBAL char *deposits = store_part(scene->store, PART_DEPOSITS);
    __attribute__((unused)) GLOBAL uint32_t *fates = store_words(scene->store, PART_FATES),
                                            *targets = store_words(scene->store, PART_TARGETS),
                                            *holders = store_words(scene->store, PART_HOLDERS),
                                            *link_starts = store_words(scene->store, PART_LINKS);
    struct sense_planes planes;
    senses_find(scene, &planes);
    VECTORISED
    EACH_ITEM (slot, scene->cue, scene->member_count) {
        Member me;
        Senses senses;
        Run run;
        member_load(&scene->members, slot, &me);
        member_open_run(&run, scene, ROLE_MEMBER, &me, (uint32_t)slot);
#ifdef HAS_LINKS
        run.degree = (int)(link_starts[slot + 1] - link_starts[slot]);
#endif
#ifdef CLAIMS
        if (is_step)
            claims_tell(scene, targets, holders, &run);
#endif
        if (is_step) {
            senses_load(&planes, slot, &senses);
            update_member(&scene->params, &me, &senses, &run);
        } else {
            member_act(&scene->params, scene->cue.deed, &me, &run);
        }
        member_keep_inside(scene, &me, &run);
        member_store(&scene->members, slot, &me);
#ifdef CELL_FIELDS
        UNROLL
        for (int sort = 0; sort < DEPOSIT_SORTS; sort++) {
            deposit_cells(deposits, scene->slots, sort)[slot] = run.deposit_cells[sort];
            deposit_values(deposits, scene->slots, sort)[slot] = run.deposit_values[sort];
        }
#endif
#ifdef MAX_AGENTS
        fates[slot] = !run.dies;
        fates[scene->member_count + slot] = run.births;
#endif
        run_close(&run, scene);
    }
}

#endif

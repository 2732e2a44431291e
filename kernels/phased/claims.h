/* Exclusive claims. Of those who want one target, the agent with the lowest random priority wins, and then the oldest.
 * Expects the model's rules. */
#ifndef PHASED_CLAIMS_H
#define PHASED_CLAIMS_H

#include "phased/senses.h"

INLINE void claims_make(struct scene *scene)
{
    GLOBAL uint32_t *targets = store_words(scene->store, PART_TARGETS);
    struct sense_planes planes;
    senses_find(scene, &planes);
    EACH_ITEM (slot, scene->cue, scene->member_count) {
        Member me;
        Senses senses;
        Run run;
        member_load(&scene->members, slot, &me);
        senses_load(&planes, slot, &senses);
        member_open_run(&run, scene, ROLE_CLAIM, &me, (uint32_t)slot);
        claim(&scene->params, &me, &senses, &run);
        targets[slot] = run.target;
        run_close(&run, scene);
    }
}

INLINE uint64_t claim_rank(const struct scene *scene, uint32_t slot)
{
    uint32_t id = (uint32_t)scene->members.id[slot];
    struct philox block = philox_draw(scene->seed, id, scene->cue.tick, STREAM_STEP + ROLE_PRIORITY, 0);
    return (uint64_t)block.word[0] << 32 | id;
}

/* The holder only ever gets better, so the last is the same in any order. */
INLINE void claims_contest(const struct scene *scene)
{
    GLOBAL const uint32_t *targets = store_words(scene->store, PART_TARGETS);
    GLOBAL uint32_t *holders = store_words(scene->store, PART_HOLDERS);
    EACH_ITEM (item, scene->cue, scene->member_count) {
        uint32_t slot = (uint32_t)item, expected = 0;
        for (bool goes_on = targets[slot] != NO_PLACE; goes_on;) {
            uint32_t holder = shared_swap_if(&holders[targets[slot]], expected, slot + 1);
            goes_on = holder != expected && claim_rank(scene, slot) < claim_rank(scene, holder - 1);
            expected = holder;
        }
    }
}

INLINE void claims_tell(const struct scene *scene, GLOBAL const uint32_t *targets, GLOBAL const uint32_t *holders,
                        Run *run)
{
    uint32_t target = targets[run->slot], taker = holders[run->slot];
    run->has_won = target != NO_PLACE && holders[target] == run->slot + 1;
    if (target < scene->slots)
        run->claimed_agent = scene->members.id[target];
#ifdef CELL_FIELDS
    if (target >= scene->slots && target != NO_PLACE) {
        run->claimed_x = (int)(target - scene->slots) % scene->width;
        run->claimed_y = (int)(target - scene->slots) / scene->width;
    }
#endif
    run->taken_by = taker ? scene->members.id[taker - 1] : NOBODY;
}

INLINE void claims_release(const struct scene *scene)
{
    GLOBAL const uint32_t *targets = store_words(scene->store, PART_TARGETS);
    GLOBAL uint32_t *holders = store_words(scene->store, PART_HOLDERS);
    EACH_ITEM (slot, scene->cue, scene->member_count)
        if (targets[slot] != NO_PLACE)
            shared_swap(&holders[targets[slot]], 0);
}

#endif

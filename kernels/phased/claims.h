/* Exclusive claims. Of those who want one target, the agent with the lowest random priority wins, and then the oldest.
 * A priority is a function of the id and the stage, so it is worked out again wherever it is needed, and a target need
 * hold only one word for an atomic to swap. Expects the model's rules. */
#ifndef DROVE_PHASED_CLAIMS_H
#define DROVE_PHASED_CLAIMS_H

#include "phased/routes.h"
#include "phased/senses.h"

DROVE_INLINE void drove_claims_make(struct drove_context *context)
{
    DROVE_GLOBAL uint32_t *targets = drove_store_words(context->store, DROVE_PART_TARGETS);
    struct drove_sense_planes planes;
    drove_senses_find(context, &planes);
    DROVE_EACH_ITEM (slot, context->args, context->member_count) {
        drove_member me;
        Senses senses;
        Run run;
        drove_member_load(&context->members, slot, &me);
        drove_senses_recall(context, &planes, slot, &senses);
        drove_member_open_run(&run, context, DROVE_ROLE_CLAIM, &me, (uint32_t)slot);
        drove_call_claim(&context->params, &me, &senses, &run);
        targets[slot] = run.target;
        drove_run_close(&run, context);
    }
}

DROVE_INLINE uint64_t drove_claim_rank(const struct drove_context *context, uint32_t slot)
{
    uint32_t id = (uint32_t)context->members.id[slot];
    struct drove_philox block =
        drove_philox_draw(context->seed, id, context->args.tick,
                          drove_stream_of(DROVE_STAGE_EVENT(context->args), DROVE_ROLE_PRIORITY, 0), 0);
    return (uint64_t)block.word[0] << 32 | id;
}

#ifndef __OPENCL_VERSION__
/* The holders of 256 targets go together, so that tiles seldom share a line of the cache. Releasing uses it again. */
DROVE_INLINE void drove_claims_route(const struct drove_context *context)
{
    drove_route_scatter(context, 0, drove_store_words(context->store, DROVE_PART_TARGETS), 8);
}
#endif

/* The holder only ever gets better, so the last is the same in any order. */
DROVE_INLINE void drove_claims_resolve(const struct drove_context *context)
{
    DROVE_GLOBAL const uint32_t *targets = drove_store_words(context->store, DROVE_PART_TARGETS);
    DROVE_GLOBAL uint32_t *holders = drove_store_words(context->store, DROVE_PART_HOLDERS);
    DROVE_EACH_ROUTED (item, context, 0) {
        uint32_t slot = (uint32_t)item, expected = 0;
        for (bool goes_on = targets[slot] != DROVE_NO_PLACE; goes_on;) {
            uint32_t holder = drove_shared_swap_if(&holders[targets[slot]], expected, slot + 1);
            goes_on = holder != expected && drove_claim_rank(context, slot) < drove_claim_rank(context, holder - 1);
            expected = holder;
        }
    }
}

DROVE_INLINE void drove_claims_report(const struct drove_context *context, DROVE_GLOBAL const uint32_t *targets,
                                      DROVE_GLOBAL const uint32_t *holders, Run *run)
{
    uint32_t target = targets[run->slot], taker = holders[run->slot];
    run->has_won = target != DROVE_NO_PLACE && holders[target] == run->slot + 1;
    if (target < context->slots)
        run->claimed_agent = context->members.id[target];
#ifdef DROVE_CELL_FIELDS
    if (target >= context->slots && target != DROVE_NO_PLACE) {
        run->claimed_x = (int)(target - context->slots) % context->width;
        run->claimed_y = (int)(target - context->slots) / context->width;
    }
#endif
    run->taken_by = taker ? context->members.id[taker - 1] : NOBODY;
}

DROVE_INLINE void drove_claims_release(const struct drove_context *context)
{
    DROVE_GLOBAL const uint32_t *targets = drove_store_words(context->store, DROVE_PART_TARGETS);
    DROVE_GLOBAL uint32_t *holders = drove_store_words(context->store, DROVE_PART_HOLDERS);
    DROVE_EACH_ROUTED (slot, context, 0)
        if (targets[slot] != DROVE_NO_PLACE)
            drove_shared_swap(&holders[targets[slot]], 0);
}

#endif

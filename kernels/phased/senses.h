/* What sensing has in common, whether neighbours are found in bins or along links. Expects the model's rules. */
#ifndef DROVE_PHASED_SENSES_H
#define DROVE_PHASED_SENSES_H

#include "phased/stage_rules.h"

/* A call of one of a member's rules. */
DROVE_INLINE void drove_member_open_run(Run *run, const struct drove_context *context, uint32_t role,
                                        const drove_member *me, uint32_t slot)
{
    drove_run_open(run, context, role, (uint32_t)me->id, slot, context->member_count);
#ifdef DROVE_HAS_POSITIONS
    run->x = (int)me->x;
    run->y = (int)me->y;
    run->reach = REACH;
#endif
}

#ifdef SENSES
#define SENSE(type, name) DROVE_GLOBAL type *name;
struct drove_sense_planes {
    SENSES
};
#undef SENSE

DROVE_INLINE void drove_senses_find(const struct drove_context *context, struct drove_sense_planes *planes)
{
    DROVE_GLOBAL char *next = drove_store_part(context->store, DROVE_PART_SENSES);
#define SENSE(type, name) planes->name = (DROVE_GLOBAL type *)next, next += context->slots * sizeof(type);
    SENSES
#undef SENSE
}

DROVE_INLINE void drove_senses_load(const struct drove_sense_planes *planes, size_t slot, Senses *senses)
{
#define SENSE(type, name) senses->name = planes->name[slot];
    SENSES
#undef SENSE
}

DROVE_INLINE void drove_senses_store(const struct drove_sense_planes *planes, size_t slot, const Senses *senses)
{
#define SENSE(type, name) planes->name[slot] = senses->name;
    SENSES
#undef SENSE
}

#else
struct drove_sense_planes {
    char drove_never_empty;
};

DROVE_INLINE void drove_senses_find(const struct drove_context *context, struct drove_sense_planes *planes)
{
    planes->drove_never_empty = 0;
}

DROVE_INLINE void drove_senses_load(const struct drove_sense_planes *planes, size_t slot, Senses *senses)
{
    senses->drove_never_empty = 0;
}
#endif

/* What the member has sensed in this stage, which is zeros if the stage has no rule for that. */
DROVE_INLINE void drove_senses_recall(const struct drove_context *context, const struct drove_sense_planes *planes,
                                      size_t slot, Senses *senses)
{
    if (DROVE_STAGE_HAS(context, DROVE_PHASE_SENSE))
        drove_senses_load(planes, slot, senses);
    else
        *senses = (Senses){0};
}

#endif

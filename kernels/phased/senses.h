/* What sensing has in common, whether neighbours are found in bins or along links. Expects the model's rules. */
#ifndef PHASED_SENSES_H
#define PHASED_SENSES_H

#include "phased/run.h"

/* A call of one of a member's rules. */
INLINE void member_open_run(Run *run, const struct scene *scene, uint32_t role, const Member *me, uint32_t slot)
{
    run_open(run, scene, role, (uint32_t)me->id, slot, scene->member_count);
#ifdef HAS_POSITIONS
    run->x = (int)me->x;
    run->y = (int)me->y;
    run->reach = REACH;
#endif
}

#ifdef SENSES
#define SENSE(type, name) GLOBAL type *name;
struct sense_planes {
    SENSES
};
#undef SENSE

INLINE void senses_find(const struct scene *scene, struct sense_planes *planes)
{
    GLOBAL char *next = store_part(scene->store, PART_SENSES);
#define SENSE(type, name) planes->name = (GLOBAL type *)next, next += scene->slots * sizeof(type);
    SENSES
#undef SENSE
}

INLINE void senses_load(const struct sense_planes *planes, size_t slot, Senses *senses)
{
#define SENSE(type, name) senses->name = planes->name[slot];
    SENSES
#undef SENSE
}

INLINE void senses_store(const struct sense_planes *planes, size_t slot, const Senses *senses)
{
#define SENSE(type, name) planes->name[slot] = senses->name;
    SENSES
#undef SENSE
}

#else
struct sense_planes {
    char never_empty;
};

INLINE void senses_find(const struct scene *scene, struct sense_planes *planes)
{
    planes->never_empty = 0;
}

INLINE void senses_load(const struct sense_planes *planes, size_t slot, Senses *senses)
{
    senses->never_empty = 0;
}
#endif

#endif

/* Members side by side in the lanes of a vector. Each lane meets its neighbours in the order that it would alone, so
 * its sums round as they would on any other processor. Expects the model's rules. */
#ifndef DROVE_PHASED_LANES_HOST_H
#define DROVE_PHASED_LANES_HOST_H

#include "phased/senses.h"

#ifdef DROVE_ISA_AVX512
enum { DROVE_SENSE_LANES = 16 };
#else
enum { DROVE_SENSE_LANES = 8 };
#endif

#define FIELD(type, name, help) type name[DROVE_SENSE_LANES];
#define SENSE(type, name) type name[DROVE_SENSE_LANES];
struct drove_sense_lanes {
    struct {
        FIELD(int, id, ) DROVE_MEMBER_FIELDS
    } members;
    struct {
        SENSES
    } senses;
    uint32_t slots[DROVE_SENSE_LANES];
};
#undef FIELD
#undef SENSE

DROVE_INLINE void drove_lane_fill(struct drove_sense_lanes *lanes, int lane, const struct drove_member_planes *planes,
                                  size_t place, uint32_t slot)
{
#define FIELD(type, name, help) lanes->members.name[lane] = planes->name[place];
#define SENSE(type, name) lanes->senses.name[lane] = 0;
    FIELD(int, id, )
    DROVE_MEMBER_FIELDS SENSES
#undef FIELD
#undef SENSE
        lanes->slots[lane] = slot;
}

DROVE_INLINE void drove_lane_load(const struct drove_sense_lanes *lanes, int lane, drove_member *me, Senses *senses)
{
#define FIELD(type, name, help) me->name = lanes->members.name[lane];
#define SENSE(type, name) senses->name = lanes->senses.name[lane];
    FIELD(int, id, ) DROVE_MEMBER_FIELDS SENSES
#undef FIELD
#undef SENSE
}

DROVE_INLINE void drove_lane_store(struct drove_sense_lanes *lanes, int lane, const Senses *senses)
{
#define SENSE(type, name) lanes->senses.name[lane] = senses->name;
    SENSES
#undef SENSE
}

#endif

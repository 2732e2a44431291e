/* Members side by side in the lanes of a vector. Each lane meets its neighbours in the order that it would alone, so
 * its sums round as they would on any other processor. Expects the model's rules. */
#ifndef PHASED_LANES_HOST_H
#define PHASED_LANES_HOST_H

#include "phased/senses.h"

#ifdef ISA_AVX512
enum { SENSE_LANES = 16 };
#else
enum { SENSE_LANES = 8 };
#endif

#define FIELD(type, name, help) type name[SENSE_LANES];
#define SENSE(type, name) type name[SENSE_LANES];
struct sense_lanes {
    struct {
        FIELD(int, id, ) MEMBER_FIELDS
    } members;
    struct {
        SENSES
    } senses;
    uint32_t slots[SENSE_LANES];
};
#undef FIELD
#undef SENSE

INLINE void lane_board(struct sense_lanes *lanes, int lane, const struct member_planes *planes, size_t place,
                       uint32_t slot)
{
#define FIELD(type, name, help) lanes->members.name[lane] = planes->name[place];
#define SENSE(type, name) lanes->senses.name[lane] = 0;
    FIELD(int, id, )
    MEMBER_FIELDS SENSES
#undef FIELD
#undef SENSE
        lanes->slots[lane] = slot;
}

INLINE void lane_load(const struct sense_lanes *lanes, int lane, Member *me, Senses *senses)
{
#define FIELD(type, name, help) me->name = lanes->members.name[lane];
#define SENSE(type, name) senses->name = lanes->senses.name[lane];
    FIELD(int, id, ) MEMBER_FIELDS SENSES
#undef FIELD
#undef SENSE
}

INLINE void lane_store(struct sense_lanes *lanes, int lane, const Senses *senses)
{
#define SENSE(type, name) lanes->senses.name[lane] = senses->name;
    SENSES
#undef SENSE
}

#endif

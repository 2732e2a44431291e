/* How tiles share a phase in which several members may write to one place, with no atomics. Each place is in a bucket,
 * and each bucket belongs to one tile. A first phase sorts every unit of members by the bucket that each will write
 * to, which is its route. In the next, a tile goes through its own buckets of every unit, so it meets the members that
 * write to one place in the order of their slots.
 *
 * A lone thread needs no route, and a device has atomics. */
#ifndef DROVE_PHASED_ROUTES_H
#define DROVE_PHASED_ROUTES_H

#include "phased/run.h"

#ifdef __OPENCL_VERSION__
#define DROVE_EACH_ROUTED(slot, context, route) DROVE_EACH_ITEM (slot, (context)->args, (context)->member_count)
#else
/* It scatters neighbouring keys over the buckets, so that a crowd does not fall to one tile. */
#define DROVE_SCATTERING_MULTIPLIER 0x9E3779B9U

enum { DROVE_BUCKET_SHIFT = 32 - DROVE_ROUTE_BUCKET_BITS };

/* A phase may have several routes, such as one for each layer. */
DROVE_INLINE struct drove_route_unit *drove_route_unit_at(const struct drove_context *context, int route, size_t unit)
{
    return context->args.routes + (size_t)route * drove_store_member_units(context->member_count) + unit;
}

DROVE_INLINE size_t drove_members_in_unit(const struct drove_context *context, size_t unit)
{
    size_t left = context->member_count - unit * DROVE_SUM_UNIT;
    return left < DROVE_SUM_UNIT ? left : DROVE_SUM_UNIT;
}

/* A member's bucket is the top bits of its key, once that has been shifted and multiplied. A key of DROVE_NO_PLACE is
 * in none. */
static __attribute__((noinline, unused)) void drove_route_sort(struct drove_route_unit *unit, const uint32_t *keys,
                                                               size_t count, int shift, uint32_t multiplier)
{
    uint16_t routed[DROVE_SUM_UNIT] = {0}, next[DROVE_ROUTE_BUCKETS] = {0};
    uint8_t buckets[DROVE_SUM_UNIT] = {0};
    size_t found = 0;
    for (size_t at = 0; at < count; at++) {
        routed[found] = (uint16_t)at;
        buckets[found] = (uint8_t)((keys[at] >> shift) * multiplier >> DROVE_BUCKET_SHIFT);
        found += keys[at] != DROVE_NO_PLACE;
    }
    for (size_t at = 0; at < found; at++)
        next[buckets[at]]++;
    unit->starts[0] = 0;
    for (int bucket = 0; bucket < DROVE_ROUTE_BUCKETS; bucket++) {
        unit->starts[bucket + 1] = (uint16_t)(unit->starts[bucket] + next[bucket]);
        next[bucket] = unit->starts[bucket];
    }
    for (size_t at = 0; at < found; at++)
        unit->members[next[buckets[at]]++] = routed[at];
}

/* `keys` has one for each member. Those that differ only in their low `shift` bits go to the same tile. */
DROVE_INLINE void drove_route_scatter(const struct drove_context *context, int route, const uint32_t *keys, int shift)
{
    DROVE_EACH_ITEM (unit, context->args, drove_store_member_units(context->member_count))
        drove_route_sort(drove_route_unit_at(context, route, unit), keys + unit * DROVE_SUM_UNIT,
                         drove_members_in_unit(context, unit), shift, DROVE_SCATTERING_MULTIPLIER);
}

/* A tile's part of one unit, or else all the members. */
struct drove_route_walk {
    size_t next_unit, base, at, end;
    const uint16_t *members;
};

DROVE_INLINE bool drove_route_next_unit(const struct drove_context *context, int route, struct drove_route_walk *walk)
{
    size_t unit = walk->next_unit++;
    if (!context->args.routes) {
        walk->end = context->member_count;
        return unit == 0;
    }
    if (unit == drove_store_member_units(context->member_count))
        return false;
    const struct drove_route_unit *sorted = drove_route_unit_at(context, route, unit);
    walk->base = unit * DROVE_SUM_UNIT;
    walk->members = sorted->members;
    walk->at = sorted->starts[DROVE_SHARE_FIRST(context->args, DROVE_ROUTE_BUCKETS)];
    walk->end = sorted->starts[DROVE_SHARE_END(context->args, DROVE_ROUTE_BUCKETS)];
    return true;
}

DROVE_INLINE bool drove_route_next_slot(struct drove_route_walk *walk, size_t *slot)
{
    if (walk->at == walk->end)
        return false;
    *slot = walk->members ? walk->base + walk->members[walk->at] : walk->at;
    walk->at++;
    return true;
}

/* The members whose writes are this worker's to make. Some may have none to make. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `slot` is declared here */
#define DROVE_EACH_ROUTED(slot, context, route)                                                         \
    for (struct drove_route_walk drove_walk = {0}; drove_route_next_unit(context, route, &drove_walk);) \
        for (size_t slot; drove_route_next_slot(&drove_walk, &slot);)
/* NOLINTEND(bugprone-macro-parentheses) */
#endif

#endif

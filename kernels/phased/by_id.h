/* Finding a member by its id, and reading its fields. */
#ifndef DROVE_PHASED_BY_ID_H
#define DROVE_PHASED_BY_ID_H

#include "phased/run.h"

/* Its slot among `count` members with these ids, or DROVE_NO_PLACE. Ids ascend, and none is below its slot. */
DROVE_INLINE uint32_t drove_slot_of_id(DROVE_GLOBAL const int *ids, uint32_t count, int id)
{
#ifdef MAX_AGENTS
    if (id < 0 || count == 0)
        return DROVE_NO_PLACE;
    uint32_t low = 0;
    for (uint32_t high = (uint32_t)id < count ? (uint32_t)id + 1 : count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        low = ids[middle] <= id ? middle : low;
        high = ids[middle] <= id ? high : middle;
    }
    return ids[low] == id ? low : DROVE_NO_PLACE;
#else
    return (uint32_t)id < count ? (uint32_t)id : DROVE_NO_PLACE;
#endif
}

DROVE_INLINE bool drove_id_was_given(const Run *run, int id)
{
    return (uint32_t)id < run->context->store->next_id;
}

#ifdef READS_BY_ID
/* Members are updated in place, so rules read a copy that is made as each stage or action begins. */
DROVE_INLINE void drove_members_copy(const struct drove_context *context)
{
    struct drove_member_planes copy;
    drove_members_find(context->store, DROVE_PART_EARLIER_MEMBERS, &copy);
#define FIELD(type, name, help)                                  \
    DROVE_EACH_ITEM (slot, context->args, context->member_count) \
        copy.name[slot] = context->members.name[slot];
    FIELD(int, id, )
    DROVE_MEMBER_FIELDS
#undef FIELD
    if (context->args.worker == 0)
        context->store->earlier_members = context->member_count;
}

DROVE_INLINE uint32_t drove_earlier_slot(Run *run, int id)
{
    DROVE_GLOBAL struct drove_store *store = run->context->store;
    if (run->context->args.rule == DROVE_RULE_INITIAL) {
        run_fail(run, "an initial_ rule cannot read by id, as the others are not set up yet");
        return DROVE_NO_PLACE;
    }
    return drove_slot_of_id((DROVE_GLOBAL const int *)drove_store_part(store, DROVE_PART_EARLIER_MEMBERS),
                            store->earlier_members, id);
}

/* After a failure it is all zeros. */
DROVE_INLINE drove_member drove_earlier_member(Run *run, uint32_t slot)
{
    struct drove_member_planes copy;
    drove_member member = {0};
    drove_members_find(run->context->store, DROVE_PART_EARLIER_MEMBERS, &copy);
    if (slot != DROVE_NO_PLACE)
        drove_member_load(&copy, slot, &member);
    return member;
}

#ifdef DROVE_HAS_POSITIONS
/* Both tell of the agent as it was when this stage or action began. */
DROVE_INLINE bool is_alive(Run *run, int id)
{
    return drove_earlier_slot(run, id) != DROVE_NO_PLACE;
}

DROVE_INLINE drove_member agent_with_id(Run *run, int id)
{
    uint32_t slot = drove_earlier_slot(run, id);
    if (!drove_id_was_given(run, id))
        run_fail(run, "agent_with_id was given NOBODY, or an id that no agent has had");
    if (slot == DROVE_NO_PLACE)
        run_fail(run, "agent_with_id was given the id of an agent that is not alive; ask is_alive first");
    return drove_earlier_member(run, slot);
}
#else
DROVE_INLINE drove_member node_with_id(Run *run, int id)
{
    uint32_t slot = drove_earlier_slot(run, id);
    if (slot == DROVE_NO_PLACE)
        run_fail(run, "node_with_id was given NOBODY, or an id that no node has");
    return drove_earlier_member(run, slot);
}
#endif
#endif

#endif

/* Which Philox block a draw of a grid, agent or network model reads. All of this is part of every result.
 *
 * The key is the run's seed. In sense() the other member's id is XORed into it, and in an edge's rule that of the node
 * that it leads to, each with any layer above it as in a link. The counter has four words:
 *
 *     entity   a member's id, that of the node that an edge leaves, or a cell's place counted row by row
 *     tick     that a step reaches, or at which an action fires
 *     stream   as below
 *     index    how many draws this call of the rule has already made under this name
 *
 * The stream's bits are:
 *
 *     31 to 29   the role's low three bits
 *     28 to 24   the draw's name, halved where two names share a block
 *     23 and 22  the role's high two bits
 *     21 to 0    the event: the start, a step, or one scheduled action, as common/philox.h numbers them
 *
 * Each field has bits of its own, so two draws that differ in any field read different blocks. A step's first stage has
 * the step's own event, and its later ones those from 10 up. */
#ifndef DROVE_PHASED_COUNTERS_H
#define DROVE_PHASED_COUNTERS_H

#include "common/philox.h"

/* A role keeps apart the rules that one entity may have in one event. Add a new one at the end. */
enum drove_role {
    DROVE_ROLE_MEMBER, /* an agent's or a node's start, step or action */
    DROVE_ROLE_CELL,
    DROVE_ROLE_PAIR, /* sense() */
    DROVE_ROLE_CLAIM,
    DROVE_ROLE_PRIORITY, /* which claimant wins */
    DROVE_ROLE_BIRTH,
    DROVE_ROLE_SHUFFLE, /* the key of draw_place()'s shuffle, whose index is the caller's role */
    DROVE_ROLE_NETWORK, /* generating and rewiring */
    DROVE_ROLE_EDGE,
    DROVE_ROLE_NEW_EDGE, /* initial_edge() */
    DROVE_ROLES_IN_USE
};

enum { DROVE_MAX_ROLES = 32, DROVE_EVENT_BITS = 22 };

/* As many as have an event. */
enum { DROVE_MAX_PHASED_ACTIONS = ((1 << DROVE_EVENT_BITS) - DROVE_STREAM_ACTIONS) / DROVE_STREAMS_PER_ACTION };

enum { DROVE_MAX_STAGES = 1000, DROVE_EVENT_OF_SECOND_STAGE = 10 };

/* A step's stages are counted from 0. */
DROVE_INLINE uint32_t drove_event_of_stage(uint32_t stage)
{
    return stage ? DROVE_EVENT_OF_SECOND_STAGE + stage - 1 : DROVE_STREAM_STEP;
}

DROVE_INLINE uint32_t drove_stage_of_event(uint32_t event)
{
    return event == DROVE_STREAM_STEP ? 0 : event - DROVE_EVENT_OF_SECOND_STAGE + 1;
}

DROVE_INLINE uint32_t drove_stream_of(uint32_t event, uint32_t role, uint32_t name)
{
    return event + (name << 24) + (role % 8 << 29) + (role / 8 << DROVE_EVENT_BITS);
}

#endif

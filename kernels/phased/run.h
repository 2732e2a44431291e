/* What a rule can ask of its run. A Run serves one call of one rule. */
#ifndef DROVE_PHASED_RUN_H
#define DROVE_PHASED_RUN_H

#include "common/shuffle.h"
#include "phased/context.h"
#include "phased/counters.h"

enum { NOBODY = -1 };
#define DROVE_NO_PLACE 0xFFFFFFFFU

/* A model reads the first group, and leaves the rest to the functions below. */
typedef struct {
    uint32_t tick; /* that a step reaches, or at which an action fires */
    int x, y;      /* the cell, or the one that the agent was in when the rule began */
#ifdef DROVE_HAS_SLICES
    int z;
#endif
#ifdef TICK_STAGES
    int round; /* from 0 within ROUNDS, and otherwise 0 */
#endif
    bool is_listed; /* whether a file gives the agents or nodes */
#ifdef READS_STATS
    const Stats *last; /* of the tick before */
#else
    struct drove_this_needs_READS_STATS *last;
#endif
#ifdef TABLE
    const Table *table;
#else
    struct drove_this_needs_TABLE *table;
#endif
#ifdef DROVE_HAS_BINS
#define DROVE_AXIS(axis, field, extent) drove_length d##field;
    DROVE_AXES /* in sense(): dx, dy and any dz, to the other agent by the shortest way */
#undef DROVE_AXIS
    drove_square distance_squared;
#endif
#ifdef DROVE_HAS_LINKS
    int degree;
    float weight; /* in sense(): of the edge */
#endif
#ifdef DROVE_HAS_EDGES
    Edge edge; /* in sense() */
#endif
#ifdef CLAIMS
    int claimed_agent, claimed_x, claimed_y; /* in update_agent(): an id or a cell, or else NOBODY */
    bool has_won;                            /* that claim */
    int taken_by;                            /* the id of the agent that won this one, or NOBODY */
#endif

    const struct drove_context *context;
    uint32_t role, entity, other, slot, count;
    uint32_t draws[DROVE_DRAW_NAMES];
    uintptr_t failure, refusal;
    int reach;
    uint32_t target, births;
    bool dies, has_drawn;
    bool is_left_out; /* by a condition, so that the rule must do nothing (conditions.h) */
#ifdef DROVE_HAS_MESSAGES
    uint32_t sent;
#endif
#ifdef DROVE_HAS_EDGES
    bool is_second_link; /* of an undirected edge, whose rule has asked for any edits already */
#endif
    uint32_t deposit_cells[DROVE_DEPOSIT_LAYERS + 1];
    double deposit_values[DROVE_DEPOSIT_LAYERS + 1];
} Run;

/* For entity number `slot` of `count`. */
DROVE_INLINE void drove_run_open(Run *run, const struct drove_context *context, uint32_t role, uint32_t entity,
                                 uint32_t slot, uint32_t count)
{
    run->tick = context->args.tick;
    run->x = run->y = run->reach = 0;
    run->is_listed = context->is_listed;
#ifdef DROVE_HAS_SLICES
    run->z = 0;
#endif
#ifdef TICK_STAGES
    run->round = context->stage.round;
#endif
#ifdef DROVE_HAS_MESSAGES
    run->sent = 0;
#endif
#ifdef DROVE_HAS_EDGES
    run->edge = (Edge){.weight = 0};
    run->is_second_link = false;
#endif
#ifdef READS_STATS
    run->last = &context->last.stats;
#endif
#ifdef TABLE
    run->table = &context->table;
#endif
#ifdef DROVE_HAS_BINS
#define DROVE_AXIS(axis, field, extent) run->d##field = 0;
    DROVE_AXES
#undef DROVE_AXIS
    run->distance_squared = 0;
#endif
#ifdef DROVE_HAS_LINKS
    run->degree = 0;
    run->weight = 0;
#endif
#ifdef CLAIMS
    run->has_won = false;
    run->taken_by = run->claimed_agent = run->claimed_x = run->claimed_y = NOBODY;
#endif
    run->context = context;
    run->role = role;
    run->entity = entity;
    run->slot = slot;
    run->count = count;
    run->other = run->births = 0;
    run->failure = run->refusal = 0;
    run->target = DROVE_NO_PLACE;
    run->dies = run->has_drawn = run->is_left_out = false;
    UNROLL
    for (int name = 0; name < DROVE_DRAW_NAMES / 2; name++)
        run->draws[name] = run->draws[name + DROVE_DRAW_NAMES / 2] = 0;
    UNROLL
    for (int deposit = 0; deposit < DROVE_DEPOSIT_LAYERS; deposit++) {
        run->deposit_cells[deposit] = DROVE_NO_PLACE;
        run->deposit_values[deposit] = 0;
    }
}

DROVE_INLINE void drove_run_close(const Run *run, struct drove_context *context)
{
    context->failure = run->failure > context->failure ? run->failure : context->failure;
    context->refusal = run->refusal > context->refusal ? run->refusal : context->refusal;
}

/* End this run alone as failed, at this tick. The message must be a literal. */
DROVE_INLINE void run_fail(Run *run, drove_message message)
{
    run->failure = run->failure ? run->failure : drove_message_number(message);
}

/* From an action: say that it did nothing. The run goes on, and stays ok. */
DROVE_INLINE void run_refuse(Run *run, drove_message message)
{
    run->refusal = drove_message_number(message);
}

DROVE_INLINE uint32_t drove_run_name_of(Run *run, int name)
{
    if ((uint32_t)name >= DROVE_DRAW_NAMES)
        run_fail(run, "a draw's name must be from 0 to 31");
    return (uint32_t)name % DROVE_DRAW_NAMES;
}

/* Each name's draws are numbered afresh in each call of a rule. In sense(), the other's id is part of the key.
 * Two names share a block, so that the compiler can work it out once for both. */
DROVE_INLINE uint64_t draw_bits(Run *run, int name)
{
    uint32_t at = drove_run_name_of(run, name), count = run->draws[at]++;
    run->has_drawn = true;
    uint32_t stream = drove_stream_of(run->context->args.stream, run->role, at / 2);
#if defined(DROVE_SKIPS_UPDATES) && !defined(__OPENCL_VERSION__)
    struct drove_draws_ahead *ahead = run->context->draws_ahead;
    if (run->role == DROVE_ROLE_MEMBER && ahead && count == 0 && drove_draws_ahead_have(ahead, stream))
        return drove_draws_ahead_bits(ahead, at % 2);
#endif
    struct drove_philox block =
        drove_philox_draw(run->context->seed ^ run->other, run->entity, run->tick, stream, count);
    return at % 2 ? (uint64_t)block.word[3] << 32 | block.word[2] : (uint64_t)block.word[1] << 32 | block.word[0];
}

/* This cell's or member's place, from 0, in a shuffle of them all. Exactly k of them have a place below k. */
DROVE_INLINE int draw_place(Run *run, int name)
{
    const struct drove_context *context = run->context;
#ifdef DROVE_HAS_EDGES
    if (run->role == DROVE_ROLE_EDGE || run->role == DROVE_ROLE_NEW_EDGE) {
        run_fail(run, "draw_place is not for an edge's rule");
        return 0;
    }
#endif
    run->has_drawn = true;
    uint32_t stream = drove_stream_of(context->args.stream, DROVE_ROLE_SHUFFLE, drove_run_name_of(run, name));
    struct drove_philox block = drove_philox_draw(context->seed, 0, run->tick, stream, run->role);
    uint64_t key = (uint64_t)block.word[1] << 32 | block.word[0];
#ifndef __OPENCL_VERSION__
    if (context->places)
        return (int)drove_place_of(context->places, run->slot, run->count, key);
#endif
    return (int)drove_shuffled(run->slot, run->count, key);
}

#include "drove/draws.h"

#ifdef DROVE_CELL_FIELDS
DROVE_INLINE uint32_t drove_run_wrap(int place, int offset, int side)
{
    int moved = place + offset % side;
    return (uint32_t)(moved < 0 ? moved + side : moved < side ? moved : moved - side);
}
#endif

#if defined(DROVE_HAS_SLICES)
#include "phased/slices.h"
#elif defined(DROVE_CELL_FIELDS)
/* A field of the cell at an offset, as the stage found it. Beyond a BOUNDED edge it is 0. */
#define NEAR(run, field, dx, dy) (+(run)->context->cells.field[drove_run_near(run, dx, dy)])

DROVE_INLINE int drove_run_near(Run *run, int dx, int dy)
{
    bool is_near = dx >= -run->reach && dx <= run->reach && dy >= -run->reach && dy <= run->reach;
    if (!is_near)
        run_fail(run, "NEAR looked further than the rule may: see REACH in the manual");
    int stride = (int)run->context->stride;
    return run->y * stride + run->x + (is_near ? dy * stride + dx : 0);
}

DROVE_INLINE bool is_inside(const Run *run, int dx, int dy)
{
    return BOUNDARY == TORUS || (((uint32_t)run->x + (uint32_t)dx < (uint32_t)run->context->width) &
                                 ((uint32_t)run->y + (uint32_t)dy < (uint32_t)run->context->height));
}
#endif

#endif

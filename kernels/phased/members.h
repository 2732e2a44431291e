/* The phase in which each agent or node changes its own fields. Expects the model's rules. */
#ifndef DROVE_PHASED_MEMBERS_H
#define DROVE_PHASED_MEMBERS_H

#include "phased/senses.h"
#ifdef DROVE_SKIPS_UPDATES
#include "phased/conditions.h"
#endif
#ifdef CLAIMS
#include "phased/claims.h"
#endif
#ifdef DROVE_CELL_FIELDS
#include "phased/deposits.h"
#endif

#ifdef DROVE_HAS_POSITIONS
/* Just short of the far edge: as a double, or else both as a float and as a whole number. */
#define DROVE_POSITION_LIMIT(position) (sizeof(position) == sizeof(double) ? 1 - 0x1p-53 : 1 - 0x1p-23)

DROVE_INLINE double drove_position_inside(double position, double side, double limit, Run *run)
{
    if (!(absolute(position) < DROVE_MATHS_INFINITY))
        run_fail(run, DROVE_DIMENSIONS == 2 ? "an agent's x or y is not a finite number"
                                            : "an agent's x, y or z is not a finite number");
    position -= BOUNDARY == TORUS ? side * round_down(position / side) : 0;
    position = position > 0 ? position : 0;
    return position < side * limit ? position : side * limit;
}
#endif

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
DROVE_INLINE void drove_member_keep_inside(const struct drove_context *context, drove_member *me, Run *run)
{
#ifdef DROVE_HAS_POSITIONS
    /* NOLINTBEGIN(bugprone-narrowing-conversions): a position has the model's own type */
#define DROVE_AXIS(axis, field, extent) \
    me->field = drove_position_inside(me->field, context->params.extent, DROVE_POSITION_LIMIT(me->field), run);
    DROVE_AXES
#undef DROVE_AXIS
    /* NOLINTEND(bugprone-narrowing-conversions) */
#endif
}
#pragma GCC diagnostic pop

/* The model's actions are called by name here, so the locals have the prefix too: any other could hide one. */
DROVE_INLINE void drove_member_act(const Params *drove_params, int drove_rule, drove_member *drove_me, Run *drove_run)
{
#ifdef DROVE_HAS_REWIRING
    int drove_action = DROVE_RULE_REWIRE + 1;
#else
    int drove_action = 0;
#endif
    (void)drove_action;
#ifndef DROVE_CELL_FIELDS
    if (drove_rule == DROVE_RULE_INITIAL)
        drove_initial_member(drove_params, drove_me, drove_run);
#endif
#define ACTION(id, help)              \
    if (drove_rule == drove_action++) \
        id(drove_params, drove_me, drove_run);
    ACTIONS
#undef ACTION
}

#ifdef DROVE_CELL_FIELDS
/* An agent has no cell until initial_agent has placed it. The rule is pure, so it is called once to learn the cell, and
 * then again from there. The compiler drops whatever part of the first call does not lead to the position. */
DROVE_INLINE void drove_start_in_own_cell(const struct drove_context *context, drove_member *me, Run *run)
{
#ifdef __OPENCL_VERSION__
    const uint32_t listed = 0; /* the host starts runs that have an input */
#else
    const uint32_t listed = context->store->is_listed;
#endif
    uint32_t slot = run->slot;
    int first_x = listed ? run->x : 0, first_y = listed ? run->y : 0;
    drove_member placed = *me;
    drove_initial_member(&context->params, &placed, run);
    drove_member_keep_inside(context, &placed, run);
    int x = listed & DROVE_LISTS_X ? first_x : (int)placed.x, y = listed & DROVE_LISTS_Y ? first_y : (int)placed.y;
    /* A rule that gives its own position as a deposit's offset has taken the offset to be from (0, 0), and would
     * deposit in the wrong cell. This has a bit for each such deposit that is too far off to be so by chance. */
    uint32_t own_cell = drove_cell_pack((uint32_t)x, (uint32_t)y), doubtful = 0;
    for (int deposit = 0; deposit < DROVE_DEPOSIT_LAYERS; deposit++) {
        bool is_far = x - first_x > DROVE_MAX_REACH || y - first_y > DROVE_MAX_REACH;
        doubtful |= (uint32_t)(is_far && run->deposit_cells[deposit] == own_cell) << deposit;
#ifdef __OPENCL_VERSION__
        drove_deposit_cells(drove_store_part(context->store, DROVE_PART_DEPOSITS), context->slots, deposit)[slot] =
            DROVE_NO_PLACE;
#endif
    }
    drove_member_open_run(run, context, DROVE_ROLE_MEMBER, me, slot);
    run->x = x;
    run->y = y;
    drove_initial_member(&context->params, me, run);
    placed = *me;
    drove_member_keep_inside(context, &placed, run);
    if ((!(listed & DROVE_LISTS_X) && (int)placed.x != x) || (!(listed & DROVE_LISTS_Y) && (int)placed.y != y))
        run_fail(run,
                 "in initial_agent, NEAR, run->x and run->y follow from the position, so cannot choose it; use AT");
    for (int deposit = 0; deposit < DROVE_DEPOSIT_LAYERS; deposit++)
        if ((doubtful >> deposit & 1U) && run->deposit_cells[deposit] != own_cell)
            run_fail(run, "in initial_agent, DEPOSIT goes from the cell that the agent starts in; give 0, 0 for that");
}
#endif

/* What the phase reads and writes beside the members. */
struct drove_member_parts {
    struct drove_sense_planes senses;
    DROVE_GLOBAL char *deposits;
    DROVE_GLOBAL uint32_t *turnover, *targets, *holders, *link_starts;
};

/* Members' new state, on its way to the planes. The compiler can see that no rule reads it. */
#ifdef __OPENCL_VERSION__
enum { DROVE_BATCH_MEMBERS = 1 };
#else
enum { DROVE_BATCH_MEMBERS = 128 };
#endif

#define FIELD(type, name, help) type name[DROVE_BATCH_MEMBERS];
struct drove_member_batch {
    struct {
        DROVE_MEMBER_FIELDS
    } fields;
    uint32_t deposit_cells[DROVE_DEPOSIT_LAYERS + 1][DROVE_BATCH_MEMBERS], lives[DROVE_BATCH_MEMBERS],
        births[DROVE_BATCH_MEMBERS];
    double deposit_values[DROVE_DEPOSIT_LAYERS + 1][DROVE_BATCH_MEMBERS];
};
#undef FIELD

DROVE_INLINE void drove_member_advance(struct drove_context *context, const struct drove_member_parts *parts,
                                       bool is_step, size_t slot, struct drove_member_batch *batch, size_t at)
{
    drove_member me;
    Senses senses;
    Run run;
    drove_member_load(&context->members, slot, &me);
    drove_member_open_run(&run, context, DROVE_ROLE_MEMBER, &me, (uint32_t)slot);
#ifdef DROVE_HAS_LINKS
    run.degree = (int)(parts->link_starts[slot + 1] - parts->link_starts[slot]);
#endif
#ifdef CLAIMS
    if (is_step && DROVE_STAGE_HAS(context, DROVE_PHASE_CLAIM))
        drove_claims_report(context, parts->targets, parts->holders, &run);
#endif
    if (is_step) {
        drove_senses_recall(context, &parts->senses, slot, &senses);
#ifdef DROVE_SKIPS_UPDATES
        drove_update_if_due(context, &me, &senses, &run);
#else
        drove_call_update_member(&context->params, &me, &senses, &run);
#endif
#ifdef DROVE_CELL_FIELDS
    } else if (context->args.rule == DROVE_RULE_INITIAL) {
        drove_start_in_own_cell(context, &me, &run);
#endif
    } else {
        drove_member_act(&context->params, context->args.rule, &me, &run);
    }
    drove_member_keep_inside(context, &me, &run);
#define FIELD(type, name, help) batch->fields.name[at] = me.name;
    DROVE_MEMBER_FIELDS
#undef FIELD
    UNROLL
    for (int deposit = 0; deposit < DROVE_DEPOSIT_LAYERS; deposit++) {
        batch->deposit_cells[deposit][at] = run.deposit_cells[deposit];
        batch->deposit_values[deposit][at] = run.deposit_values[deposit];
    }
    batch->lives[at] = !run.dies;
    batch->births[at] = run.births;
    drove_run_close(&run, context);
}

#define DROVE_BATCH_COPY(to, from, count)   \
    for (size_t at = 0; at < (count); at++) \
        (to)[at] = (from)[at];

DROVE_INLINE void drove_batch_store(const struct drove_context *context, const struct drove_member_parts *parts,
                                    const struct drove_member_batch *batch, size_t first, size_t count)
{
#define FIELD(type, name, help) DROVE_BATCH_COPY(context->members.name + first, batch->fields.name, count)
    DROVE_MEMBER_FIELDS /* NOLINT(clang-analyzer-core.uninitialized.Assign): some entry of the stages has filled it */
#undef FIELD
#if defined(DROVE_CELL_FIELDS) && !defined(__OPENCL_VERSION__)
        for (int deposit = 0; deposit < DROVE_DEPOSIT_LAYERS; deposit++){DROVE_BATCH_COPY(
            drove_deposit_cells(parts->deposits, context->slots, deposit) + first, batch->deposit_cells[deposit],
            count) DROVE_BATCH_COPY(drove_deposit_values(parts->deposits, context->slots, deposit) + first,
                                    batch->deposit_values[deposit], count)}
#endif
#ifdef MAX_AGENTS
    DROVE_BATCH_COPY(parts->turnover + first, batch->lives, count)
        DROVE_BATCH_COPY(parts->turnover + context->member_count + first, batch->births, count)
#endif
}

DROVE_INLINE void drove_find_member_parts(const struct drove_context *context, struct drove_member_parts *parts)
{
    parts->deposits = drove_store_part(context->store, DROVE_PART_DEPOSITS);
    parts->turnover = drove_store_words(context->store, DROVE_PART_TURNOVER);
    parts->targets = drove_store_words(context->store, DROVE_PART_TARGETS);
    parts->holders = drove_store_words(context->store, DROVE_PART_HOLDERS);
    parts->link_starts = drove_store_words(context->store, DROVE_PART_LINKS);
    drove_senses_find(context, &parts->senses);
}

#ifdef __OPENCL_VERSION__
DROVE_INLINE void drove_members_advance(struct drove_context *context)
{
    /* Volatile, so that nothing that follows from it is held through the rule either. */
    for (volatile uint32_t slot = context->args.worker; slot < context->member_count; slot += context->args.workers) {
        struct drove_member_parts parts;
        struct drove_member_batch batch;
#ifdef DROVE_CELL_FIELDS
        for (int deposit = 0; deposit < DROVE_DEPOSIT_LAYERS; deposit++)
            drove_deposit_cells(drove_store_part(context->store, DROVE_PART_DEPOSITS), context->slots, deposit)[slot] =
                DROVE_NO_PLACE;
#endif
        drove_context_reload(context);
        drove_find_member_parts(context, &parts);
        drove_member_advance(context, &parts, context->args.rule == DROVE_RULE_STEP, slot, &batch, 0);
        drove_context_reload(context);
        drove_find_member_parts(context, &parts);
        drove_batch_store(context, &parts, &batch, slot, 1);
    }
}
#else
#ifdef DROVE_SKIPS_UPDATES
/* A bit for each of some nodes, which is set if it is to be updated or checked. */
DROVE_INLINE uint32_t drove_nodes_due(const struct drove_context *context, const struct drove_member_parts *parts,
                                      size_t first, uint32_t count)
{
    uint32_t due = 0, period = drove_check_period(context);
    DROVE_VECTORISED
    for (uint32_t at = 0; at < count; at++) {
        drove_member me;
        Senses senses;
        drove_member_load(&context->members, first + at, &me);
        drove_senses_recall(context, &parts->senses, first + at, &senses);
        due |= (uint32_t)drove_is_updated(&context->params, &me, &senses) << at;
    }
    for (uint32_t at = drove_slots_to_check(context, period, (uint32_t)first); at < count; at += period)
        due |= 1U << at;
    return due;
}

/* By its bits, since a tally may tell one zero from the other. */
DROVE_INLINE bool drove_batch_changes_node(const struct drove_context *context, const struct drove_member_batch *batch,
                                           size_t slot)
{
    bool differs = false;
#define FIELD(type, name, help) \
    differs |= __builtin_memcmp(batch->fields.name, &context->members.name[slot], sizeof(type)) != 0;
    DROVE_MEMBER_FIELDS
#undef FIELD
    return differs;
}

/* A node's id is its slot. */
DROVE_INLINE void drove_nodes_step_listed(struct drove_context *context, const struct drove_member_parts *parts,
                                          struct drove_draws_ahead *ahead, size_t count)
{
    uint32_t *changes = drove_store_words(context->store, DROVE_PART_CHANGES);
    ahead->stream = 0;
    for (size_t at = 0; at < count; at++) {
        struct drove_member_batch batch;
        size_t slot = ahead->ids[at];
        if (ahead->stream != ahead->wanted)
            drove_draws_ahead_fill(ahead, context->seed, context->args.tick, count);
        ahead->at = (uint32_t)at;
        drove_member_advance(context, parts, true, slot, &batch, 0);
        changes[slot / DROVE_MARKS_IN_A_WORD] |= (uint32_t)drove_batch_changes_node(context, &batch, slot)
                                                 << slot % DROVE_MARKS_IN_A_WORD;
        drove_batch_store(context, parts, &batch, slot, 1);
    }
}

DROVE_INLINE void drove_nodes_step_due(struct drove_context *context, const struct drove_member_parts *parts)
{
    struct drove_draws_ahead ahead = {0};
    size_t count = 0;
    context->draws_ahead = &ahead;
    DROVE_EACH_ITEM (word, context->args, drove_mark_words(context)) {
        size_t first = word * DROVE_MARKS_IN_A_WORD, left = context->member_count - first;
        uint32_t due = left < DROVE_MARKS_IN_A_WORD ? drove_nodes_due(context, parts, first, (uint32_t)left)
                                                    : drove_nodes_due(context, parts, first, DROVE_MARKS_IN_A_WORD);
        for (; due; due &= due - 1)
            ahead.ids[count++] = (uint32_t)first + (uint32_t)__builtin_ctz(due);
        if (count > DROVE_DRAWS_AT_ONCE - DROVE_MARKS_IN_A_WORD || word + 1 == word_end) {
            drove_nodes_step_listed(context, parts, &ahead, count);
            count = 0;
        }
    }
    context->draws_ahead = NULL;
}
#endif

DROVE_INLINE void drove_members_advance(struct drove_context *context)
{
    struct drove_member_parts parts;
    struct drove_places places;
    places.bits = 0;
    drove_find_member_parts(context, &parts);
#ifdef DROVE_SKIPS_UPDATES
    if (context->args.rule == DROVE_RULE_STEP) {
        DROVE_FOR_OWN_ENTRY (context, DROVE_PHASE_MEMBERS)
            drove_nodes_step_due(context, &parts);
        return;
    }
#endif
    DROVE_EACH_ITEM (item, context->args, (context->member_count + DROVE_BATCH_MEMBERS - 1) / DROVE_BATCH_MEMBERS) {
        size_t first = item * DROVE_BATCH_MEMBERS, left = context->member_count - first;
        size_t count = left < DROVE_BATCH_MEMBERS ? left : DROVE_BATCH_MEMBERS;
        struct drove_member_batch batch;
        if (context->args.rule == DROVE_RULE_STEP) {
            DROVE_FOR_OWN_ENTRY (context, DROVE_PHASE_MEMBERS) {
                DROVE_VECTORISED
                for (size_t at = 0; at < count; at++)
                    drove_member_advance(context, &parts, true, first + at, &batch, at);
            }
        } else {
            context->places = &places;
            for (size_t at = 0; at < count; at++)
                drove_member_advance(context, &parts, false, first + at, &batch, at);
            context->places = NULL;
        }
        drove_batch_store(context, &parts, &batch, first, count);
    }
}

#endif

#endif

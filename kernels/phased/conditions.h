/* SENSED_IF and UPDATED_IF, a model's conditions for a member to be sensed and for a node to be updated. Every back end
 * leaves out the others, so results are the same everywhere even if a rule would have had a use for them.
 *
 * They would not be what the model's author meant, though. So in each stage the rule is also called on what is left
 * out for a few members, and the run fails if it does anything. Expects the model's rules. */
#ifndef DROVE_PHASED_CONDITIONS_H
#define DROVE_PHASED_CONDITIONS_H

#include "phased/senses.h"

enum { DROVE_FEWEST_CHECKED = 8, DROVE_LONGEST_CHECK_PERIOD = 1024 };

/* The host finds where a condition holds for so many members at once, as the bits of a word. */
enum { DROVE_MARKS_IN_A_WORD = 32 };

DROVE_INLINE size_t drove_mark_words(const struct drove_context *context)
{
    return (context->member_count + DROVE_MARKS_IN_A_WORD - 1) / DROVE_MARKS_IN_A_WORD;
}

/* One slot in so many is checked, and each has its turn within as many ticks. It is a power of two. */
DROVE_INLINE uint32_t drove_check_period(const struct drove_context *context)
{
    uint32_t period = DROVE_LONGEST_CHECK_PERIOD;
    while (period > 1 && period * DROVE_FEWEST_CHECKED > context->member_count)
        period /= 2;
    return period;
}

/* How far it is from a slot to the next that is checked, or 0 if it is checked itself. */
DROVE_INLINE uint32_t drove_slots_to_check(const struct drove_context *context, uint32_t period, uint32_t slot)
{
    return (context->args.tick - slot) & (period - 1);
}

/* Any two NaNs count as the same. */
DROVE_INLINE bool drove_numbers_differ(double a, double b)
{
    return a != b && (a == a || b == b);
}

#ifdef DROVE_HIDES_MEMBERS
DROVE_INLINE bool drove_can_be_sensed(const Params *p, const drove_member *other)
{
    return SENSED_IF;
}

DROVE_INLINE bool drove_slot_can_be_sensed(const struct drove_context *context, size_t slot)
{
    drove_member other;
    drove_member_load(&context->members, slot, &other);
    return drove_can_be_sensed(&context->params, &other);
}

/* `after` is what a hidden neighbour has made of a member's senses. */
DROVE_INLINE void drove_expect_same_senses(struct drove_context *context, const Senses *before, const Senses *after)
{
    bool differ = false;
#define SENSE(type, name) differ |= drove_numbers_differ(before->name, after->name);
    SENSES
#undef SENSE
    if (differ)
        context->failure = drove_message_number(
            "sense used a neighbour that SENSED_IF leaves out; widen the condition, or test it in sense too");
}
#endif

#ifdef DROVE_SKIPS_UPDATES
DROVE_INLINE bool drove_is_updated(const Params *p, const drove_member *me, const Senses *senses)
{
    return UPDATED_IF;
}

/* A draw fails the check too, since it may change the node too seldom for a check to see that. */
DROVE_INLINE void drove_update_if_due(const struct drove_context *context, drove_member *me, const Senses *senses,
                                      Run *run)
{
    drove_member before = *me;
    run->is_left_out = !drove_is_updated(&context->params, me, senses);
    if (run->is_left_out && drove_slots_to_check(context, drove_check_period(context), run->slot))
        return;
    drove_call_update_member(&context->params, me, senses, run);
    if (!run->is_left_out)
        return;
    bool has_acted = run->has_drawn;
#define FIELD(type, name, help) has_acted |= drove_numbers_differ(before.name, me->name);
    DROVE_MEMBER_FIELDS
#undef FIELD
    if (has_acted)
        run_fail(run, "a node that UPDATED_IF leaves out would have changed or made a draw; widen the condition");
}
#endif

#endif

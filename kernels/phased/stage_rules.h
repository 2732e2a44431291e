/* Calling the rule that the stage in hand has for a phase. Expects the model's rules. */
#ifndef DROVE_PHASED_STAGE_RULES_H
#define DROVE_PHASED_STAGE_RULES_H

#include "phased/run.h"

#ifdef TICK_STAGES
/* `drove_target` is what the rule changes: a cell, a member, senses or an edge. The model's rules are called by name
 * here, so the locals have the prefix too: any other could hide one. */
DROVE_INLINE void drove_stage_call(enum drove_phase drove_phase, const Params *drove_params, const void *drove_me,
                                   const void *drove_other, void *drove_target, Run *drove_run)
{
    int drove_entry = drove_run->context->stage.entry;
#define DROVE_ARGUMENTS_OF_CELLS drove_params, (Cell *)drove_target, drove_run
#define DROVE_ARGUMENTS_OF_MEMBERS drove_params, (drove_member *)drove_target, (const Senses *)drove_other, drove_run
#define DROVE_ARGUMENTS_OF_CLAIM drove_params, (const drove_member *)drove_me, (const Senses *)drove_other, drove_run
#define DROVE_ARGUMENTS_OF_SENSE \
    drove_params, (const drove_member *)drove_me, (const drove_member *)drove_other, (Senses *)drove_target, drove_run
#define DROVE_ARGUMENTS_OF_EDGES \
    drove_params, (const drove_member *)drove_me, (const drove_member *)drove_other, (Edge *)drove_target, drove_run
#define DROVE_STAGE_RULE(phase, rule)                           \
    if (drove_phase == DROVE_PHASE_##phase && drove_entry == 0) \
        rule(DROVE_ARGUMENTS_OF_##phase);
#define DROVE_STAGE_END drove_entry--;
#define ROUNDS(count, entries) entries
    TICK_STAGES
#undef DROVE_STAGE_RULE
#undef DROVE_STAGE_END
#undef ROUNDS
        (void)
    drove_entry;
}

#define drove_call_sense(p, me, other, senses, run) drove_stage_call(DROVE_PHASE_SENSE, p, me, other, senses, run)
#define drove_call_claim(p, me, senses, run) drove_stage_call(DROVE_PHASE_CLAIM, p, me, senses, 0, run)
#define drove_call_update_member(p, me, senses, run) drove_stage_call(DROVE_PHASE_MEMBERS, p, 0, senses, me, run)
#define drove_call_update_cell(p, cell, run) drove_stage_call(DROVE_PHASE_CELLS, p, 0, 0, cell, run)
#define drove_call_update_edge(p, from, to, edge, run) drove_stage_call(DROVE_PHASE_EDGES, p, from, to, edge, run)
#else
#define drove_call_sense sense
#define drove_call_claim claim
#define drove_call_update_member drove_update_member
#ifdef DROVE_HAS_CELL_RULES
#define drove_call_update_cell update_cell
#else
#define drove_call_update_cell(p, cell, run) (void)0
#endif
#define drove_call_update_edge(p, from, to, edge, run) (void)0
#endif

#endif

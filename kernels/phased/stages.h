/* The stages of a step. A model without TICK_STAGES has one, with the rules that its kind names.
 *
 * An entry of the list is an EACH_ rule, with any SENSING and CLAIMING rules before it. ROUNDS repeats entries, so a
 * step may have more stages than entries. Whoever reads the list defines DROVE_STAGE_RULE(phase, rule), DROVE_STAGE_END
 * and ROUNDS(count, entries). */
#ifndef DROVE_PHASED_STAGES_H
#define DROVE_PHASED_STAGES_H

#include "phased/counters.h"
#include "phased/phases.h"

#ifdef TICK_STAGES
/* An entry that the model's declarations leave no place for is an error that says what is missing. */
#ifdef DROVE_HAS_CELL_RULES
#define EACH_CELL(rule) DROVE_STAGE_RULE(CELLS, rule) DROVE_STAGE_END
#else
#define EACH_CELL(rule) _Pragma("GCC error \"EACH_CELL is for a grid, or for agents that have LAYERS\"")
#endif

#ifdef DROVE_HAS_POSITIONS
#define EACH_AGENT(rule) DROVE_STAGE_RULE(MEMBERS, rule) DROVE_STAGE_END
#else
#define EACH_AGENT(rule) \
    _Pragma("GCC error \"EACH_AGENT is for agents; a network has EACH_NODE, and a grid EACH_CELL\"")
#endif

#ifdef DROVE_HAS_LINKS
#define EACH_NODE(rule) DROVE_STAGE_RULE(MEMBERS, rule) DROVE_STAGE_END
#else
#define EACH_NODE(rule) \
    _Pragma("GCC error \"EACH_NODE is for a network; agents have EACH_AGENT, and a grid EACH_CELL\"")
#endif

#ifdef DROVE_HAS_EDGES
#define EACH_EDGE(rule) DROVE_STAGE_RULE(EDGES, rule) DROVE_STAGE_END
#else
#define EACH_EDGE(rule) \
    _Pragma("GCC error \"EACH_EDGE needs a network that has EDGE_FIELDS, EDGE_LAYERS or MAX_MEAN_DEGREE\"")
#endif

#ifdef SENSES
#define SENSING(rule) DROVE_STAGE_RULE(SENSE, rule)
#else
#define SENSING(rule) _Pragma("GCC error \"SENSING needs SENSES\"")
#endif

#ifdef CLAIMS
#define CLAIMING(rule) DROVE_STAGE_RULE(CLAIM, rule)
#else
#define CLAIMING(rule) _Pragma("GCC error \"CLAIMING needs #define CLAIMS\"")
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): each is a term of a sum, or a series of statements */
#define DROVE_STAGE_RULE(phase, rule)
#define DROVE_STAGE_END +1
#define ROUNDS(count, entries) entries
enum { DROVE_STAGE_ENTRIES = 0 TICK_STAGES };
#undef ROUNDS
#define ROUNDS(count, entries) +(count) * (0 entries)
enum { DROVE_STEP_STAGES = 0 TICK_STAGES };
#undef DROVE_STAGE_RULE
#undef DROVE_STAGE_END
#define DROVE_STAGE_RULE(phase, rule) +(DROVE_PHASE_##phase == DROVE_PHASE_CELLS ? 1 : 0)
#define DROVE_STAGE_END
enum { DROVE_CELL_UPDATES = 0 TICK_STAGES }; /* in a step */
#undef DROVE_STAGE_RULE
#undef DROVE_STAGE_END
#undef ROUNDS

struct drove_stage {
    int entry, round;
};

/* Before a ROUNDS, `entry` counts stages. This takes out the repeats of its `size` entries, which begin at `first`. */
DROVE_INLINE void drove_stage_fold(struct drove_stage *stage, int first, int size, int rounds)
{
    int past = stage->entry - first;
    if (past >= size * rounds) {
        stage->entry -= size * (rounds - 1);
    } else if (past >= 0) {
        stage->entry = first + past % size;
        stage->round = past / size;
    }
}

DROVE_INLINE struct drove_stage drove_stage_of(uint32_t number)
{
    struct drove_stage drove_stage = {(int)number, 0};
    __attribute__((unused)) int drove_at = 0, drove_first = 0;
#define DROVE_STAGE_RULE(phase, rule)
#define DROVE_STAGE_END drove_at++;
#define ROUNDS(count, entries) \
    drove_first = drove_at;    \
    entries drove_stage_fold(&drove_stage, drove_first, drove_at - drove_first, count);
    TICK_STAGES
#undef DROVE_STAGE_RULE
#undef DROVE_STAGE_END
#undef ROUNDS
    return drove_stage;
}

/* The phases in which an entry has a rule. */
DROVE_INLINE drove_phase_set drove_rules_of_entry(int entry)
{
    drove_phase_set rules = 0;
#define DROVE_STAGE_RULE(phase, rule) rules |= entry == 0 ? DROVE_PHASE_BIT(DROVE_PHASE_##phase) : 0;
#define DROVE_STAGE_END entry--;
#define ROUNDS(count, entries) entries
    TICK_STAGES
#undef DROVE_STAGE_RULE
#undef DROVE_STAGE_END
#undef ROUNDS
        (void)
    entry;
    return rules;
}

/* How many of a step's stages before this one update the cells. */
DROVE_INLINE int drove_cell_updates_before(struct drove_stage drove_stage)
{
    __attribute__((unused)) int drove_at = 0, drove_first = 0, drove_each_round = 0, drove_before = 0;
#define DROVE_STAGE_RULE(phase, rule)                             \
    drove_each_round += DROVE_PHASE_##phase == DROVE_PHASE_CELLS; \
    drove_before += DROVE_PHASE_##phase == DROVE_PHASE_CELLS && drove_at < drove_stage.entry;
#define DROVE_STAGE_END drove_at++;
#define ROUNDS(count, entries)                                                                      \
    drove_first = drove_at;                                                                         \
    drove_each_round = 0;                                                                           \
    entries drove_before += drove_each_round * (drove_stage.entry < drove_first ? 0                 \
                                                : drove_stage.entry < drove_at  ? drove_stage.round \
                                                                                : (count)-1);
    TICK_STAGES
#undef DROVE_STAGE_RULE
#undef DROVE_STAGE_END
#undef ROUNDS
    return drove_before;
}
/* NOLINTEND(bugprone-macro-parentheses) */

/* How often the cells have been updated, before a stage or action and after it. */
DROVE_INLINE uint32_t drove_cell_generation(const struct drove_phase_args *args, bool is_after)
{
    if (args->rule != DROVE_RULE_STEP)
        return args->tick * DROVE_CELL_UPDATES;
    struct drove_stage stage = drove_stage_of(drove_stage_of_event(args->stream));
    bool is_updated = is_after && (drove_rules_of_entry(stage.entry) & DROVE_PHASE_BIT(DROVE_PHASE_CELLS));
    return (args->tick - 1) * DROVE_CELL_UPDATES + (uint32_t)drove_cell_updates_before(stage) + is_updated;
}

#define DROVE_STAGE_HAS(context, phase) (drove_rules_of_entry((context)->stage.entry) & DROVE_PHASE_BIT(phase))
#define DROVE_STAGE_EVENT(args) ((args).stream)
#else
enum { DROVE_STEP_STAGES = 1, DROVE_CELL_UPDATES = 1 };

DROVE_INLINE uint32_t drove_cell_generation(const struct drove_phase_args *args, bool is_after)
{
    return args->tick - (!is_after && args->rule == DROVE_RULE_STEP);
}

#define DROVE_STAGE_HAS(context, phase) true
#define DROVE_STAGE_EVENT(args) DROVE_STREAM_STEP
#endif

/* Goes before a loop that calls a stage's rule. On the host the loop is compiled once for each entry, which is then a
 * constant. Otherwise it would choose among the rules for every item, and could not be vectorised. */
#if defined(TICK_STAGES) && !defined(__OPENCL_VERSION__)
#define DROVE_FOR_OWN_ENTRY(context, phase)                                                                         \
    UNROLL                                                                                                          \
    for (int drove_entry = 0, drove_own = (context)->stage.entry; drove_entry < DROVE_STAGE_ENTRIES; drove_entry++) \
        if (drove_entry == drove_own && (drove_rules_of_entry(drove_entry) & DROVE_PHASE_BIT(phase)) &&             \
            ((context)->stage.entry = drove_entry, true))
#else
#define DROVE_FOR_OWN_ENTRY(context, phase)
#endif

#endif

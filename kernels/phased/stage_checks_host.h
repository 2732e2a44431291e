/* Mistakes in TICK_STAGES, which the compiler reports. A kind's header includes this once its types are defined. */
#ifndef DROVE_PHASED_STAGE_CHECKS_HOST_H
#define DROVE_PHASED_STAGE_CHECKS_HOST_H

/* Each rule is declared, so that one with the wrong arguments is an error where it is written. */
#define DROVE_PARAMETERS_OF_CELLS const Params *p, Cell *cell, Run *run
#define DROVE_PARAMETERS_OF_MEMBERS const Params *p, drove_member *me, const Senses *senses, Run *run
#define DROVE_PARAMETERS_OF_CLAIM const Params *p, const drove_member *me, const Senses *senses, Run *run
#define DROVE_PARAMETERS_OF_SENSE \
    const Params *p, const drove_member *me, const drove_member *other, Senses *senses, Run *run
#define DROVE_PARAMETERS_OF_EDGES \
    const Params *p, const drove_member *from, const drove_member *to, Edge *edge, Run *run

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-redundant-declaration): a rule may be listed twice */
#define DROVE_STAGE_RULE(phase, rule) RULE void rule(DROVE_PARAMETERS_OF_##phase);
#define DROVE_STAGE_END
#define ROUNDS(count, entries)                                          \
    _Static_assert(_Generic((count) + 0, float : 0, double : 0, default \
                            : (count) > 0),                             \
                   "ROUNDS needs a whole number above 0");              \
    entries
TICK_STAGES
#undef DROVE_STAGE_RULE
#undef ROUNDS
/* NOLINTEND(bugprone-macro-parentheses,readability-redundant-declaration) */
#undef DROVE_STAGE_END

_Static_assert(DROVE_STAGE_ENTRIES >= 1 && DROVE_STAGE_ENTRIES <= 16, "TICK_STAGES has from 1 to 16 EACH_ entries");
_Static_assert(+DROVE_STEP_STAGES <= +DROVE_MAX_STAGES, "a tick has at most 1,000 stages, counting every round");

/* The list as text, for src/model/phased/check.c: a letter for each rule, and brackets round ROUNDS. */
#define DROVE_LETTER_OF_SENSE "s"
#define DROVE_LETTER_OF_CLAIM "c"
#define DROVE_LETTER_OF_MEMBERS "M"
#define DROVE_LETTER_OF_CELLS "X"
#define DROVE_LETTER_OF_EDGES "X"
#define DROVE_STAGE_RULE(phase, rule) DROVE_LETTER_OF_##phase
#define DROVE_STAGE_END
#define ROUNDS(count, entries) "(" entries ")"
static const char drove_stage_outline[] __attribute__((unused)) = "" TICK_STAGES;
#undef DROVE_STAGE_RULE
#undef DROVE_STAGE_END
#undef ROUNDS

#endif

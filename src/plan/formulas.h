/* Derived values and constraints, and what they do to a plan's blocks. */
#ifndef PLAN_FORMULAS_H
#define PLAN_FORMULAS_H

#include "plan/expression.h"
#include "plan/plan.h"

struct formula {
    const struct expression *expression;
    const char *spelled;
    struct place place;
    int column; /* that it derives, or -1 for a constraint */
};

/* Set each derived column from the others. */
void formulas_derive(const struct plan *plan, double *values);

/* For a search, whose configs cannot be checked beforehand: whether these values of its factors meet every constraint,
 * and give derived values that the study has room for. */
bool formulas_allow_proposal(const struct plan *plan, const double *factors);

/* For plan_finish(), once a block has been counted: leave it the configs that meet the constraints, and bound its
 * derived values. Fails if a value is not one that its parameter can have, or the design cannot do without a config. */
int formulas_fit_block(const struct plan *plan, struct block *block, struct error *err);

#endif

/* Tabulating an automaton's rules for one config. */
#ifndef MODEL_AUTOMATON_MOVES_H
#define MODEL_AUTOMATON_MOVES_H

#include "automaton/driver.h"

enum { MOVES_OF_STEP = -1 };

/* Where a rule gave chances that are not a distribution. */
struct moves_fault {
    int state;
    int neighbours[DROVE_MAX_STATES]; /* by state */
};

/* The room that a table needs, with the terms that may follow it. */
uint32_t moves_bytes(const struct drove_automaton_driver *driver);

/* Fill `table` from the transition rule (MOVES_OF_STEP) or from the model's action with that index.
 * Returns false, and fills `fault`, if the rule's chances are impossible. */
bool moves_tabulate(struct drove_move_table *table, const struct drove_automaton_driver *driver, const double *values,
                    int rule, struct moves_fault *fault);

#endif

/* A config's tables of moves: one for the steps of each period, and those of its actions. */
#ifndef MODEL_AUTOMATON_TABLES_H
#define MODEL_AUTOMATON_TABLES_H

#include "model/automaton/automaton.h"

#define BAD_CHANCES "gave chances that are negative, NaN or above 1 in all"

/* Fill the world's tables and periods, unless they are this config's already. It calls the model's rules, so guard it.
 * Returns false, with a note, if some chances are impossible. */
bool tables_make(struct automaton_world *world, const double *config, struct note *note);

#endif

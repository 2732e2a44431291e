/* Tabulating a transition rule that counts several states, as the terms of kernels/automaton/joint_table.h. */
#ifndef MODEL_AUTOMATON_JOINT_MOVES_H
#define MODEL_AUTOMATON_JOINT_MOVES_H

#include "model/automaton/moves.h"

/* As moves_tabulate(), into a table of zeros. The rule is asked only about counts that fit in a neighbourhood, and that
 * fill it where every state is counted on a torus. */
bool joint_moves_tabulate(struct drove_move_table *table, const struct drove_automaton_driver *driver,
                          const double *values, struct moves_fault *fault);

#endif

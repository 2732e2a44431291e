/* From a tally to a model's stats. Expects the model's rules. */
#ifndef AUTOMATON_CENSUS_H
#define AUTOMATON_CENSUS_H

#include "automaton/lattice.h"

/* Counts by state from a tally that leaves state 0 out. */
INLINE void census_by_state(double *counts, const uint32_t *tally, double cells)
{
    counts[0] = cells;
    for (int state = 1; state < STATES; state++) {
        counts[state] = tally[state];
        counts[0] -= tally[state];
    }
}

/* `stats` starts as zeros. */
INLINE void census_measure(const Params *params, uint32_t tick, const uint32_t *tally, Stats *stats)
{
    Census census = {.tick = tick, .cells = (double)params->grid_width * params->grid_height};
    census_by_state(census.in_state, tally, census.cells);
#if (CENSUS) & BY_NEIGHBOURS
    for (uint32_t which = 0; which < COUNTED_STATES; which++) {
        const uint32_t *cells = tally + tally_count_start(STATES, NEIGHBOURS, which);
        for (int state = 0; state < STATES; state++)
            for (int k = 0; k <= NEIGHBOURS; k++)
#if COUNTED_STATES > 1
                census.with_neighbours[state][state_of_count(COUNTED_SET, which)][k] = *cells++;
#else
                census.with_neighbours[state][k] = *cells++;
#endif
    }
#endif
#if (CENSUS) & BY_EDGE
    for (size_t edge = 0; edge < EDGES; edge++)
        census_by_state(census.on_edge[edge],
                        tally + tally_edges_start(STATES, COUNTED_SET, NEIGHBOURS, CENSUS) + edge * STATES,
                        edge == LEFT_EDGE || edge == RIGHT_EDGE ? params->grid_height : params->grid_width);
#endif
    measure(params, &census, stats);
}

#endif

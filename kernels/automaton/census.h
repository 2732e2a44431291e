/* From a tally to a model's stats. Expects the model's rules. */
#ifndef DROVE_AUTOMATON_CENSUS_H
#define DROVE_AUTOMATON_CENSUS_H

#include "automaton/lattice.h"

/* Counts by state from a tally that leaves state 0 out. */
DROVE_INLINE void drove_census_by_state(double *counts, const uint32_t *tally, double cells)
{
    counts[0] = cells;
    for (int state = 1; state < STATES; state++) {
        counts[state] = tally[state];
        counts[0] -= tally[state];
    }
}

/* `stats` starts as zeros. */
DROVE_INLINE void drove_census_measure(const Params *params, uint32_t tick, const uint32_t *tally, Stats *stats)
{
    Census census = {.tick = tick, .cells = (double)params->grid_width * params->grid_height};
    drove_census_by_state(census.in_state, tally, census.cells);
#if (CENSUS) & BY_NEIGHBOURS
    for (uint32_t which = 0; which < DROVE_COUNTED_STATES; which++) {
        const uint32_t *cells = tally + drove_tally_count_start(STATES, NEIGHBOURS, which);
        for (int state = 0; state < STATES; state++)
            for (int k = 0; k <= NEIGHBOURS; k++)
#if DROVE_COUNTED_STATES > 1
                census.with_neighbours[state][drove_state_of_count(DROVE_COUNTED_SET, which)][k] = *cells++;
#else
                census.with_neighbours[state][k] = *cells++;
#endif
    }
#endif
#if (CENSUS) & BY_EDGE
    for (size_t edge = 0; edge < EDGES; edge++)
        drove_census_by_state(census.on_edge[edge],
                              tally + drove_tally_edges_start(STATES, DROVE_COUNTED_SET, NEIGHBOURS, CENSUS) +
                                  edge * STATES,
                              edge == LEFT_EDGE || edge == RIGHT_EDGE ? params->grid_height : params->grid_width);
#endif
#ifdef CLUSTERED_STATE
    census.clusters = drove_clusters_of_tally(tally);
#endif
    measure(params, &census, stats);
}

#endif

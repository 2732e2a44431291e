/* The clusters of CLUSTERED_STATE, which one thread or work-item finds, and which travel at the end of a tally. */
#ifndef DROVE_AUTOMATON_CLUSTERS_H
#define DROVE_AUTOMATON_CLUSTERS_H

#include "automaton/lattice.h"
#include "common/clusters.h"

#define DROVE_CLUSTERS_START \
    drove_tally_length(STATES, DROVE_COUNTED_SET, NEIGHBOURS, (CENSUS) & (BY_NEIGHBOURS | BY_EDGE))

/* `members` has a bit for each cell of the word that is in the state. */
DROVE_INLINE void drove_clusters_plant(struct drove_forest *forest, struct drove_lattice_shape shape, uint32_t row,
                                       uint32_t x, uint32_t members)
{
    for (uint32_t y = row; y < shape.height; y += shape.rows, members >>= 1)
        drove_forest_plant(forest, y * shape.width + x, members & 1U);
}

/* Once every word is planted. */
DROVE_INLINE void drove_clusters_find(struct drove_forest *forest, struct drove_lattice_shape shape,
                                      uint32_t found[DROVE_CLUSTER_WORDS])
{
    struct drove_bonds bonds = drove_bonds_of((int)shape.width, (int)shape.height, 0, NEIGHBOURS, BOUNDARY == TORUS);
    while (drove_bonds_next(&bonds, forest))
        drove_forest_join(forest, bonds.from, bonds.to);
    found[0] = forest->count;
    found[1] = forest->largest;
    found[2] = forest->spans;
}

DROVE_INLINE Clusters drove_clusters_of_tally(const uint32_t *tally)
{
    const uint32_t *found = tally + DROVE_CLUSTERS_START;
    struct drove_forest forest = {.count = found[0], .largest = found[1], .spans = found[2]};
    return drove_forest_clusters(&forest);
}

#endif

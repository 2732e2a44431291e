/* Histograms, quantiles and clusters of a serial model's plain arrays, whose elements may have any type of number.
 * docs/reference/measures.md is the guide. Where memory runs out, or an argument is impossible, the results are NaN. */
#ifndef DROVE_MEASURES_H
#define DROVE_MEASURES_H

#ifndef DROVE_SERIAL_H
#error "drove/measures.h is for a serial model, and follows drove/serial.h; a parallel one declares CENSUS_MEASURES"
#endif

#include "common/clusters.h"
#include "common/distribution.h"
#include "common/histogram.h"

/* An entry of a forest keeps two of its bits for itself. */
DROVE_INLINE void *drove_measures_allocate(double items, size_t bytes_each)
{
    return items >= 0 && items < DROVE_EDGE_BIT ? __builtin_malloc(((size_t)items + 1) * bytes_each) : NULL;
}

/* It holds a sorted copy, until distribution_free. */
#define ARRAY_DISTRIBUTION(values, count)                                                      \
    __extension__({                                                                            \
        int64_t drove_count = (int64_t)(count);                                                \
        double *drove_copy = drove_measures_allocate((double)drove_count, 2 * sizeof(double)); \
        for (int64_t drove_at = 0; drove_copy && drove_at < drove_count; drove_at++)           \
            drove_copy[drove_at] = (double)(values)[drove_at];                                 \
        drove_measures_distribution(drove_copy, (uint32_t)drove_count);                        \
    })

DROVE_INLINE Distribution drove_measures_distribution(double *copy, uint32_t count)
{
    return copy ? drove_distribution_of(copy, copy + count, count)
                : (Distribution){DROVE_MATHS_NAN, DROVE_MATHS_NAN, DROVE_MATHS_NAN, NULL};
}

DROVE_INLINE void distribution_free(Distribution distribution)
{
    __builtin_free(distribution.drove_sorted);
}

/* It has no trees and no items if it is not sound. */
DROVE_INLINE struct drove_forest drove_measures_open_forest(double items, bool is_sound)
{
    uint32_t *trees = is_sound ? drove_measures_allocate(items, sizeof *trees) : NULL;
    return drove_forest_of(trees, trees ? (uint32_t)items : 0);
}

DROVE_INLINE Clusters drove_measures_close_forest(struct drove_forest *forest, bool is_sound)
{
    Clusters clusters = drove_forest_clusters(forest);
    if (!forest->trees || !is_sound)
        clusters.count = clusters.largest = DROVE_MATHS_NAN;
    __builtin_free(forest->trees);
    return clusters;
}

DROVE_INLINE struct drove_forest drove_measures_open_grid(const struct drove_bonds *bonds, int neighbours, int boundary)
{
    return drove_measures_open_forest((double)bonds->width * bonds->height,
                                      bonds->width > 0 && bonds->height > 0 &&
                                          (neighbours == 4 || neighbours == 6 || neighbours == 8) &&
                                          (boundary == TORUS || boundary == BOUNDED));
}

/* The cells lie row by row. The first joins those that are not 0, and the second those that are equal. */
#define ARRAY_CLUSTERS(cells, width, height, neighbours, boundary) \
    DROVE_CLUSTERS_OF_ARRAY(cells, width, height, neighbours, boundary, false)
#define ARRAY_REGIONS(cells, width, height, neighbours, boundary) \
    DROVE_CLUSTERS_OF_ARRAY(cells, width, height, neighbours, boundary, true)

#define DROVE_CLUSTERS_OF_ARRAY(cells, width, height, neighbours, boundary, is_by_value)                    \
    __extension__({                                                                                         \
        struct drove_bonds drove_bonds = drove_bonds_of(width, height, 0, neighbours, (boundary) == TORUS); \
        struct drove_forest drove_forest = drove_measures_open_grid(&drove_bonds, neighbours, boundary);    \
        for (uint32_t drove_at = 0; drove_at < drove_forest.items; drove_at++)                              \
            drove_forest_plant(&drove_forest, drove_at, (is_by_value) || (cells)[drove_at] != 0);           \
        while (drove_forest.trees && drove_bonds_next(&drove_bonds, &drove_forest))                         \
            if (!(is_by_value) || (cells)[drove_bonds.from] == (cells)[drove_bonds.to])                     \
                drove_forest_join(&drove_forest, drove_bonds.from, drove_bonds.to);                         \
        drove_measures_close_forest(&drove_forest, true);                                                   \
    })

/* Edge k joins the nodes from[k] and to[k], which count from 0. */
DROVE_INLINE Clusters components_of(const int *from, const int *to, int edges, int nodes)
{
    struct drove_forest forest = drove_measures_open_forest(nodes, true);
    int edge = 0;
    for (uint32_t node = 0; node < forest.items; node++)
        drove_forest_plant(&forest, node, true);
    for (; edge < edges && (uint32_t)from[edge] < forest.items && (uint32_t)to[edge] < forest.items; edge++)
        drove_forest_join(&forest, (uint32_t)from[edge], (uint32_t)to[edge]);
    return drove_measures_close_forest(&forest, edge == edges);
}

#endif

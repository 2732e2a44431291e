/* Measures that papers report, and that need more memory than a rule has. They are macros so that a model can say which
 * items count, and with what value, in expressions of its own. Those may hold loops, and other measures. */
#ifndef DROVE_SEQUENTIAL_SUMMARIES_H
#define DROVE_SEQUENTIAL_SUMMARIES_H

#include "common/clusters.h"
#include "common/distribution.h"
#include "common/histogram.h"

/* The values of a call's distributions lie one after another in DROVE_VALUES. */
struct drove_gathering {
    uint32_t first, end;
};

DROVE_INLINE void drove_gather(Run *run, struct drove_gathering *gathering, double value)
{
    if (drove_use(run->store, DROVE_VALUES, (uint64_t)gathering->end + 1))
        DROVE_PART(run->store, double, DROVE_VALUES)[gathering->end++] = value;
    run->values_top = gathering->end;
}

DROVE_INLINE Distribution drove_gathered(const Run *run, struct drove_gathering gathering)
{
    DROVE_GLOBAL double *values = DROVE_PART(run->store, double, DROVE_VALUES);
    uint32_t count = gathering.end - gathering.first;
    bool has_room = drove_use(run->store, DROVE_VALUES, (uint64_t)gathering.end + count);
    return drove_distribution_of(values + gathering.first, values + gathering.end, has_room ? count : 0);
}

/* It lasts until the rule that the driver called returns. */
#define DISTRIBUTION_OF(run, loop, value)                                                \
    __extension__({                                                                      \
        struct drove_gathering drove_gathering = {(run)->values_top, (run)->values_top}; \
        loop drove_gather(run, &drove_gathering, (double)(value));                       \
        drove_gathered(run, drove_gathering);                                            \
    })

DROVE_INLINE double drove_gini_of_latest(Run *run, Distribution latest)
{
    run->values_top -= (uint32_t)latest.count;
    return gini_of(latest);
}

#define GINI(run, field, type) \
    drove_gini_of_latest(run, DISTRIBUTION_OF(run, FOR_TYPE (drove_agent, type), drove_agent->field))

/* Its trees are on the stack of open loops. It has no items if the run has failed. */
DROVE_INLINE struct drove_forest drove_open_forest(Run *run, uint32_t items)
{
    struct drove_loop loop = drove_loop_begin(run);
    items = drove_loop_has_room(&loop, items) ? items : 0;
    run->top += items;
    return drove_forest_of(&loop.entries->slot, items);
}

DROVE_INLINE Clusters drove_close_forest(Run *run, const struct drove_forest *forest)
{
    run->top = (uint32_t)(forest->trees - &run->lists->slot);
    return drove_forest_clusters(forest);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the items are declared here */
#ifdef DROVE_HAS_CELLS
/* The first joins the neighbouring cells for which a condition holds, and the second the pairs for which one does. */
#define CELL_CLUSTERS(run, cell, condition) DROVE_CLUSTERS_OF_CELLS(run, cell, condition, drove_a, drove_b, true)
#define CELL_REGIONS(run, a, b, condition) DROVE_CLUSTERS_OF_CELLS(run, drove_cell, true, a, b, condition)

#define DROVE_CLUSTERS_OF_CELLS(run, cell, is_member, a, b, are_joined)                                            \
    __extension__({                                                                                                \
        struct drove_forest drove_forest = drove_open_forest(run, drove_cell_count(run));                          \
        for (Cell *cell = (run)->cells; cell < (run)->cells + drove_forest.items; cell++)                          \
            drove_forest_plant(&drove_forest, (uint32_t)(cell - (run)->cells), is_member);                         \
        struct drove_bonds drove_bonds =                                                                           \
            drove_bonds_of((run)->width, (run)->height, 0, DROVE_NEIGHBOURS, BOUNDARY == TORUS);                   \
        while (drove_bonds_next(&drove_bonds, &drove_forest)) {                                                    \
            __attribute__((unused)) Cell *a = (run)->cells + drove_bonds.from, *b = (run)->cells + drove_bonds.to; \
            if (are_joined)                                                                                        \
                drove_forest_join(&drove_forest, drove_bonds.from, drove_bonds.to);                                \
        }                                                                                                          \
        drove_close_forest(run, &drove_forest);                                                                    \
    })
#endif

#ifdef NETWORK
/* Likewise, among the agents that edges join. Directions are ignored. */
#define NETWORK_CLUSTERS(run, agent, condition) DROVE_CLUSTERS_OF_AGENTS(run, agent, condition, drove_a, drove_b, true)
#define NETWORK_REGIONS(run, a, b, condition) DROVE_CLUSTERS_OF_AGENTS(run, drove_agent, true, a, b, condition)

DROVE_INLINE bool drove_forest_has_ends(const struct drove_forest *forest, const Edge *edge)
{
    return forest->items && drove_forest_has(forest, edge->drove_ends[0]) &&
           drove_forest_has(forest, edge->drove_ends[1]);
}

#define DROVE_CLUSTERS_OF_AGENTS(run, agent, is_member, a, b, are_joined)                                  \
    __extension__({                                                                                        \
        struct drove_forest drove_forest = drove_open_forest(run, (run)->store->parts[DROVE_AGENTS].used); \
        for (Agent *agent = (run)->agents; agent < (run)->agents + drove_forest.items; agent++)            \
            drove_forest_plant(&drove_forest, drove_slot_of(run, agent), agent->is_alive && (is_member));  \
        FOR_EDGES (drove_edge) {                                                                           \
            __attribute__((unused)) Agent *a = (run)->agents + drove_edge->drove_ends[0],                  \
                                          *b = (run)->agents + drove_edge->drove_ends[1];                  \
            if (drove_forest_has_ends(&drove_forest, drove_edge) && (are_joined))                          \
                drove_forest_join(&drove_forest, drove_edge->drove_ends[0], drove_edge->drove_ends[1]);    \
        }                                                                                                  \
        drove_close_forest(run, &drove_forest);                                                            \
    })
/* NOLINTEND(bugprone-macro-parentheses) */

DROVE_INLINE int largest_component(Run *run)
{
    return (int)NETWORK_CLUSTERS(run, agent, true).largest;
}
#endif

#endif

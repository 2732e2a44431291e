/* Gives every measure of a sequential model, of a state that a replay shows. Agents die, so their slots have holes. */
#define ABOUT "Measures its random cells and network"
#ifndef SPACE
#define SPACE CELLS
#define NEIGHBOURS 4
#define BOUNDARY TORUS
#endif
#define WORLD_SIZE 13
#define WORLD_HEIGHT 8
#define NUM_AGENTS 120
#define NETWORK UNDIRECTED
#define AVERAGE_DEGREE 3
#define FIELDS FIELD(double, wealth, "") FIELD(int, group, "")
#define CELL_FIELDS FIELD(int, colour, "")
#define STAGES EACH_CELL(paint) EACH_AGENT(act)
#define NAMED_AXES NUMERIC_AXIS(band, 6, -1, 0.5) NUMERIC_AXIS(item, 14, 0, 1) AXIS(group, 3, "a|b|c")
#define STATS                                                                                      \
    STAT_BY(bands, "Bands", band, "")                                                              \
    STAT_BY(groups, "Groups", group, "")                                                           \
    STAT_BY(order, "Order", band, "Count, minimum, maximum, two quantiles and a Gini coefficient") \
    STAT_BY(clusters, "Clusters", item, "") STAT_BY(drawn, "Drawn", group, "") STAT(colour, "Colour", "")
#include "drove/sequential.h"

enum { COLOUR, WEALTH, DEATH, PICK };

RULE void paint(const Params *p, Cell *me, Run *run)
{
    const double weights[] = {4.2, 5, 0.8};
    me->colour = draw_weighted(run, COLOUR, weights, 3);
}

RULE void act(const Params *p, Agent *me, Run *run)
{
    me->wealth = draw_gamma(run, WEALTH, 0.5, 2) * tangent(draw_beta(run, DEATH, 2, 0.5) - 0.5);
    me->group = (int)arc_cosine(1 - 2 / (1 + draw_lognormal(run, WEALTH, 0, 1))) % 3;
    if (draw_bernoulli(run, DEATH, 0.02))
        remove_agent(run, me);
}

RULE void setup(const Params *p, Run *run)
{
}

RULE void give(Clusters clusters, int first, int count, Stats *stats)
{
    const double numbers[] = {clusters.count, clusters.largest, clusters.spans_x, clusters.spans_y};
    for (int at = 0; at < count; at++)
        stats->clusters[first + at] = numbers[at];
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    Distribution all = DISTRIBUTION_OF(run, FOR_AGENTS (a), a->wealth);
    Distribution rich = DISTRIBUTION_OF(run, FOR_AGENTS (a) if (a->wealth >= 0), a->wealth);
    stats->colour = quantile_of(DISTRIBUTION_OF(run, FOR_CELLS (cell), cell->colour), 0.45);
    const double order[] = {rich.count,          all.minimum,  all.maximum, quantile_of(all, 0.1),
                            quantile_of(all, 1), gini_of(rich)};
    for (int at = 0; at < LENGTH(band); at++)
        stats->order[at] = order[at];
    FOR_AGENTS (a) {
        HISTOGRAM_ADD(stats->bands, band, a->wealth);
        HISTOGRAM_ADD(stats->groups, group, a->group);
    }
    give(CELL_CLUSTERS(run, cell, cell->colour), 0, 4, stats);
    give(CELL_REGIONS(run, a, b, a->colour == b->colour), 4, 4, stats);
    give(NETWORK_CLUSTERS(run, a, a->wealth > 0 && count_near(run, a, 2, ANY) >= 0), 8, 2, stats);
    give(NETWORK_REGIONS(run, a, b, a->group == b->group), 10, 2, stats);
    stats->clusters[12] = largest_component(run);
    stats->clusters[13] = DRAW_FROM(run, PICK, FOR_EDGES (edge), edge, 0) == NULL;
    for (int draw = 0; draw < 50; draw++) {
        const Agent *drawn = DRAW_FROM(run, PICK, FOR_AGENTS (a), a, a->group * a->group + (run->tick == 0));
        stats->drawn[drawn->group]++;
    }
}

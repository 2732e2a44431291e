/* The rules that the models of this folder share. */
#include "drove/distributions.h"
#include "drove/trigonometry.h"

enum { COLOUR, WEALTH, DEATH };
CONSTANT float chances[] = {4.2F, 5, 0.8F};

RULE double draw_wealth(Run *run)
{
    double size = draw_gamma(run, WEALTH, 0.5, 2);
    return size * arc_tangent2(draw_beta(run, WEALTH, 2, 0.5) - 0.5, -0.1);
}

RULE void tally_wealth(double wealth, Sums *sums)
{
    sums->bands = sums->range = sums->all = wealth;
    sums->total = 1;
    if (wealth >= 0)
        sums->rich = wealth;
}

RULE void tally_colour(const Params *p, int colour, Sums *sums)
{
    sums->patches = sums->regions = colour;
    sums->hues = colour + p->stray;
}

RULE void give(Clusters clusters, double *numbers)
{
    const double found[] = {clusters.count, clusters.largest, clusters.spans_x, clusters.spans_y, clusters.spans_z};
    for (int at = 0; at < 5; at++)
        numbers[at] = found[at];
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    const double order[] = {census->rich.count,          census->range.minimum,
                            census->range.maximum,       quantile_of(census->all, 0.1),
                            quantile_of(census->all, 1), gini_of(census->rich)};
    for (int at = 0; at < LENGTH(order); at++)
        stats->order[at] = order[at];
    give(census->patches, stats->clusters);
    give(census->regions, stats->clusters + 5);
    stats->total = census->sum.total;
}

#include "search/pattern_grid.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

double pattern_miss(const struct history *history, uint64_t config)
{
    double miss = 0;
    for (enum output output = OUTPUT_X; output <= OUTPUT_Y; output++) {
        const struct output_options *axis = &history->options->outputs[output];
        double value = history->candidates[config].outputs[output];
        if (!isfinite(value))
            return INFINITY;
        double beyond = value < axis->min ? axis->min - value : value > axis->max ? value - axis->max : 0;
        if (beyond > 0)
            miss += fmax(isnan(axis->max - axis->min) ? beyond : beyond / (axis->max - axis->min), DBL_MIN);
    }
    return miss;
}

/* Multiplying first gives the round edges that were meant, but can overflow. */
static double edge_at(double low, double high, double at, double cells)
{
    double along = (high - low) * at / cells;
    return isfinite(along) ? low + along : low / cells * (cells - at) + high / cells * at;
}

void pattern_grid_init(struct pattern_grid *grid, const struct history *history)
{
    const struct output_options *axes = &history->options->outputs[OUTPUT_X];
    double low[AXES] = {axes[X].min, axes[Y].min}, high[AXES] = {axes[X].max, axes[Y].max};
    for (uint64_t config = 0; config < history->told; config++) {
        if (pattern_miss(history, config) > 0)
            continue;
        for (int axis = 0; axis < AXES; axis++) {
            low[axis] = fmin(low[axis], history->candidates[config].outputs[OUTPUT_X + axis]);
            high[axis] = fmax(high[axis], history->candidates[config].outputs[OUTPUT_X + axis]);
        }
    }
    for (int axis = 0; axis < AXES; axis++) {
        uint64_t cells = grid->cells[axis] = axes[axis].cells;
        double *edges = grid->edges[axis] = alloc_zeroed(cells + 1, sizeof *edges);
        for (uint64_t at = 1; at < cells; at++)
            edges[at] = isnan(low[axis]) || isnan(high[axis])
                            ? NAN
                            : fmin(edge_at(low[axis], high[axis], (double)at, (double)cells), high[axis]);
        edges[0] = low[axis];
        edges[cells] = high[axis];
    }
}

void pattern_grid_free(struct pattern_grid *grid)
{
    for (int axis = 0; axis < AXES; axis++)
        free(grid->edges[axis]);
}

uint64_t pattern_grid_place(const struct pattern_grid *grid, const struct candidate *candidate, int axis)
{
    const double *edges = grid->edges[axis];
    double value = candidate->outputs[OUTPUT_X + axis];
    uint64_t low = 0, high = grid->cells[axis];
    if (!(value >= edges[low]))
        return 0;
    if (!(value <= edges[high]))
        return high + 1;
    while (high - low > 1) {
        uint64_t middle = (low + high) / 2;
        *(edges[middle] <= value ? &low : &high) = middle;
    }
    return low + 1;
}

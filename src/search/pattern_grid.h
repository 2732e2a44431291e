/* Cells over the two outputs of a search. An end that the spec leaves out is the furthest value that has been counted.
 * A config that has failed, or lies beyond an end that the spec gives, is not counted. */
#ifndef SEARCH_PATTERN_GRID_H
#define SEARCH_PATTERN_GRID_H

#include "search/history.h"

enum { X, Y, AXES };

struct pattern_grid {
    uint64_t cells[AXES];
    /* One more than the cells. A cell has its low edge, and the last one its high edge too. NaN while an end is not
     * known. */
    double *edges[AXES];
};

/* Around the configs that have been told. */
void pattern_grid_init(struct pattern_grid *grid, const struct history *history);
void pattern_grid_free(struct pattern_grid *grid);

/* How far a told config lies beyond the spec's ends: 0 if it is counted, and infinity if it has failed. */
double pattern_miss(const struct history *history, uint64_t config);

/* A counted config's cell on one axis, from 1. It is 0 or cells + 1 for one that lies beyond a grid made before it. */
uint64_t pattern_grid_place(const struct pattern_grid *grid, const struct candidate *candidate, int axis);

#endif

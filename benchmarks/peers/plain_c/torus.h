/* A square torus with a byte for each cell, inside a border that repeats the far edges. */
#ifndef PLAIN_C_TORUS_H
#define PLAIN_C_TORUS_H

#include "model.h"

#include <stdlib.h>
#include <string.h>

struct torus {
    ptrdiff_t side;
    uint8_t *now, *next;
};

static inline struct torus torus_create(ptrdiff_t side)
{
    size_t bytes = (size_t)((side + 2) * (side + 2));
    return (struct torus){side, allocate(bytes, 1), allocate(bytes, 1)};
}

static inline void torus_destroy(struct torus *torus)
{
    free(torus->now);
    free(torus->next);
}

/* Rows and columns run from -1 to the side. */
static inline uint8_t *torus_row(const struct torus *torus, uint8_t *cells, ptrdiff_t y)
{
    return cells + (y + 1) * (torus->side + 2) + 1;
}

/* Make the cells that were written to `next` the present ones. */
static inline void torus_advance(struct torus *torus)
{
    ptrdiff_t side = torus->side;
    uint8_t *cells = torus->next;
    for (ptrdiff_t y = 0; y < side; y++) {
        uint8_t *row = torus_row(torus, cells, y);
        row[-1] = row[side - 1];
        row[side] = row[0];
    }
    memcpy(torus_row(torus, cells, -1) - 1, torus_row(torus, cells, side - 1) - 1, (size_t)side + 2);
    memcpy(torus_row(torus, cells, side) - 1, torus_row(torus, cells, 0) - 1, (size_t)side + 2);
    torus->next = torus->now;
    torus->now = cells;
}

/* The sum of a cell and those above and below it. */
static inline unsigned torus_column(const uint8_t *cell, ptrdiff_t side)
{
    return (unsigned)(cell[-side - 2] + cell[0] + cell[side + 2]);
}

#endif

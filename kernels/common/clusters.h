/* Clusters of cells and components of networks, by union-find, for every kind of model that asks for them.
 *
 * Call order: drove_forest_of, drove_forest_plant for every item, and then drove_forest_join for each pair that is
 * joined. Among cells, drove_bonds_next gives the pairs of neighbours, and must be called until it returns false. */
#ifndef DROVE_COMMON_CLUSTERS_H
#define DROVE_COMMON_CLUSTERS_H

#include "common/portable.h"

/* A cluster spans an axis if it joins the grid's two opposite edges. On a torus, only paths that cross no edge count.
 */
typedef struct {
    double count, largest;
    bool spans_x, spans_y, spans_z;
} Clusters;

/* An entry is the item of its parent in a tree, or a root's size with the first of these bits. An item that is in no
 * cluster is a root of size 0. */
#define DROVE_ROOT_BIT 0x80000000U
#define DROVE_EDGE_BIT 0x40000000U

struct drove_forest {
    DROVE_GLOBAL uint32_t *trees;
    uint32_t items, count, largest;
    uint32_t spans; /* a bit for each axis */
};

DROVE_INLINE struct drove_forest drove_forest_of(DROVE_GLOBAL uint32_t *trees, uint32_t items)
{
    struct drove_forest forest = {trees, items, 0, 0, 0};
    return forest;
}

DROVE_INLINE void drove_forest_plant(struct drove_forest *forest, uint32_t item, bool is_member)
{
    forest->trees[item] = DROVE_ROOT_BIT | is_member;
    forest->count += is_member;
    forest->largest |= is_member;
}

DROVE_INLINE bool drove_forest_has(const struct drove_forest *forest, uint32_t item)
{
    return forest->trees[item] != DROVE_ROOT_BIT;
}

/* It halves the path as it goes. */
DROVE_INLINE uint32_t drove_forest_root(const struct drove_forest *forest, uint32_t item)
{
    DROVE_GLOBAL uint32_t *trees = forest->trees;
    while (!(trees[item] & DROVE_ROOT_BIT)) {
        uint32_t parent = trees[item];
        if (trees[parent] & DROVE_ROOT_BIT)
            return parent;
        item = trees[item] = trees[parent];
    }
    return item;
}

/* Both must be members. */
DROVE_INLINE void drove_forest_join(struct drove_forest *forest, uint32_t first, uint32_t second)
{
    DROVE_GLOBAL uint32_t *trees = forest->trees;
    uint32_t a = drove_forest_root(forest, first), b = drove_forest_root(forest, second);
    if (a == b)
        return;
    /* The two roots' bits carry out of the sum. */
    uint32_t larger = trees[a] < trees[b] ? b : a, size = trees[a] + trees[b];
    trees[a + b - larger] = larger;
    trees[larger] = DROVE_ROOT_BIT | size;
    forest->count--;
    forest->largest = size > forest->largest ? size : forest->largest;
}

DROVE_INLINE Clusters drove_forest_clusters(const struct drove_forest *forest)
{
    Clusters clusters = {forest->count, forest->largest, forest->spans & 1U, forest->spans & 2U, forest->spans & 4U};
    return clusters;
}

/* Along an axis of `side` cells that lie `stride` apart. The roots of one face are marked, sought from the other face,
 * and cleared. */
static __attribute__((noinline, unused)) bool drove_trees_span(DROVE_GLOBAL uint32_t *trees, uint32_t cells,
                                                               uint32_t side, uint32_t stride)
{
    const struct drove_forest forest = drove_forest_of(trees, cells);
    bool spans = false;
    for (uint32_t turn = 0, face = cells / side; turn < 3 * face; turn++) {
        uint32_t pass = turn / face, at = turn % face;
        uint32_t cell = at % stride + at / stride * stride * side + (pass == 1 ? (side - 1) * stride : 0);
        if (!drove_forest_has(&forest, cell))
            continue;
        DROVE_GLOBAL uint32_t *root = trees + drove_forest_root(&forest, cell);
        spans |= pass == 1 && (*root & DROVE_EDGE_BIT);
        *root = pass == 0 ? *root | DROVE_EDGE_BIT : pass == 2 ? *root & ~DROVE_EDGE_BIT : *root;
    }
    return spans;
}

/* A walk over the pairs of neighbouring members of a grid: first those inside it, and then those across a torus's
 * edges. Way k is cell 14 + k of the 27 around a cell, so the 13 ways lead to the half of them that come after it. */
struct drove_bonds {
    uint32_t from, to;
    int width, height, depth, x, y, z, way;
    uint32_t even_ways, odd_ways, left; /* sets of ways: for each sort of row, and those of `from` from `way` on */
    bool is_torus, is_flat, is_at_edges;
};

/* A flat grid has a depth of 0, and 4, 6 (hexagons) or 8 neighbours. Any other has 6 or 26. */
DROVE_INLINE struct drove_bonds drove_bonds_of(int width, int height, int depth, int neighbours, bool is_torus)
{
    uint32_t ways = neighbours == 4 ? 0x5U : neighbours == 8 ? 0xFU : neighbours == 26 ? 0x1FFFU : 0x105U;
    bool has_hexagons = neighbours == 6 && depth == 0;
    struct drove_bonds bonds = {.from = ~0U,
                                .width = width,
                                .height = height,
                                .depth = depth ? depth : 1,
                                .x = -1,
                                .even_ways = has_hexagons ? 0x7U : ways,
                                .odd_ways = has_hexagons ? 0xDU : ways,
                                .is_torus = is_torus,
                                .is_flat = depth == 0};
    return bonds;
}

DROVE_INLINE void drove_bonds_find_spans(const struct drove_bonds *bonds, struct drove_forest *forest)
{
    uint32_t width = (uint32_t)bonds->width, height = (uint32_t)bonds->height;
    for (int axis = 0; axis < (bonds->is_flat ? 2 : 3); axis++) {
        uint32_t side = axis == 0 ? width : axis == 1 ? height : (uint32_t)bonds->depth;
        forest->spans |= (uint32_t)drove_trees_span(forest->trees, forest->items, side,
                                                    axis == 0   ? 1
                                                    : axis == 1 ? width
                                                                : width * height)
                         << axis;
    }
}

/* Returns false after the last cell of the last pass. */
DROVE_INLINE bool drove_bonds_next_cell(struct drove_bonds *bonds, struct drove_forest *forest)
{
    if (++bonds->x == bonds->width) {
        bonds->x = 0;
        bonds->y = bonds->y + 1 < bonds->height ? bonds->y + 1 : 0;
        bonds->z += bonds->y == 0;
    }
    if (++bonds->from == forest->items) {
        if (!bonds->is_at_edges)
            drove_bonds_find_spans(bonds, forest);
        if (bonds->is_at_edges || !bonds->is_torus || forest->items == 0)
            return false;
        bonds->is_at_edges = true;
        bonds->from = 0;
        bonds->z = 0;
    }
    bool is_passed_over = bonds->is_at_edges && bonds->x > 0 && bonds->x + 1 < bonds->width && bonds->y > 0 &&
                          bonds->y + 1 < bonds->height && (bonds->is_flat || bonds->z + 1 < bonds->depth);
    bonds->way = 0;
    bonds->left = is_passed_over || !drove_forest_has(forest, bonds->from) ? 0
                  : bonds->y % 2                                           ? bonds->odd_ways
                                                                           : bonds->even_ways;
    return true;
}

DROVE_INLINE int drove_bonds_wrap(int at, int side)
{
    return at < 0 ? side - 1 : at < side ? at : 0;
}

DROVE_INLINE bool drove_bonds_next(struct drove_bonds *bonds, struct drove_forest *forest)
{
    while (bonds->left || drove_bonds_next_cell(bonds, forest)) {
        int around = 14 + bonds->way++;
        bool is_way = bonds->left & 1U;
        bonds->left >>= 1;
        if (!is_way)
            continue;
        int x = bonds->x + around % 3 - 1, y = bonds->y + around / 3 % 3 - 1, z = bonds->z + around / 9 - 1;
        bool crosses = x < 0 || x == bonds->width || y < 0 || y == bonds->height || z == bonds->depth;
        bonds->to =
            (uint32_t)((drove_bonds_wrap(z, bonds->depth) * bonds->height + drove_bonds_wrap(y, bonds->height)) *
                           bonds->width +
                       drove_bonds_wrap(x, bonds->width));
        if (crosses == bonds->is_at_edges && drove_forest_has(forest, bonds->to))
            return true;
    }
    return false;
}

#endif

#include "model/network/generators.h"

#include "base/number.h"
#include "drove/maths.h"
#include "phased/counters.h"

#include <math.h>
#include <stdlib.h>

static uint64_t draw(const struct generation *asked, uint32_t name, uint64_t entity, uint32_t index)
{
    return drove_philox_draw_64(asked->seed, entity, drove_stream_of(DROVE_STREAM_INITIAL, DROVE_ROLE_NETWORK, name),
                                index);
}

static uint64_t draw_below(const struct generation *asked, uint64_t entity, uint64_t count)
{
    for (uint32_t index = 0;; index++) {
        uint64_t bits = draw(asked, NAME_PAIR, entity, index), value = bits % count;
        if (bits - value <= 0 - count)
            return value;
    }
}

bool pair_sampler_open(struct pair_sampler *sampler, uint64_t total, size_t count)
{
    *sampler = (struct pair_sampler){number_set_create(count), total - count};
    return sampler->chosen.slots != NULL;
}

uint64_t pair_sampler_next(struct pair_sampler *sampler, const struct generation *asked, size_t edge)
{
    uint64_t last = sampler->last++, pair = draw_below(asked, edge, last + 1);
    if (!number_set_add(sampler->chosen, pair))
        number_set_add(sampler->chosen, pair = last);
    return pair;
}

/* Pair k joins node k mod n to the one that is 1 + k div n further round. */
bool generate_random(const struct generation *asked, struct drove_edge_ends *edges, size_t count)
{
    uint64_t nodes = asked->nodes;
    struct pair_sampler sampler;
    if (!pair_sampler_open(&sampler, nodes * (nodes - 1) / (asked->is_directed ? 1 : 2), count))
        return false;
    for (size_t at = 0; at < count; at++) {
        uint64_t pair = pair_sampler_next(&sampler, asked, at);
        edges[at] =
            (struct drove_edge_ends){(uint32_t)(pair % nodes), (uint32_t)((pair + 1 + pair / nodes) % nodes), 1};
    }
    free(sampler.chosen.slots);
    return true;
}

void generate_directions(const struct generation *asked, struct drove_edge_ends *edges, size_t count)
{
    for (size_t at = 0; at < count; at++)
        if (draw(asked, NAME_WAY, at, 0) & 1U)
            edges[at] = (struct drove_edge_ends){edges[at].to, edges[at].from, edges[at].weight};
}

struct point {
    double strip, x, y;
    uint32_t node;
};

struct pair {
    double distance_squared;
    uint32_t low, high;
};

static int compare_reals(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_points(const void *first, const void *second)
{
    const struct point *a = first, *b = second;
    return a->strip != b->strip ? compare_reals(a->strip, b->strip) : compare_reals(a->x, b->x);
}

static int compare_pairs(const void *first, const void *second)
{
    const struct pair *a = first, *b = second;
    int order = compare_reals(a->distance_squared, b->distance_squared);
    return order ? order : a->low != b->low ? compare_reals(a->low, b->low) : compare_reals(a->high, b->high);
}

static size_t add_if_close(const struct point *a, const struct point *b, double radius, struct pair *pairs,
                           size_t count)
{
    double squared = (a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y);
    bool is_close = squared < radius * radius * (1 - 1e-6);
    if (is_close && pairs)
        pairs[count] = (struct pair){squared, (uint32_t)smaller(a->node, b->node), (uint32_t)larger(a->node, b->node)};
    return count + is_close;
}

/* The points are sorted along strips that are a radius high, so each looks ahead in its own and along the next.
 * Returns how many pairs there are. `pairs` may be NULL. */
static size_t find_pairs(const struct point *points, const struct point *end, double radius, struct pair *pairs)
{
    size_t count = 0;
    for (const struct point *a = points, *below = points; a < end; a++) {
        struct point corner = {a->strip + 1, a->x - radius, 0, 0};
        while (below < end && compare_points(below, &corner) < 0)
            below++;
        for (const struct point *b = a + 1; b < end && b->strip == a->strip && b->x < a->x + radius; b++)
            count = add_if_close(a, b, radius, pairs, count);
        for (const struct point *b = below; b < end && b->strip == corner.strip && b->x < a->x + radius; b++)
            count = add_if_close(a, b, radius, pairs, count);
    }
    return count;
}

static double draw_place(const struct generation *asked, uint32_t name, uint32_t node, double side)
{
    return (double)(draw(asked, name, node, 0) >> 11) * 0x1p-53 * side;
}

bool generate_geometric(const struct generation *asked, struct drove_edge_ends *edges, size_t count)
{
    struct point *points = calloc(asked->nodes, sizeof *points), *end = points ? points + asked->nodes : NULL;
    if (!points)
        return false;
    for (uint32_t node = 0; node < asked->nodes; node++)
        points[node] = (struct point){0, draw_place(asked, NAME_ACROSS, node, asked->width),
                                      draw_place(asked, NAME_DOWN, node, asked->height), node};
    /* Too small to begin with, whether the plane is square or a sliver. */
    double share = 2 * ((double)count + 1) / asked->nodes / asked->nodes;
    double radius =
        fmax(sqrt(share * asked->width * asked->height / PI), share * fmax(asked->width, asked->height) / 2);
    size_t found;
    do {
        radius *= 1.1;
        for (struct point *point = points; point < end; point++)
            point->strip = floor(point->y / radius);
        qsort(points, asked->nodes, sizeof *points, compare_points);
    } while ((found = find_pairs(points, end, radius, NULL)) < count);
    struct pair *pairs = calloc(found + 1, sizeof *pairs);
    bool has_room = pairs != NULL;
    if (has_room)
        qsort(pairs, find_pairs(points, end, radius, pairs), sizeof *pairs, compare_pairs);
    for (size_t at = 0; at < count && has_room; at++)
        edges[at] = (struct drove_edge_ends){pairs[at].low, pairs[at].high, 1};
    free(pairs);
    free(points);
    return has_room;
}

#include "model/network/network.h"

#include "base/number.h"

#include <stdlib.h>

static uint64_t edges_to_generate(double nodes, double degree, bool is_directed)
{
    uint64_t pairs = (uint64_t)nodes * ((uint64_t)nodes - 1) / (is_directed ? 1 : 2);
    return smaller((uint64_t)(nodes * degree / 2), pairs);
}

uint64_t network_most_edges(const struct input *list, double nodes, double degree)
{
    return list->path ? list->table.height : edges_to_generate(nodes, degree, true);
}

static int compare_ends(const void *first, const void *second)
{
    const double *a = first, *b = second;
    int end = a[EDGE_FROM] != b[EDGE_FROM] ? EDGE_FROM : EDGE_TO;
    return (a[end] > b[end]) - (a[end] < b[end]);
}

const double *network_find_edge(const struct input_table *list, double from, double to)
{
    const double wanted[EDGE_COLUMNS] = {[EDGE_FROM] = from, [EDGE_TO] = to};
    return bsearch(wanted, list->numbers, list->height, sizeof wanted, compare_ends);
}

/* An undirected edge may be listed both ways. */
static size_t copy_list(const struct input_table *list, bool is_directed, struct drove_edge_ends *edges)
{
    size_t count = 0;
    for (size_t at = 0; at < list->height; at++) {
        const double *row = list->numbers + at * EDGE_COLUMNS;
        if (is_directed || row[EDGE_FROM] < row[EDGE_TO] || !network_find_edge(list, row[EDGE_TO], row[EDGE_FROM]))
            edges[count++] =
                (struct drove_edge_ends){(uint32_t)row[EDGE_FROM], (uint32_t)row[EDGE_TO], row[EDGE_WEIGHT]};
    }
    return count;
}

struct drove_edge_ends *network_make_edges(const struct input *list, const struct generation *asked, double degree,
                                           bool is_geometric, size_t *count)
{
    *count =
        list->path ? list->table.height : edges_to_generate(asked->nodes, degree, asked->is_directed && !is_geometric);
    struct drove_edge_ends *edges = malloc((*count + 1) * sizeof *edges);
    if (edges && list->path)
        *count = copy_list(&list->table, asked->is_directed, edges);
    if (!edges || list->path || (is_geometric ? generate_geometric : generate_random)(asked, edges, *count))
        return edges;
    free(edges);
    return NULL;
}

const double *network_find_unequal_pair(const struct input_table *list)
{
    for (size_t at = 0; at < list->height && list->given; at++) {
        const double *row = list->numbers + at * EDGE_COLUMNS,
                     *back = network_find_edge(list, row[EDGE_TO], row[EDGE_FROM]);
        if (back && back[EDGE_WEIGHT] != row[EDGE_WEIGHT])
            return row;
    }
    return NULL;
}

#include "model/phased/graph.h"

#include "base/number.h"
#include "model/phased/generators.h"

#include <stdlib.h>
#include <string.h>

static uint64_t edges_to_generate(const double *values, bool is_directed)
{
    uint64_t nodes = (uint64_t)values[VALUE_MEMBERS], pairs = nodes * (nodes - 1) / (is_directed ? 1 : 2);
    return smaller((uint64_t)(values[VALUE_MEMBERS] * values[VALUE_DEGREE] / 2), pairs);
}

uint64_t graph_most_edges(const struct input *list, const double *values)
{
    return list->path ? list->table.height : edges_to_generate(values, true);
}

static int compare_ends(const void *first, const void *second)
{
    const double *a = first, *b = second;
    int end = a[EDGE_FROM] != b[EDGE_FROM] ? EDGE_FROM : EDGE_TO;
    return (a[end] > b[end]) - (a[end] < b[end]);
}

const double *graph_find_edge(const struct input_table *list, double from, double to)
{
    const double wanted[EDGE_COLUMNS] = {[EDGE_FROM] = from, [EDGE_TO] = to};
    return bsearch(wanted, list->numbers, list->height, sizeof wanted, compare_ends);
}

/* An undirected edge may be listed both ways. */
static size_t copy_list(const struct input_table *list, bool is_directed, struct edge *edges)
{
    size_t count = 0;
    for (size_t at = 0; at < list->height; at++) {
        const double *row = list->numbers + at * EDGE_COLUMNS;
        if (is_directed || row[EDGE_FROM] < row[EDGE_TO] || !graph_find_edge(list, row[EDGE_TO], row[EDGE_FROM]))
            edges[count++] = (struct edge){(uint32_t)row[EDGE_FROM], (uint32_t)row[EDGE_TO], (float)row[EDGE_WEIGHT]};
    }
    return count;
}

/* With each node's count in `starts`, make them the ends of the nodes' runs, to be filled downwards. */
static void ends_from_counts(uint32_t *starts, uint32_t nodes)
{
    for (uint32_t node = 1; node <= nodes; node++)
        starts[node] += starts[node - 1];
}

static void add_link(const struct drove_links *links, uint32_t node, uint32_t end, float weight)
{
    uint32_t place = --links->starts[node];
    links->ends[place] = end;
    links->weights[place] = weight;
}

/* A radix sort: by the node that is sensed, into the spare, and then by the node that senses. */
static void link_up(struct drove_store *store, const struct edge *edges, size_t count, bool is_directed)
{
    struct drove_links out, in;
    uint32_t nodes = store->members;
    store->links = (uint32_t)(is_directed ? count : 2 * count);
    drove_store_find_links(store, DROVE_PART_SPARE_LINKS, &out);
    drove_store_find_links(store, DROVE_PART_LINKS, &in);
    memset(out.starts, 0, sizeof *out.starts * (nodes + 1));
    memset(in.starts, 0, sizeof *in.starts * (nodes + 1));
    for (const struct edge *edge = edges; edge < edges + count; edge++) {
        out.starts[edge->from]++, in.starts[edge->to]++;
        out.starts[edge->to] += !is_directed, in.starts[edge->from] += !is_directed;
    }
    ends_from_counts(out.starts, nodes);
    ends_from_counts(in.starts, nodes);
    for (const struct edge *edge = edges; edge < edges + count; edge++) {
        add_link(&out, edge->from, edge->to, edge->weight);
        if (!is_directed)
            add_link(&out, edge->to, edge->from, edge->weight);
    }
    for (uint32_t node = nodes; node-- > 0;)
        for (uint32_t link = out.starts[node]; link < out.starts[node + 1]; link++)
            add_link(&in, out.ends[link], node, out.weights[link]);
}

bool graph_build(struct drove_store *store, const struct input *list)
{
    const double *values = store->values;
    bool is_directed = values[VALUE_DIRECTED] != 0, is_geometric = values[VALUE_GENERATOR] != 0;
    size_t count = list->path ? list->table.height : edges_to_generate(values, is_directed && !is_geometric);
    struct edge *edges = malloc((count + 1) * sizeof *edges);
    struct generation asked = {store->seed, store->members, is_directed, values[VALUE_WORLD_WIDTH],
                               values[VALUE_WORLD_HEIGHT]};
    bool is_made = edges && (list->path || (is_geometric ? generate_geometric : generate_random)(&asked, edges, count));
    if (is_made)
        link_up(store, edges, list->path ? copy_list(&list->table, is_directed, edges) : count, is_directed);
    free(edges);
    return is_made;
}

size_t graph_read(struct drove_store *store, struct edge *edges)
{
    struct drove_links links;
    bool is_directed = store->values[VALUE_DIRECTED] != 0;
    drove_store_find_links(store, DROVE_PART_LINKS, &links);
    for (uint32_t node = 0; node < store->members && edges; node++)
        for (uint32_t link = links.starts[node]; link < links.starts[node + 1]; link++)
            if (is_directed || links.ends[link] < node)
                *edges++ = (struct edge){links.ends[link], node, links.weights[link]};
    return is_directed ? store->links : store->links / 2;
}

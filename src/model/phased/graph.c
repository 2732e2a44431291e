#include "model/phased/graph.h"

#include "model/network/network.h"

#include <stdlib.h>
#include <string.h>

uint64_t graph_most_edges(const struct input *list, const double *values)
{
    return network_most_edges(list, values[VALUE_MEMBERS], values[VALUE_DEGREE]);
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
static void link_up(struct drove_store *store, const struct drove_edge_ends *edges, size_t count, bool is_directed)
{
    struct drove_links out, in;
    uint32_t nodes = store->members;
    store->links = (uint32_t)(is_directed ? count : 2 * count);
    drove_store_find_links(store, DROVE_PART_SPARE_LINKS, &out);
    drove_store_find_links(store, DROVE_PART_LINKS, &in);
    memset(out.starts, 0, sizeof *out.starts * (nodes + 1));
    memset(in.starts, 0, sizeof *in.starts * (nodes + 1));
    for (const struct drove_edge_ends *edge = edges; edge < edges + count; edge++) {
        out.starts[edge->from]++, in.starts[edge->to]++;
        out.starts[edge->to] += !is_directed, in.starts[edge->from] += !is_directed;
    }
    ends_from_counts(out.starts, nodes);
    ends_from_counts(in.starts, nodes);
    for (const struct drove_edge_ends *edge = edges; edge < edges + count; edge++) {
        add_link(&out, edge->from, edge->to, (float)edge->weight);
        if (!is_directed)
            add_link(&out, edge->to, edge->from, (float)edge->weight);
    }
    for (uint32_t node = nodes; node-- > 0;)
        for (uint32_t link = out.starts[node]; link < out.starts[node + 1]; link++)
            add_link(&in, out.ends[link], node, out.weights[link]);
}

bool graph_build(struct drove_store *store, const struct input *list)
{
    const double *values = store->values;
    struct generation asked = {store->seed, store->members, values[VALUE_DIRECTED] != 0, values[VALUE_WORLD_WIDTH],
                               values[VALUE_WORLD_HEIGHT]};
    size_t count;
    struct drove_edge_ends *edges =
        network_make_edges(list, &asked, values[VALUE_DEGREE], values[VALUE_GENERATOR] != 0, &count);
    if (!edges)
        return false;
    link_up(store, edges, count, asked.is_directed);
    free(edges);
    return true;
}

size_t graph_read(struct drove_store *store, struct drove_edge_ends *edges)
{
    struct drove_links links;
    bool is_directed = store->values[VALUE_DIRECTED] != 0;
    drove_store_find_links(store, DROVE_PART_LINKS, &links);
    for (uint32_t node = 0; node < store->members && edges; node++)
        for (uint32_t link = links.starts[node]; link < links.starts[node + 1]; link++)
            if (is_directed || links.ends[link] < node)
                *edges++ = (struct drove_edge_ends){links.ends[link], node, links.weights[link]};
    return is_directed ? store->links : store->links / 2;
}

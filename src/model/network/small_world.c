#include "model/network/generators.h"

#include "model/network/number_set.h"
#include "phased/counters.h"
#include "serial/run.h"

/* Each lap joins every node to the one that is a step further round. A last lap that is short is spread evenly, unless
 * it joins opposite nodes, of which only the first half are distinct. */
static struct drove_edge_ends edge_of_ring(uint64_t nodes, uint64_t count, uint64_t index)
{
    uint64_t steps = 1 + index / nodes, node = index % nodes, rest = count % nodes;
    if (rest > 0 && index >= count - rest && 2 * steps < nodes)
        node = node * nodes / rest;
    return (struct drove_edge_ends){(uint32_t)node, (uint32_t)((node + steps) % nodes), 1};
}

static void rewire(const struct generation *asked, struct drove_edge_ends *edges, size_t count, struct number_set pairs,
                   uint32_t *degrees)
{
    Run run = GENERATOR_DRAWS(asked);
    for (struct drove_edge_ends *edge = edges; edge < edges + count; edge++) {
        if (!draw_bernoulli(&run, NAME_CHANCE, asked->shape[SHAPE_REWIRING]) || degrees[edge->from] + 1 == asked->nodes)
            continue;
        uint32_t to;
        do
            to = (uint32_t)draw_integer(&run, NAME_PARTNER, (int)asked->nodes);
        while (to == edge->from || number_set_has(pairs, number_of_pair(edge->from, to)));
        number_set_remove(pairs, number_of_pair(edge->from, edge->to));
        number_set_add(pairs, number_of_pair(edge->from, to));
        degrees[edge->to]--, degrees[to]++;
        edge->to = to;
    }
}

bool generate_small_world(const struct generation *asked, struct drove_edge_ends *edges, size_t count)
{
    struct number_set pairs = number_set_create(count);
    uint32_t *degrees = calloc(asked->nodes, sizeof *degrees);
    bool has_room = pairs.slots && degrees;
    for (size_t at = 0; at < count && has_room; at++) {
        edges[at] = edge_of_ring(asked->nodes, count, at);
        number_set_add(pairs, number_of_pair(edges[at].from, edges[at].to));
        degrees[edges[at].from]++, degrees[edges[at].to]++;
    }
    if (has_room)
        rewire(asked, edges, count, pairs, degrees);
    free(degrees);
    free(pairs.slots);
    return has_room;
}

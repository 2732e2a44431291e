/* Moving one edge of a network. One item chooses the move, and then all copy the links around it into the spare. */
#ifndef PHASED_REWIRING_H
#define PHASED_REWIRING_H

#include "phased/run.h"

enum { REWIRING_EDGE, REWIRING_PAIR };

/* The first of `first` up to `end` whose value is not below `wanted`, or else `end`. */
INLINE uint32_t rewiring_search(GLOBAL const uint32_t *values, uint32_t first, uint32_t end, uint32_t wanted)
{
    while (first < end) {
        uint32_t middle = first + (end - first) / 2;
        if (values[middle] < wanted)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Where a link is, or would go. */
INLINE uint32_t rewiring_place(const struct links *links, uint32_t node, uint32_t end)
{
    return rewiring_search(links->ends, links->starts[node], links->starts[node + 1], end);
}

INLINE void rewiring_plan(const struct links *links, Run *run, uint32_t link_count, GLOBAL struct splice *splice)
{
    uint32_t nodes = run->count, old = (uint32_t)draw_integer(run, REWIRING_EDGE, (int)link_count), node, end, place;
    do {
        node = (uint32_t)draw_integer(run, REWIRING_PAIR, (int)nodes);
        end = (uint32_t)draw_integer(run, REWIRING_PAIR, (int)nodes);
        place = rewiring_place(links, node, end);
    } while (node == end || (place < links->starts[node + 1] && links->ends[place] == end));
    splice->weight = links->weights[old];
    splice->old_nodes[0] = rewiring_search(links->starts, 0, nodes, old + 1) - 1;
    splice->old_places[0] = old;
    splice->old_nodes[1] = links->ends[old];
    splice->old_places[1] = rewiring_place(links, links->ends[old], splice->old_nodes[0]);
    splice->new_nodes[0] = splice->new_ends[1] = node;
    splice->new_nodes[1] = splice->new_ends[0] = end;
    splice->new_places[0] = place;
    splice->new_places[1] = rewiring_place(links, end, node);
}

/* Only an action is refused aloud. */
INLINE void rewiring_choose(struct scene *scene)
{
    GLOBAL struct store *store = scene->store;
    uint64_t nodes = scene->member_count;
    bool is_possible = store->links > 0 && store->links < nodes * (nodes - 1);
    struct links links;
    Run run;
    run_open(&run, scene, ROLE_NETWORK, 0, 0, scene->member_count);
    store_find_links(store, PART_LINKS, &links);
    store->splice.links = !is_possible ? 0 : scene->params.directed ? 1 : 2;
    if (is_possible) {
        rewiring_plan(&links, &run, store->links, &store->splice);
        store_swap(store, PART_LINKS, PART_SPARE_LINKS);
    } else if (scene->cue.deed != DEED_STEP) {
        run_refuse(&run, "rewire needs an edge, and a pair of nodes that has none");
    }
    run_close(&run, scene);
}

/* How many of the splice's links have a value below `bound`. */
INLINE uint32_t splice_below(const struct splice *splice, const uint32_t values[2], uint32_t bound)
{
    return (uint32_t)(values[0] < bound) + (uint32_t)((splice->links == 2) & (values[1] < bound));
}

INLINE void rewiring_splice(const struct scene *scene)
{
    struct splice splice = scene->store->splice;
    struct links old, next;
    if (splice.links == 0)
        return;
    store_find_links(scene->store, PART_SPARE_LINKS, &old);
    store_find_links(scene->store, PART_LINKS, &next);
    EACH_ITEM (node, scene->cue, scene->member_count + 1)
        next.starts[node] = old.starts[node] + splice_below(&splice, splice.new_nodes, (uint32_t)node) -
                            splice_below(&splice, splice.old_nodes, (uint32_t)node);
    EACH_ITEM (item, scene->cue, scene->store->links) {
        uint32_t link = (uint32_t)item, gone = splice_below(&splice, splice.old_places, link);
        uint32_t place = link - gone + splice_below(&splice, splice.new_places, link + 1);
        if (splice_below(&splice, splice.old_places, link + 1) == gone) {
            next.ends[place] = old.ends[link];
            next.weights[place] = old.weights[link];
        }
    }
    EACH_ITEM (link, scene->cue, splice.links) {
        uint32_t place = splice.new_places[link] - splice_below(&splice, splice.old_places, splice.new_places[link]) +
                         splice_below(&splice, splice.new_nodes, splice.new_nodes[link]);
        next.ends[place] = splice.new_ends[link];
        next.weights[place] = splice.weight;
    }
}

#endif

/* Moving one edge of a network. Links are kept sorted, in compressed sparse rows, so a move shifts all those between
 * its two places. One item chooses the move, and then all copy the links around it into the spare part. */
#ifndef DROVE_PHASED_REWIRING_H
#define DROVE_PHASED_REWIRING_H

#include "phased/run.h"

enum { DROVE_REWIRING_EDGE, DROVE_REWIRING_PAIR };

/* Where a link is, or would go. */
DROVE_INLINE uint32_t drove_rewiring_place(const struct drove_links *links, uint32_t node, uint32_t end)
{
    return drove_first_not_below(links->ends, links->starts[node], links->starts[node + 1], end);
}

DROVE_INLINE void drove_rewiring_plan(const struct drove_links *links, Run *run, uint32_t link_count,
                                      DROVE_GLOBAL struct drove_splice *splice)
{
    uint32_t nodes = run->count, old = (uint32_t)draw_integer(run, DROVE_REWIRING_EDGE, (int)link_count), node, end,
             place;
    do {
        node = (uint32_t)draw_integer(run, DROVE_REWIRING_PAIR, (int)nodes);
        end = (uint32_t)draw_integer(run, DROVE_REWIRING_PAIR, (int)nodes);
        place = drove_rewiring_place(links, node, end);
    } while (node == end || (place < links->starts[node + 1] && links->ends[place] == end));
    splice->weight = links->weights[old];
    splice->old_nodes[0] = drove_first_not_below(links->starts, 0, nodes, old + 1) - 1;
    splice->old_places[0] = old;
    splice->old_nodes[1] = links->ends[old];
    splice->old_places[1] = drove_rewiring_place(links, links->ends[old], splice->old_nodes[0]);
    splice->new_nodes[0] = splice->new_ends[1] = node;
    splice->new_nodes[1] = splice->new_ends[0] = end;
    splice->new_places[0] = place;
    splice->new_places[1] = drove_rewiring_place(links, end, node);
}

/* An action that cannot rewire is refused. A step passes over it in silence. */
DROVE_INLINE void drove_rewiring_choose(struct drove_context *context)
{
    DROVE_GLOBAL struct drove_store *store = context->store;
    uint64_t nodes = context->member_count;
    bool is_possible = store->links > 0 && store->links < nodes * (nodes - 1);
    struct drove_links links;
    Run run;
    drove_run_open(&run, context, DROVE_ROLE_NETWORK, 0, 0, context->member_count);
    drove_store_find_links(store, DROVE_PART_LINKS, &links);
    store->splice.links = !is_possible ? 0 : context->params.directed ? 1 : 2;
    if (is_possible) {
        drove_rewiring_plan(&links, &run, store->links, &store->splice);
        drove_store_swap(store, DROVE_PART_LINKS, DROVE_PART_SPARE_LINKS);
    } else if (context->args.rule != DROVE_RULE_STEP) {
        run_refuse(&run, "rewire needs an edge, and a pair of nodes that has none");
    }
    drove_run_close(&run, context);
}

/* How many of the splice's links have a value below `bound`. */
DROVE_INLINE uint32_t drove_splice_below(const struct drove_splice *splice, const uint32_t values[2], uint32_t bound)
{
    return (uint32_t)(values[0] < bound) + (uint32_t)((splice->links == 2) & (values[1] < bound));
}

DROVE_INLINE void drove_rewiring_splice(const struct drove_context *context)
{
    struct drove_splice splice = context->store->splice;
    struct drove_links old, next;
    if (splice.links == 0)
        return;
    drove_store_find_links(context->store, DROVE_PART_SPARE_LINKS, &old);
    drove_store_find_links(context->store, DROVE_PART_LINKS, &next);
    DROVE_EACH_ITEM (node, context->args, context->member_count + 1)
        next.starts[node] = old.starts[node] + drove_splice_below(&splice, splice.new_nodes, (uint32_t)node) -
                            drove_splice_below(&splice, splice.old_nodes, (uint32_t)node);
    DROVE_EACH_ITEM (item, context->args, context->store->links) {
        uint32_t link = (uint32_t)item, gone = drove_splice_below(&splice, splice.old_places, link);
        uint32_t place = link - gone + drove_splice_below(&splice, splice.new_places, link + 1);
        if (drove_splice_below(&splice, splice.old_places, link + 1) == gone) {
            next.ends[place] = old.ends[link];
            next.weights[place] = old.weights[link];
        }
    }
    DROVE_EACH_ITEM (link, context->args, splice.links) {
        uint32_t place = splice.new_places[link] -
                         drove_splice_below(&splice, splice.old_places, splice.new_places[link]) +
                         drove_splice_below(&splice, splice.new_nodes, splice.new_nodes[link]);
        next.ends[place] = splice.new_ends[link];
        next.weights[place] = splice.weight;
    }
}

#endif

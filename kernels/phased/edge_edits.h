/* Adding and cutting edges. Expects the model's rules.
 *
 * Rules only ask, and each request goes to the lists of the nodes that it concerns. A node then merges its sorted links
 * with its sorted list, twice: to count what it will have, and after a scan of those counts to copy them into the spare
 * part. The result is the old edges and the added ones, less those that were cut, whoever asked first. A stage in which
 * nobody asked costs next to nothing. */
#ifndef DROVE_PHASED_EDGE_EDITS_H
#define DROVE_PHASED_EDGE_EDITS_H

#include "phased/edges.h"
#include "phased/lists.h"

/* Where a node is in its old links and in its edits, and the new link that it has come to. */
struct drove_merge {
    uint32_t link, last, item;
    uint32_t end, source; /* the second is an old link, or DROVE_NO_PLACE */
};

DROVE_INLINE struct drove_merge drove_merge_begin(DROVE_GLOBAL struct drove_store *store, const struct drove_links *old,
                                                  size_t node)
{
    struct drove_merge merge = {old->starts[node], old->starts[node + 1],
                                drove_store_words(store, DROVE_PART_EDIT_LISTS)[node], 0, 0};
    return merge;
}

DROVE_INLINE bool drove_merge_next(DROVE_GLOBAL struct drove_store *store, const struct drove_links *old,
                                   struct drove_merge *merge)
{
    DROVE_GLOBAL const struct drove_list_item *items = drove_list_items(store, DROVE_PART_EDITS);
    while (merge->link < merge->last || merge->item) {
        uint32_t kept = merge->link < merge->last ? old->ends[merge->link] : DROVE_NO_PLACE;
        uint32_t edited = merge->item ? (uint32_t)(items[merge->item].key >> 32) : DROVE_NO_PLACE;
        bool is_cut = edited <= kept && !(items[merge->item].key & 1U);
        merge->end = edited < kept ? edited : kept;
        merge->source = kept == merge->end ? merge->link++ : DROVE_NO_PLACE;
        while (merge->item && items[merge->item].key >> 32 == merge->end)
            merge->item = items[merge->item].next;
        if (!is_cut)
            return true;
    }
    return false;
}

DROVE_INLINE void drove_edits_list(const struct drove_context *context)
{
    DROVE_GLOBAL struct drove_list_item *items = drove_list_items(context->store, DROVE_PART_EDITS);
    DROVE_GLOBAL uint32_t *lists = drove_store_words(context->store, DROVE_PART_EDIT_LISTS);
    DROVE_EACH_ITEM (at, context->args, context->store->edits)
        drove_list_push(items, &lists[items[at + 1].owner], (uint32_t)at + 1);
}

DROVE_INLINE void drove_edits_count(const struct drove_context *context)
{
    DROVE_GLOBAL struct drove_store *store = context->store;
    DROVE_GLOBAL uint32_t *lists = drove_store_words(store, DROVE_PART_EDIT_LISTS);
    struct drove_links old;
    drove_store_find_links(store, DROVE_PART_LINKS, &old);
    DROVE_EACH_ITEM (node, context->args, drove_turnover_length(store)) {
        uint32_t count = lists[node] ? 0 : old.starts[node + 1] - old.starts[node];
        if (lists[node]) {
            drove_list_sort(drove_list_items(store, DROVE_PART_EDITS), &lists[node]);
            for (struct drove_merge merge = drove_merge_begin(store, &old, node);
                 drove_merge_next(store, &old, &merge);)
                count++;
        }
        drove_store_words(store, DROVE_PART_TURNOVER)[node] = count;
    }
}

/* A run that cannot go on stays as it was, since a device steps it until the failure has been seen. */
DROVE_INLINE void drove_turnover_resize(struct drove_context *context)
{
    DROVE_GLOBAL struct drove_store *store = context->store;
    uint32_t nodes = drove_turnover_length(store);
    store->parents = store->edits = 0;
    if (drove_store_words(store, DROVE_PART_TURNOVER)[nodes] > store->link_room) {
        context->failure = drove_message_number("the edges outgrew max_mean_degree; raise it");
    } else if (nodes) {
        store->parents = nodes;
        drove_store_swap(store, DROVE_PART_LINKS, DROVE_PART_SPARE_LINKS);
    }
}

DROVE_INLINE void drove_turnover_compact(struct drove_context *context)
{
    DROVE_GLOBAL struct drove_store *store = context->store;
    DROVE_GLOBAL const uint32_t *places = drove_store_words(store, DROVE_PART_TURNOVER);
    struct drove_links old, next;
    struct drove_edge_planes old_planes, next_planes;
    drove_edges_find(store, DROVE_PART_SPARE_LINKS, &old, &old_planes);
    drove_edges_find(store, DROVE_PART_LINKS, &next, &next_planes);
    DROVE_EACH_ITEM (node, context->args, store->parents) {
        uint32_t link = next.starts[node] = places[node];
        for (struct drove_merge merge = drove_merge_begin(store, &old, node); drove_merge_next(store, &old, &merge);) {
            Edge edge = {.weight = 1};
            if (merge.source != DROVE_NO_PLACE) {
                drove_edge_load(&old_planes, merge.source, merge.end, &edge);
            } else {
#ifdef EDGE_LAYERS
                edge.layer = (int)drove_link_layer(merge.end);
#endif
                drove_edge_advance(context, false, (uint32_t)node, merge.end, &edge);
            }
            next.ends[link] = merge.end;
            drove_edge_store(&next_planes, link++, &edge);
        }
        drove_store_words(store, DROVE_PART_EDIT_LISTS)[node] = 0;
        if (node + 1 == store->parents)
            next.starts[node + 1] = link;
    }
}

#endif

/* What rules can ask of a network whose edges have fields or layers, or can be added and cut. */
#ifndef DROVE_PHASED_EDGE_API_H
#define DROVE_PHASED_EDGE_API_H

#include "phased/lists.h"
#include "phased/run.h"

/* A node's first link whose layer and far end are not below `wanted`, or else the place after its last. */
DROVE_INLINE uint32_t drove_link_place(const struct drove_links *links, uint32_t node, uint32_t wanted)
{
    return drove_first_not_below(links->ends, links->starts[node], links->starts[node + 1], wanted);
}

/* Whether a rule may name this edge now. If not, the run has failed. */
DROVE_INLINE bool drove_may_name_edge(Run *run, int layer, int from, int to)
{
    uint32_t nodes = run->context->member_count;
    if (run->role == DROVE_ROLE_NEW_EDGE)
        run_fail(run, "initial_edge can change only its own edge's fields, and cannot ask about other edges");
    if ((uint32_t)layer >= DROVE_EDGE_LAYER_COUNT)
        run_fail(run, "an edge's layer must be one of EDGE_LAYERS");
    if ((uint32_t)from >= nodes || (uint32_t)to >= nodes)
        run_fail(run, "an edge's end is NOBODY, or an id that no node has");
    return !run->failure;
}

/* These tell of the edges as they were when this stage or action began. */
DROVE_INLINE bool drove_has_edge(Run *run, int layer, int from, int to)
{
    struct drove_links links;
    if (!drove_may_name_edge(run, layer, from, to))
        return false;
    drove_store_find_links(run->context->store, DROVE_PART_LINKS, &links);
    uint32_t end = drove_link_end((uint32_t)layer, (uint32_t)from), place = drove_link_place(&links, (uint32_t)to, end);
    return place < links.starts[to + 1] && links.ends[place] == end;
}

DROVE_INLINE int drove_degree_of(Run *run, int layer, int id)
{
    struct drove_links links;
    if (!drove_may_name_edge(run, layer, id, id))
        return 0;
    drove_store_find_links(run->context->store, DROVE_PART_LINKS, &links);
    return (int)(drove_link_place(&links, (uint32_t)id, drove_link_end((uint32_t)layer + 1, 0)) -
                 drove_link_place(&links, (uint32_t)id, drove_link_end((uint32_t)layer, 0)));
}

DROVE_INLINE int drove_neighbour_of(Run *run, int layer, int id, int which)
{
    struct drove_links links;
    if ((uint32_t)which >= (uint32_t)drove_degree_of(run, layer, id)) {
        run_fail(run, "neighbour_of needs a number from 0 to below degree_of");
        return NOBODY;
    }
    drove_store_find_links(run->context->store, DROVE_PART_LINKS, &links);
    uint32_t first = drove_link_place(&links, (uint32_t)id, drove_link_end((uint32_t)layer, 0));
    return (int)drove_link_node(links.ends[first + (uint32_t)which]);
}

#ifdef MAX_MEAN_DEGREE
/* A cut sorts before an addition of the same link. */
DROVE_INLINE void drove_link_edit(Run *run, int layer, int node, int end, bool adds)
{
    DROVE_GLOBAL struct drove_store *store = run->context->store;
    uint32_t item = drove_list_take(run->context, &store->edits, 2 * store->link_room);
    struct drove_list_item edit = {(uint64_t)drove_link_end((uint32_t)layer, (uint32_t)end) << 32 | adds,
                                   (uint32_t)node, 0};
    if (item)
        drove_list_items(store, DROVE_PART_EDITS)[item] = edit;
    else
        run_fail(run, "one stage added and cut over twice as many edges as max_mean_degree has room for; raise it");
}

DROVE_INLINE void drove_edge_edit(Run *run, int layer, int from, int to, bool adds)
{
    if (adds && from == to)
        run_fail(run, "add_edge cannot join a node to itself");
    if (run->is_left_out)
        run_fail(run, "a call that SENSED_IF or UPDATED_IF leaves out would have added or cut an edge; widen that");
    if (!drove_may_name_edge(run, layer, from, to) || run->is_second_link)
        return;
    drove_link_edit(run, layer, to, from, adds);
    if (!run->context->params.directed)
        drove_link_edit(run, layer, from, to, adds);
}
#else
#define drove_edge_edit(run, layer, from, to, adds) \
    _Pragma("GCC error \"add_edge and cut_edge need MAX_MEAN_DEGREE\"") 0
#endif

#ifdef EDGE_LAYERS
#define has_edge(run, layer, from, to) drove_has_edge(run, layer, from, to)
#define degree_of(run, layer, id) drove_degree_of(run, layer, id)
#define neighbour_of(run, layer, id, which) drove_neighbour_of(run, layer, id, which)
#define add_edge(run, layer, from, to) drove_edge_edit(run, layer, from, to, true)
#define cut_edge(run, layer, from, to) drove_edge_edit(run, layer, from, to, false)
#else
#define has_edge(run, from, to) drove_has_edge(run, 0, from, to)
#define degree_of(run, id) drove_degree_of(run, 0, id)
#define neighbour_of(run, id, which) drove_neighbour_of(run, 0, id, which)
#define add_edge(run, from, to) drove_edge_edit(run, 0, from, to, true)
#define cut_edge(run, from, to) drove_edge_edit(run, 0, from, to, false)
#endif

#endif

/* Nodes sensing only those for which SENSED_IF holds. An undirected edge is a link each way, so a sensed node's own
 * links lead to all who sense it. A directed network has no such list, so all its links are looked at.
 * Expects the model's rules. */
#ifndef DROVE_PHASED_SPARSE_LINKS_H
#define DROVE_PHASED_SPARSE_LINKS_H

#include "phased/conditions.h"
#include "phased/link_visit.h"

DROVE_INLINE void drove_links_check_hidden(struct drove_context *context, const struct drove_links *links,
                                           const struct drove_sense_planes *planes, uint32_t slot)
{
    drove_member me;
    Senses senses;
    drove_member_load(&context->members, slot, &me);
    drove_senses_load(planes, slot, &senses);
    for (uint32_t link = links->starts[slot]; link < links->starts[slot + 1]; link++) {
        Senses after = senses;
        if (!drove_slot_can_be_sensed(context, drove_node_of_end(links->ends[link])))
            drove_link_visit(context, links, &me, drove_links_degree(links, slot), (int)link, links->ends[link],
                             DROVE_VISIT_CHECKS, &after);
        drove_expect_same_senses(context, &senses, &after);
    }
}

#ifdef __OPENCL_VERSION__
/* DROVE_PART_MARKS has a word for each node, which is set if it has anyone to sense. A word that was set already only
 * costs time, so they need no clearing at the start. */
DROVE_INLINE void drove_links_mark(const struct drove_context *context)
{
    DROVE_GLOBAL uint32_t *marks = drove_store_words(context->store, DROVE_PART_MARKS);
    struct drove_links links;
    drove_store_find_links(context->store, DROVE_PART_LINKS, &links);
    DROVE_EACH_ITEM (slot, context->args, context->params.directed ? 0 : context->member_count)
        if (drove_slot_can_be_sensed(context, slot))
            for (uint32_t link = links.starts[slot]; link < links.starts[slot + 1]; link++)
                drove_shared_swap(&marks[drove_node_of_end(links.ends[link])], 1);
}

DROVE_INLINE void drove_links_sense(struct drove_context *context)
{
    DROVE_GLOBAL uint32_t *marks = drove_store_words(context->store, DROVE_PART_MARKS);
    struct drove_links links;
    struct drove_sense_planes planes;
    drove_store_find_links(context->store, DROVE_PART_LINKS, &links);
    drove_senses_find(context, &planes);
    DROVE_EACH_ITEM (slot, context->args, context->member_count) {
        Senses senses = {0};
        if (context->params.directed || marks[slot]) {
            drove_member me;
            drove_member_load(&context->members, slot, &me);
            for (uint32_t link = links.starts[slot]; link < links.starts[slot + 1]; link++)
                if (drove_slot_can_be_sensed(context, drove_node_of_end(links.ends[link])))
                    drove_link_visit(context, &links, &me, drove_links_degree(&links, slot), (int)link,
                                     links.ends[link], DROVE_VISIT_SENSES, &senses);
            marks[slot] = 0;
        }
        drove_senses_store(&planes, slot, &senses);
        if (drove_slots_to_check(context, drove_check_period(context), slot) == 0)
            drove_links_check_hidden(context, &links, &planes, slot);
    }
}
#else
/* Finding a tile's part of one node's links costs about as much as testing the marks of so many. */
enum { DROVE_LINKS_PER_SEARCH = 16 };

enum { DROVE_LINKS_AT_ONCE = 256 };

DROVE_INLINE uint32_t drove_marks_of(const struct drove_context *context, size_t first, uint32_t count)
{
    uint32_t marks = 0;
    DROVE_VECTORISED
    for (uint32_t at = 0; at < count; at++)
        marks |= (uint32_t)drove_slot_can_be_sensed(context, first + at) << at;
    return marks;
}

/* DROVE_PART_MARKS has a bit for each node, which is set if it can be sensed. */
DROVE_INLINE void drove_links_mark(const struct drove_context *context)
{
    uint32_t *marks = drove_store_words(context->store, DROVE_PART_MARKS);
    DROVE_EACH_ITEM (word, context->args, drove_mark_words(context)) {
        size_t first = word * DROVE_MARKS_IN_A_WORD, left = context->member_count - first;
        marks[word] = left < DROVE_MARKS_IN_A_WORD ? drove_marks_of(context, first, (uint32_t)left)
                                                   : drove_marks_of(context, first, DROVE_MARKS_IN_A_WORD);
    }
}

/* The nodes of one tile. */
struct drove_sensing {
    struct drove_links links;
    struct drove_sense_planes planes;
    const uint32_t *marks;
    uint32_t first, end;
};

/* Their senses lie in the planes from one neighbour to the next. */
DROVE_INLINE void drove_node_sense(struct drove_context *context, const struct drove_sensing *sensing, uint32_t node,
                                   uint32_t link, uint32_t end)
{
    drove_member me;
    Senses senses;
    drove_member_load(&context->members, node, &me);
    drove_senses_load(&sensing->planes, node, &senses);
    drove_link_visit(context, &sensing->links, &me, drove_links_degree(&sensing->links, node), (int)link, end,
                     DROVE_VISIT_SENSES, &senses);
    drove_senses_store(&sensing->planes, node, &senses);
}

DROVE_INLINE void drove_node_push(struct drove_context *context, const struct drove_sensing *sensing, uint32_t layer,
                                  uint32_t other)
{
    const uint32_t *ends = sensing->links.ends;
    uint32_t link = sensing->links.starts[other], last = sensing->links.starts[other + 1];
    uint32_t lowest = drove_link_end(layer, sensing->first), beyond = drove_link_end(layer, 0) + sensing->end;
    for (link = lowest ? drove_first_not_below(ends, link, last, lowest) : link; link < last && ends[link] < beyond;
         link++)
        drove_node_sense(context, sensing, drove_node_of_end(ends[link]), link, drove_link_end(layer, other));
}

/* The sensed nodes go by layer and then by id, so each of the others meets them in the order of its own links. */
DROVE_INLINE void drove_links_push(struct drove_context *context, const struct drove_sensing *sensing)
{
    for (uint32_t layer = 0; layer < DROVE_EDGE_LAYER_COUNT; layer++)
        for (size_t word = 0, words = drove_mark_words(context); word < words; word++)
            for (uint32_t marks = sensing->marks[word]; marks; marks &= marks - 1)
                drove_node_push(context, sensing, layer,
                                (uint32_t)word * DROVE_MARKS_IN_A_WORD + (uint32_t)__builtin_ctz(marks));
}

/* The links that lead to a mark are listed first, since a branch on each would often be mispredicted, as would one on
 * where a node's links end. So each node is noted at its first link, and a link's node is the highest so far. */
DROVE_INLINE void drove_links_pull(struct drove_context *context, const struct drove_sensing *sensing)
{
    const struct drove_links *links = &sensing->links;
    uint32_t begun[DROVE_LINKS_AT_ONCE] = {0}, nodes[DROVE_LINKS_AT_ONCE] = {0}, listed[DROVE_LINKS_AT_ONCE] = {0};
    uint32_t node = 0, next = sensing->first, last = links->starts[sensing->end];
    for (uint32_t first = links->starts[next]; first < last; first += DROVE_LINKS_AT_ONCE) {
        uint32_t end = last - first < DROVE_LINKS_AT_ONCE ? last : first + DROVE_LINKS_AT_ONCE, count = 0;
        for (; links->starts[next] < end; next++)
            begun[links->starts[next] - first] = next;
        for (size_t link = first; link < end; link++) {
            uint32_t other = drove_node_of_end(links->ends[link]);
            nodes[count] = node = begun[link - first] > node ? begun[link - first] : node;
            listed[count] = (uint32_t)link;
            count += sensing->marks[other / DROVE_MARKS_IN_A_WORD] >> other % DROVE_MARKS_IN_A_WORD & 1U;
        }
        for (uint32_t at = 0; at < count; at++)
            drove_node_sense(context, sensing, nodes[at], listed[at], links->ends[listed[at]]);
    }
}

/* To push, every tile goes through all the sensed nodes. */
DROVE_INLINE bool drove_pushing_pays(const struct drove_context *context, const struct drove_sensing *sensing)
{
    if (context->params.directed || context->args.workers == 1)
        return !context->params.directed;
    uint64_t sensed = 0;
    for (size_t word = 0, words = drove_mark_words(context); word < words; word++)
        sensed += (uint64_t)__builtin_popcount(sensing->marks[word]);
    return sensed * DROVE_EDGE_LAYER_COUNT * DROVE_LINKS_PER_SEARCH <
           sensing->links.starts[sensing->end] - sensing->links.starts[sensing->first];
}

DROVE_INLINE void drove_links_sense(struct drove_context *context)
{
    struct drove_sensing sensing = {.marks = drove_store_words(context->store, DROVE_PART_MARKS),
                                    .first = (uint32_t)DROVE_SHARE_FIRST(context->args, context->member_count),
                                    .end = (uint32_t)DROVE_SHARE_END(context->args, context->member_count)};
    drove_store_find_links(context->store, DROVE_PART_LINKS, &sensing.links);
    drove_senses_find(context, &sensing.planes);
    for (size_t slot = sensing.first; slot < sensing.end; slot++)
        drove_senses_store(&sensing.planes, slot, &(Senses){0});
    if (drove_pushing_pays(context, &sensing))
        drove_links_push(context, &sensing);
    else
        drove_links_pull(context, &sensing);
    uint32_t period = drove_check_period(context);
    for (uint32_t slot = sensing.first + drove_slots_to_check(context, period, sensing.first); slot < sensing.end;
         slot += period)
        drove_links_check_hidden(context, &sensing.links, &sensing.planes, slot);
}
#endif

#endif

/* One node sensing another along a link. Expects the model's rules. */
#ifndef DROVE_PHASED_LINK_VISIT_H
#define DROVE_PHASED_LINK_VISIT_H

#include "phased/senses.h"

/* The first is for a lane that has no link of its own left, and the last for a neighbour that SENSED_IF hides. */
enum drove_visit { DROVE_VISIT_ONLY_READS, DROVE_VISIT_SENSES, DROVE_VISIT_CHECKS };

DROVE_INLINE uint32_t drove_node_of_end(uint32_t end)
{
#ifdef DROVE_HAS_EDGES
    return drove_link_node(end);
#else
    return end;
#endif
}

DROVE_INLINE int drove_links_degree(const struct drove_links *links, uint32_t node)
{
    return (int)(links->starts[node + 1] - links->starts[node]);
}

/* `end` has the other's id, which is its slot, and the layer. `link` gives the weight and fields, so it may be either
 * of an undirected edge's two. */
DROVE_INLINE void drove_link_visit(struct drove_context *context, const struct drove_links *links,
                                   const drove_member *me, int degree, int link, uint32_t end, enum drove_visit visit,
                                   Senses *senses)
{
    drove_member other;
    Run run;
    other.id = (int)drove_node_of_end(end);
#define FIELD(type, name, help) other.name = context->members.name[other.id];
    DROVE_MEMBER_FIELDS
#undef FIELD
    drove_member_open_run(&run, context, DROVE_ROLE_PAIR, me, (uint32_t)me->id);
    run.other = end;
    run.is_left_out = visit == DROVE_VISIT_CHECKS;
    run.degree = degree;
    run.weight = links->weights[link];
#ifdef DROVE_HAS_EDGES
    struct drove_links same;
    struct drove_edge_planes planes;
    drove_edges_find(context->store, DROVE_PART_LINKS, &same, &planes);
    drove_edge_load(&planes, (size_t)link, end, &run.edge);
#endif
    if (visit != DROVE_VISIT_ONLY_READS)
        drove_call_sense(&context->params, me, &other, senses, &run);
    drove_run_close(&run, context);
}

#endif

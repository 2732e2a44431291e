/* Nodes sensing along their links. Expects the model's rules. */
#ifndef DROVE_PHASED_LINKS_H
#define DROVE_PHASED_LINKS_H

#include "phased/senses.h"
#ifndef __OPENCL_VERSION__
#include "phased/lanes_host.h"
#endif

/* A node's id is its slot. A link that is not one of the node's own is only read. */
DROVE_INLINE void drove_link_visit(struct drove_context *context, const struct drove_links *links,
                                   const drove_member *me, int degree, int link, bool is_own, Senses *senses)
{
    drove_member other;
    Run run;
#ifdef DROVE_HAS_EDGES
    int end = (int)drove_link_node(links->ends[link]);
#else
    int end = (int)links->ends[link];
#endif
#define FIELD(type, name, help) other.name = context->members.name[end];
    DROVE_MEMBER_FIELDS
#undef FIELD
    other.id = end;
    drove_member_open_run(&run, context, DROVE_ROLE_PAIR, me, (uint32_t)me->id);
    run.other = links->ends[link];
    run.degree = degree;
    run.weight = links->weights[link];
#ifdef DROVE_HAS_EDGES
    struct drove_links same;
    struct drove_edge_planes planes;
    drove_edges_find(context->store, DROVE_PART_LINKS, &same, &planes);
    drove_edge_load(&planes, (size_t)link, links->ends[link], &run.edge);
#endif
    if (is_own)
        drove_call_sense(&context->params, me, &other, senses, &run);
    drove_run_close(&run, context);
}

/* From a node's link number `done` on. */
DROVE_INLINE void drove_links_finish(struct drove_context *context, const struct drove_links *links,
                                     const struct drove_sense_planes *planes, const drove_member *me, int done,
                                     Senses *senses)
{
    int first = (int)links->starts[me->id], degree = (int)links->starts[me->id + 1] - first;
    for (int link = done; link < degree; link++)
        drove_link_visit(context, links, me, degree, first + link, true, senses);
    drove_senses_store(planes, (size_t)me->id, senses);
}

#ifndef __OPENCL_VERSION__
/* Lanes go together for up to twice their mean degree, so that a hub does not keep the others idle. */
DROVE_INLINE void drove_links_sense_together(struct drove_context *context, const struct drove_links *links,
                                             const struct drove_sense_planes *planes, size_t first)
{
    const uint32_t *starts = links->starts + first;
    struct drove_sense_lanes lanes;
    drove_member me;
    Senses senses;
    int depth = 0, most = (int)((starts[DROVE_SENSE_LANES] - starts[0]) / (DROVE_SENSE_LANES / 2));
    for (int lane = 0; lane < DROVE_SENSE_LANES; lane++) {
        int degree = (int)(starts[lane + 1] - starts[lane]);
        drove_lane_fill(&lanes, lane, &context->members, first + (size_t)lane, 0);
        depth = degree > depth && degree <= most ? degree : depth;
    }
    for (int link = 0; link < depth; link++) {
        DROVE_VECTORISED
        for (int lane = 0; lane < DROVE_SENSE_LANES; lane++) {
            int degree = (int)(starts[lane + 1] - starts[lane]);
            drove_lane_load(&lanes, lane, &me, &senses);
            drove_link_visit(context, links, &me, degree, ((int)starts[lane] + link) & -(link < degree), link < degree,
                             &senses);
            drove_lane_store(&lanes, lane, &senses);
        }
    }
    for (int lane = 0; lane < DROVE_SENSE_LANES; lane++) {
        drove_lane_load(&lanes, lane, &me, &senses);
        drove_links_finish(context, links, planes, &me, depth, &senses);
    }
}
#endif

DROVE_INLINE void drove_links_sense(struct drove_context *context)
{
    struct drove_links links;
    struct drove_sense_planes planes;
    size_t slot = DROVE_SHARE_FIRST(context->args, context->member_count),
           end = DROVE_SHARE_END(context->args, context->member_count);
    drove_store_find_links(context->store, DROVE_PART_LINKS, &links);
    drove_senses_find(context, &planes);
#ifndef __OPENCL_VERSION__
    for (; slot + DROVE_SENSE_LANES <= end; slot += DROVE_SENSE_LANES)
        drove_links_sense_together(context, &links, &planes, slot);
#endif
    for (; slot < end; slot += DROVE_SHARE_STRIDE(context->args)) {
        drove_member me;
        Senses senses = {0};
        drove_member_load(&context->members, slot, &me);
        drove_links_finish(context, &links, &planes, &me, 0, &senses);
    }
}

#endif

/* Nodes sensing along their links. Expects the model's rules. */
#ifndef DROVE_PHASED_LINKS_H
#define DROVE_PHASED_LINKS_H

#include "phased/link_visit.h"
#ifndef __OPENCL_VERSION__
#include "phased/lanes_host.h"
#endif

/* From a node's link number `done` on. */
DROVE_INLINE void drove_links_finish(struct drove_context *context, const struct drove_links *links,
                                     const struct drove_sense_planes *planes, const drove_member *me, int done,
                                     Senses *senses)
{
    int first = (int)links->starts[me->id], degree = (int)links->starts[me->id + 1] - first;
    for (int link = done; link < degree; link++)
        drove_link_visit(context, links, me, degree, first + link, links->ends[first + link], DROVE_VISIT_SENSES,
                         senses);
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
            int at = ((int)starts[lane] + link) & -(link < degree);
            drove_lane_load(&lanes, lane, &me, &senses);
            drove_link_visit(context, links, &me, degree, at, links->ends[at],
                             link < degree ? DROVE_VISIT_SENSES : DROVE_VISIT_ONLY_READS, &senses);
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

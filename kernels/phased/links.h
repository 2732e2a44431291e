/* Nodes sensing along their links. Expects the model's rules. */
#ifndef PHASED_LINKS_H
#define PHASED_LINKS_H

#include "phased/senses.h"
#ifndef __OPENCL_VERSION__
#include "phased/lanes_host.h"
#endif

/* A node's id is its slot. A link that is not one of the node's own is only read. */
INLINE void link_meet(struct scene *scene, const struct links *links, const Member *me, int degree, int link,
                      bool is_own, Senses *senses)
{
    Member other;
    Run run;
    int end = (int)links->ends[link];
#define FIELD(type, name, help) other.name = scene->members.name[end];
    MEMBER_FIELDS
#undef FIELD
    other.id = end;
    member_open_run(&run, scene, ROLE_PAIR, me, (uint32_t)me->id);
    run.other = (uint32_t)end;
    run.degree = degree;
    run.weight = links->weights[link];
    if (is_own)
        sense(&scene->params, me, &other, senses, &run);
    run_close(&run, scene);
}

/* From a node's link number `done` on. */
INLINE void links_finish(struct scene *scene, const struct links *links, const struct sense_planes *planes,
                         const Member *me, int done, Senses *senses)
{
    int first = (int)links->starts[me->id], degree = (int)links->starts[me->id + 1] - first;
    for (int link = done; link < degree; link++)
        link_meet(scene, links, me, degree, first + link, true, senses);
    senses_store(planes, (size_t)me->id, senses);
}

#ifndef __OPENCL_VERSION__
/* Lanes go together for up to twice their mean degree, so that a hub does not keep the others idle. */
INLINE void links_sense_together(struct scene *scene, const struct links *links, const struct sense_planes *planes,
                                 size_t first)
{
    const uint32_t *starts = links->starts + first;
    struct sense_lanes lanes;
    Member me;
    Senses senses;
    int depth = 0, most = (int)((starts[SENSE_LANES] - starts[0]) / (SENSE_LANES / 2));
    for (int lane = 0; lane < SENSE_LANES; lane++) {
        int degree = (int)(starts[lane + 1] - starts[lane]);
        lane_board(&lanes, lane, &scene->members, first + (size_t)lane, 0);
        depth = degree > depth && degree <= most ? degree : depth;
    }
    for (int link = 0; link < depth; link++) {
        VECTORISED
        for (int lane = 0; lane < SENSE_LANES; lane++) {
            int degree = (int)(starts[lane + 1] - starts[lane]);
            lane_load(&lanes, lane, &me, &senses);
            link_meet(scene, links, &me, degree, ((int)starts[lane] + link) & -(link < degree), link < degree, &senses);
            lane_store(&lanes, lane, &senses);
        }
    }
    for (int lane = 0; lane < SENSE_LANES; lane++) {
        lane_load(&lanes, lane, &me, &senses);
        links_finish(scene, links, planes, &me, depth, &senses);
    }
}
#endif

INLINE void links_sense(struct scene *scene)
{
    struct links links;
    struct sense_planes planes;
    size_t slot = SHARE_FIRST(scene->cue, scene->member_count), end = SHARE_END(scene->cue, scene->member_count);
    store_find_links(scene->store, PART_LINKS, &links);
    senses_find(scene, &planes);
#ifndef __OPENCL_VERSION__
    for (; slot + SENSE_LANES <= end; slot += SENSE_LANES)
        links_sense_together(scene, &links, &planes, slot);
#endif
    for (; slot < end; slot += SHARE_STRIDE(scene->cue)) {
        Member me;
        Senses senses = {0};
        member_load(&scene->members, slot, &me);
        links_finish(scene, &links, &planes, &me, 0, &senses);
    }
}

#endif

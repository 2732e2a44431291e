/* Births and deaths. A scan of the fates gives each survivor and each newborn its slot: survivors keep their order, and
 * newborns follow in that of their parents, so slots stay in the order of ids. Expects the model's rules. */
#ifndef PHASED_FATES_H
#define PHASED_FATES_H

#include "phased/members.h"

enum { LAST_ID = 0x7FFFFFFF };

/* A run that cannot go on stays as it was, since a device steps it until the failure has been seen. */
INLINE void fates_settle(struct scene *scene)
{
    GLOBAL struct store *store = scene->store;
    GLOBAL const uint32_t *places = store_words(store, PART_FATES);
    uint32_t parents = scene->member_count, survivors = places[parents], total = places[2 * (size_t)parents];
    store->parents = 0;
    if (total > store->capacity) {
        scene->failure = message_number("the agents outgrew max_agents; raise it");
    } else if (total - survivors > LAST_ID - store->next_id) {
        scene->failure = message_number("more than 2^31 agents have been born, and ids have run out");
    } else if (survivors < parents || total > parents) {
        store->parents = parents;
        store->survivors = survivors;
        store->members = total;
        store->next_id += total - survivors;
        store->births += total - survivors;
        store->deaths += parents - survivors;
        store_swap(store, PART_MEMBERS, PART_SPARE_MEMBERS);
    }
}

INLINE void drove_bear(struct scene *scene, size_t parent, uint32_t slot)
{
    struct member_planes old;
    Member child;
    Run run;
    drove_scene_renew(scene);
    members_find(scene->store, PART_SPARE_MEMBERS, &old);
#ifdef CELL_FIELDS
    cells_find(scene->store, scene->cue.tick, &scene->cells);
#endif
    member_load(&old, parent, &child);
    scene->members.id[slot] = child.id = (int)(slot + (scene->store->next_id - scene->member_count));
    member_open_run(&run, scene, ROLE_BIRTH, &child, slot);
    newborn(&scene->params, &child, &run);
    member_keep_inside(scene, &child, &run);
    member_store(&scene->members, slot, &child);
    run_close(&run, scene);
}

INLINE void fates_move(struct scene *scene)
{
    GLOBAL const uint32_t *places = store_words(scene->store, PART_FATES);
    uint32_t parents = scene->store->parents;
    struct member_planes old;
    members_find(scene->store, PART_SPARE_MEMBERS, &old);
    EACH_ITEM (parent, scene->cue, parents)
        if (places[parent + 1] > places[parent])
            member_copy(&old, parent, &scene->members, places[parent]);
    EACH_ITEM (parent, scene->cue, parents)
        for (uint32_t slot = places[parents + parent]; slot < places[parents + parent + 1]; slot++)
            drove_bear(scene, parent, slot);
}

#endif

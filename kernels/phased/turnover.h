/* Births and deaths. Expects the model's rules.
 *
 * DROVE_PART_TURNOVER has a 1 for each member that lives on, and then how many children each has. One scan of that
 * gives each survivor and each newborn its slot. Survivors keep their order, and newborns follow in that of their
 * parents. So slots stay in the order of ids, and no id depends on which thread was first. */
#ifndef DROVE_PHASED_TURNOVER_H
#define DROVE_PHASED_TURNOVER_H

#include "phased/members.h"

enum { DROVE_LAST_ID = 0x7FFFFFFF };

/* A run that cannot go on stays as it was, since a device steps it until the failure has been seen. */
DROVE_INLINE void drove_turnover_resize(struct drove_context *context)
{
    DROVE_GLOBAL struct drove_store *store = context->store;
    DROVE_GLOBAL const uint32_t *places = drove_store_words(store, DROVE_PART_TURNOVER);
    uint32_t parents = context->member_count, survivors = places[parents], total = places[2 * (size_t)parents];
    store->parents = 0;
    if (total > store->capacity) {
        context->failure = drove_message_number("the agents outgrew max_agents; raise it");
    } else if (total - survivors > DROVE_LAST_ID - store->next_id) {
        context->failure = drove_message_number("more than 2^31 agents have been born, and ids have run out");
    } else if (survivors < parents || total > parents) {
        store->parents = parents;
        store->survivors = survivors;
        store->members = total;
        store->next_id += total - survivors;
        store->births += total - survivors;
        store->deaths += parents - survivors;
        drove_store_swap(store, DROVE_PART_MEMBERS, DROVE_PART_SPARE_MEMBERS);
    }
}

DROVE_INLINE void drove_make_newborn(struct drove_context *context, size_t parent, uint32_t slot)
{
    struct drove_member_planes old;
    drove_member child;
    Run run;
    drove_context_reload(context);
    drove_members_find(context->store, DROVE_PART_SPARE_MEMBERS, &old);
#ifdef DROVE_CELL_FIELDS
    drove_cells_find(context->store, drove_cell_generation(&context->args, true), &context->cells);
#endif
    drove_member_load(&old, parent, &child);
    context->members.id[slot] = child.id = (int)(slot + (context->store->next_id - context->member_count));
    drove_member_open_run(&run, context, DROVE_ROLE_BIRTH, &child, slot);
    newborn(&context->params, &child, &run);
    drove_member_keep_inside(context, &child, &run);
    drove_member_store(&context->members, slot, &child);
    drove_run_close(&run, context);
}

DROVE_INLINE void drove_turnover_compact(struct drove_context *context)
{
    DROVE_GLOBAL const uint32_t *places = drove_store_words(context->store, DROVE_PART_TURNOVER);
    uint32_t parents = context->store->parents;
    struct drove_member_planes old;
    drove_members_find(context->store, DROVE_PART_SPARE_MEMBERS, &old);
    DROVE_EACH_ITEM (parent, context->args, parents)
        if (places[parent + 1] > places[parent])
            drove_member_copy(&old, parent, &context->members, places[parent]);
    DROVE_EACH_ITEM (parent, context->args, parents)
        for (uint32_t slot = places[parents + parent]; slot < places[parents + parent + 1]; slot++)
            drove_make_newborn(context, parent, slot);
}

#endif

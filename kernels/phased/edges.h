/* The rules of edges. Expects the model's rules.
 *
 * An undirected edge is two links, each with its own copy of the fields. A rule is pure, so it is called for both with
 * the same arguments and draws, and the copies stay equal with no item writing to another's. */
#ifndef DROVE_PHASED_EDGES_H
#define DROVE_PHASED_EDGES_H

#include "phased/stage_rules.h"

/* Call the stage's rule, or else initial_edge(), for a link of `node`. */
DROVE_INLINE void drove_edge_advance(struct drove_context *context, bool is_step, uint32_t node, uint32_t end,
                                     Edge *edge)
{
    uint32_t other = drove_link_node(end), layer = drove_link_layer(end);
    bool is_second = !context->params.directed && other > node;
    drove_member from, to;
    Run run;
    drove_member_load(&context->members, is_second ? node : other, &from);
    drove_member_load(&context->members, is_second ? other : node, &to);
    drove_run_open(&run, context, is_step ? DROVE_ROLE_EDGE : DROVE_ROLE_NEW_EDGE, (uint32_t)from.id, 0, 0);
    run.other = drove_link_end(layer, (uint32_t)to.id);
    run.is_second_link = is_second;
    if (is_step)
        drove_call_update_edge(&context->params, &from, &to, edge, &run);
#ifdef EDGE_FIELDS
    else
        initial_edge(&context->params, &from, &to, edge, &run);
#endif
#ifdef EDGE_LAYERS
    if (edge->layer != (int)layer)
        run_fail(&run, "an edge cannot change its layer; cut it, and add another");
#endif
    drove_run_close(&run, context);
}

/* At the start, what an edge list gave has the last word. Bit 0 of `given` is the weight, and the fields follow. */
DROVE_INLINE void drove_edge_keep_given(uint32_t given, const Edge *listed, Edge *edge)
{
#define FIELD(type, name, help) edge->name = given & 1U ? listed->name : edge->name, given >>= 1;
    FIELD(float, weight, )
    DROVE_EDGE_FIELDS
#undef FIELD
        (void)
    given;
}

DROVE_INLINE void drove_edges_advance_all(struct drove_context *context, bool is_step)
{
    struct drove_links links;
    struct drove_edge_planes planes;
    drove_edges_find(context->store, DROVE_PART_LINKS, &links, &planes);
    DROVE_EACH_ITEM (node, context->args, context->member_count) {
        for (uint32_t link = links.starts[node]; link < links.starts[node + 1]; link++) {
            Edge before;
            drove_edge_load(&planes, link, links.ends[link], &before);
            Edge edge = before;
            drove_edge_advance(context, is_step, (uint32_t)node, links.ends[link], &edge);
            if (!is_step)
                drove_edge_keep_given(context->store->given_of_layer[drove_link_layer(links.ends[link])], &before,
                                      &edge);
            drove_edge_store(&planes, link, &edge);
        }
    }
}

DROVE_INLINE void drove_edges_advance(struct drove_context *context)
{
#ifndef __OPENCL_VERSION__
    /* The host starts these runs. */
    if (context->args.rule == DROVE_RULE_INITIAL) {
        drove_edges_advance_all(context, false);
        return;
    }
#endif
    DROVE_FOR_OWN_ENTRY (context, DROVE_PHASE_EDGES)
        drove_edges_advance_all(context, true);
}

#endif

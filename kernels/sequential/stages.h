/* The stages of a tick, and whose turn comes next in one. */
#ifndef DROVE_SEQUENTIAL_STAGES_H
#define DROVE_SEQUENTIAL_STAGES_H

#ifdef __OPENCL_VERSION__
#define drove_prefetch_turns(loop)
#else
#include "sequential/prefetch_host.h"
#endif

/* As the parameter `activation` has them. */
enum { DROVE_SHUFFLED, DROVE_RANDOM_PICKS, DROVE_IN_ORDER };

struct drove_turns {
    struct drove_loop loop; /* with no entries, if they are picks */
    struct drove_keys keys;
    int activation;
};

DROVE_INLINE struct drove_turns drove_turns_begin(Run *run, const Params *p, uint32_t stage)
{
    struct drove_turns turns = {drove_loop_begin(run), drove_keys_of(run->store, DROVE_STREAM_STEP, stage),
                                p->activation};
    return turns;
}

DROVE_INLINE void drove_turns_order(struct drove_turns *turns)
{
    if (turns->activation == DROVE_SHUFFLED)
        drove_loop_shuffle(&turns->loop, turns->keys.order);
    turns->loop = drove_loop_hold(turns->loop);
}

/* A turn's draws go by who has it, and not by when it comes. A pick may come twice, so its number counts too. */
DROVE_INLINE bool drove_turn_begins(const struct drove_turns *turns, uint32_t entity)
{
    uint64_t pick = turns->activation == DROVE_RANDOM_PICKS ? turns->loop.at : 0;
    drove_loop_drop_inner(&turns->loop);
    drove_run_set_key(turns->loop.run, drove_split(turns->keys.rules, pick << 32 | entity));
    return !drove_has_failed(turns->loop.run->store);
}

DROVE_INLINE void drove_turns_of_agents(struct drove_turns *turns, int type)
{
    turns->loop = drove_list_roster(turns->loop.run, type);
    turns->loop.type = drove_checked_type(turns->loop.run, type);
    drove_turns_order(turns);
}

DROVE_INLINE bool drove_next_turn_of_agent(struct drove_turns *turns, Agent **agent)
{
    struct drove_loop *loop = &turns->loop;
    if (turns->activation == DROVE_RANDOM_PICKS) {
        *agent = loop->at < loop->count
                     ? drove_some_agent(loop->run, loop->type, drove_split(turns->keys.order, loop->at++))
                     : NULL;
        return *agent && drove_turn_begins(turns, (uint32_t)(*agent)->id);
    }
    drove_prefetch_turns(loop);
    return drove_next_agent(loop, agent) && drove_turn_begins(turns, (uint32_t)(*agent)->id);
}

#ifdef DROVE_HAS_CELLS
DROVE_INLINE void drove_turns_of_cells(struct drove_turns *turns)
{
    uint32_t cells = drove_cell_count(turns->loop.run);
    if (turns->activation != DROVE_SHUFFLED) {
        turns->loop.count = cells;
    } else if (drove_loop_has_room(&turns->loop, cells)) {
        for (uint32_t cell = 0; cell < cells; cell++)
            drove_loop_add_if(&turns->loop, cell, true);
        drove_turns_order(turns);
    }
}

DROVE_INLINE bool drove_next_turn_of_cell(struct drove_turns *turns, Cell **cell)
{
    struct drove_loop *loop = &turns->loop;
    if (loop->at >= loop->count)
        return false;
    uint32_t at = (uint32_t)loop->at++;
    uint32_t index = turns->activation == DROVE_SHUFFLED ? loop->entries[at].slot
                     : turns->activation == DROVE_IN_ORDER
                         ? at
                         : drove_scaled(drove_split(turns->keys.order, at), (uint32_t)loop->count);
    *cell = loop->run->cells + index;
    return drove_turn_begins(turns, index);
}
#endif

DROVE_INLINE bool drove_turn_of_world(const struct drove_turns *turns)
{
    drove_run_set_key(turns->loop.run, turns->keys.rules);
    return !drove_has_failed(turns->loop.run->store);
}

DROVE_INLINE void drove_turns_end(const struct drove_turns *turns)
{
    drove_loop_end(&turns->loop);
    drove_compact_if_due(turns->loop.run->store);
}

DROVE_APART void drove_do_stages(drove_store *store)
{
    const Params params = drove_params_from(store->values);
    struct drove_turns turns;
    Run run;
    uint32_t stage = 0;
    drove_run_open(&run, store);
#define EACH_AGENT(rule) EACH_OF(ANY, rule)
#define EACH_OF(type, rule)                                              \
    turns = drove_turns_begin(&run, &params, stage++);                   \
    drove_turns_of_agents(&turns, type);                                 \
    for (Agent * drove_me; drove_next_turn_of_agent(&turns, &drove_me);) \
        rule(&params, drove_me, &run);                                   \
    drove_turns_end(&turns);
#define EACH_CELL(rule)                                                \
    turns = drove_turns_begin(&run, &params, stage++);                 \
    drove_turns_of_cells(&turns);                                      \
    for (Cell * drove_me; drove_next_turn_of_cell(&turns, &drove_me);) \
        rule(&params, drove_me, &run);                                 \
    drove_turns_end(&turns);
#define ONCE(rule)                                     \
    turns = drove_turns_begin(&run, &params, stage++); \
    if (drove_turn_of_world(&turns))                   \
        rule(&params, &run);                           \
    drove_turns_end(&turns);
    STAGES
}

#endif

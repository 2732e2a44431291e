/* Drawing one of the agents, cells or edges that a loop visits, with chances in proportion to a weight.
 *
 * It takes one pass, as in Chao's reservoir sampling: an item takes the place of the one in hand with the chance of its
 * weight over the total so far. The total at which that next happens can be drawn at once, so few items need a draw. */
#ifndef DROVE_SEQUENTIAL_WEIGHTED_H
#define DROVE_SEQUENTIAL_WEIGHTED_H

struct drove_reservoir {
    uint64_t key, changes;
    double total, next_change;
    DROVE_GLOBAL void *item;
};

DROVE_INLINE void drove_reservoir_offer(struct drove_reservoir *reservoir, DROVE_GLOBAL const void *item, double weight)
{
    reservoir->total = drove_draws_add_weight(reservoir->total, weight);
    if (!(reservoir->total > reservoir->next_change))
        return;
    reservoir->item = (DROVE_GLOBAL void *)item;
    reservoir->next_change =
        reservoir->total / drove_draws_uniform_of(drove_split(reservoir->key, reservoir->changes++));
}

DROVE_INLINE DROVE_GLOBAL void *drove_reservoir_take(const Run *run, const struct drove_reservoir *reservoir)
{
    drove_require(run, reservoir->total < DROVE_MATHS_INFINITY, "DRAW_FROM needs finite weights of at least 0");
    /* A failure may have cut the loop short, and the rule may count on an item. */
    return !reservoir->item && drove_has_failed(run->store) ? (DROVE_GLOBAL void *)run->agents : reservoir->item;
}

/* NULL if no weight is above 0. */
#define DRAW_FROM(run, name, loop, item, weight)                                        \
    __extension__({                                                                     \
        struct drove_reservoir drove_reservoir = {draw_bits(run, name), 0, 0, 0, NULL}; \
        loop drove_reservoir_offer(&drove_reservoir, item, weight);                     \
        drove_reservoir_take(run, &drove_reservoir);                                    \
    })

#endif

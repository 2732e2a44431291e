/* A stretch of ticks with no event but steps and samples, which is most of a run. A kind makes it in one call, since
 * a small world's tick costs no more than the calls around it. */
#ifndef DROVE_MARCH_H
#define DROVE_MARCH_H

#include "drove/portable.h"

struct march {
    volatile uint32_t tick; /* the latest that a step has reached, even if a rule then crashes */
    uint32_t last_tick, sample_every;
    uint64_t next_sample;
    /* Returns whether the run stops at this sample. */
    bool (*take)(void *taker, uint32_t tick, const double *stats);
    void *taker;
    bool is_stopped;
};

INLINE bool march_goes_on(const struct march *march)
{
    return march->tick < march->last_tick && !march->is_stopped;
}

INLINE void march_give_sample(struct march *march, const double *stats)
{
    march->next_sample += march->sample_every;
    march->is_stopped = march->take(march->taker, march->tick, stats);
}

#endif

/* A stretch of ticks with no event but steps and samples, which is most of a run. A kind makes it in one call, since
 * a small world's tick costs no more than the calls around it. */
#ifndef DROVE_TICK_SPAN_H
#define DROVE_TICK_SPAN_H

#include "drove/portable.h"

struct tick_span {
    volatile uint32_t tick; /* the latest that a step has reached, even if a rule then crashes */
    uint32_t last_tick, sample_every;
    uint64_t next_sample;
    /* Returns whether the run stops at this sample. */
    bool (*take)(void *taker, uint32_t tick, const double *stats);
    void *taker;
    bool is_stopped;
};

INLINE bool tick_span_goes_on(const struct tick_span *span)
{
    return span->tick < span->last_tick && !span->is_stopped;
}

INLINE void tick_span_give_sample(struct tick_span *span, const double *stats)
{
    span->next_sample += span->sample_every;
    span->is_stopped = span->take(span->taker, span->tick, stats);
}

#endif

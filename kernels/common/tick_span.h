/* A stretch of ticks with no event but steps and samples, which is most of a run. A kind makes it in one call, since
 * a small world's tick costs no more than the calls around it. */
#ifndef DROVE_COMMON_TICK_SPAN_H
#define DROVE_COMMON_TICK_SPAN_H

#include "common/portable.h"

struct drove_tick_span {
    volatile uint32_t tick; /* the latest that a step has reached, even if a rule then crashes */
    uint32_t last_tick, sample_every;
    uint64_t next_sample;
    /* Returns whether the run stops at this sample. */
    bool (*take)(void *context, uint32_t tick, const double *stats);
    void *context;
    bool is_stopped;
};

DROVE_INLINE bool drove_tick_span_goes_on(const struct drove_tick_span *span)
{
    return span->tick < span->last_tick && !span->is_stopped;
}

DROVE_INLINE void drove_tick_span_give_sample(struct drove_tick_span *span, const double *stats)
{
    span->next_sample += span->sample_every;
    span->is_stopped = span->take(span->context, span->tick, stats);
}

#endif

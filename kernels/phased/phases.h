/* A step, an action and a measurement are each a series of phases. Within a phase, items may be done in any order or
 * at once, and a phase may read whatever earlier ones wrote. A set of phases is a mask, and they go in this order. */
#ifndef DROVE_PHASED_PHASES_H
#define DROVE_PHASED_PHASES_H

#include "common/portable.h"

enum drove_phase {
    DROVE_PHASE_CHOOSE_SPLICE,
    DROVE_PHASE_SPLICE,
    DROVE_PHASE_CLEAR_BINS,
    DROVE_PHASE_COUNT_BINS,
    DROVE_PHASE_SUM_BINS, /* on a device, as is DROVE_PHASE_SUM_TURNOVER */
    DROVE_PHASE_SCAN_BINS,
    DROVE_PHASE_FILL_BINS,
    DROVE_PHASE_ORDER_BINS,
    DROVE_PHASE_SENSE,
    DROVE_PHASE_CLAIM,
    DROVE_PHASE_RESOLVE,
    DROVE_PHASE_MEMBERS,
    DROVE_PHASE_RELEASE,
    DROVE_PHASE_DEPOSIT,
    DROVE_PHASE_ADD_DEPOSITS,
    DROVE_PHASE_CELLS,
    DROVE_PHASE_HALO,
    DROVE_PHASE_SUM_TURNOVER,
    DROVE_PHASE_SCAN_TURNOVER,
    DROVE_PHASE_RESIZE,
    DROVE_PHASE_COMPACT,
    DROVE_PHASE_TALLY,
    DROVE_PHASE_GATHER,
    DROVE_PHASE_MEASURE,
    DROVE_PHASE_LIMIT
};

/* A bit for each phase. A set is always done from its lowest bit up. Its numbers are in no result, so a new phase may
 * go anywhere in the list. */
typedef uint64_t drove_phase_set;
#ifndef __OPENCL_VERSION__
_Static_assert(DROVE_PHASE_LIMIT <= 8 * sizeof(drove_phase_set), "a set has a bit for each phase");
#endif

#define DROVE_PHASE_BIT(phase) ((drove_phase_set)1 << (phase))
#define DROVE_PHASES_FROM(first, last) (2 * DROVE_PHASE_BIT(last) - DROVE_PHASE_BIT(first))

/* The set must not be empty. */
DROVE_INLINE enum drove_phase drove_first_phase(drove_phase_set phases)
{
#ifdef __OPENCL_VERSION__
    return (enum drove_phase)(63 - clz(phases & -phases));
#else
    return (enum drove_phase)__builtin_ctzll(phases);
#endif
}

#define DROVE_PHASES_OF_REWIRING DROVE_PHASES_FROM(DROVE_PHASE_CHOOSE_SPLICE, DROVE_PHASE_SPLICE)
#define DROVE_PHASES_OF_STATS DROVE_PHASES_FROM(DROVE_PHASE_TALLY, DROVE_PHASE_MEASURE)

/* These have one item. */
#define DROVE_PHASES_OF_ONE_ITEM                                                        \
    (DROVE_PHASE_BIT(DROVE_PHASE_CHOOSE_SPLICE) | DROVE_PHASE_BIT(DROVE_PHASE_RESIZE) | \
     DROVE_PHASE_BIT(DROVE_PHASE_MEASURE))

/* On the host, one thread does all of these. They call no rule that scales, and need atomics if they are shared. */
#define DROVE_PHASES_OF_ONE_THREAD                                                                             \
    (DROVE_PHASES_OF_ONE_ITEM | DROVE_PHASES_FROM(DROVE_PHASE_CLEAR_BINS, DROVE_PHASE_FILL_BINS) |             \
     DROVE_PHASE_BIT(DROVE_PHASE_RESOLVE) | DROVE_PHASES_FROM(DROVE_PHASE_RELEASE, DROVE_PHASE_ADD_DEPOSITS) | \
     DROVE_PHASES_FROM(DROVE_PHASE_SUM_TURNOVER, DROVE_PHASE_RESIZE) | DROVE_PHASE_BIT(DROVE_PHASE_GATHER))

/* In place of an action's number. */
enum { DROVE_RULE_STEP = -1, DROVE_RULE_INITIAL = -2, DROVE_RULE_NONE = -3 };

/* A network's first action, which is the engine's own. */
enum { DROVE_RULE_REWIRE = 0 };

/* What a phase is part of, and which of those who share it is asking. */
struct drove_phase_args {
    uint32_t tick, stream;
    int rule;
    uint32_t worker, workers;
};

/* On a device, a turn is a step, then a stage for each action that is due, then stats. */
enum { DROVE_STAGE_STEP, DROVE_STAGE_FIRST_ACTION, DROVE_STAGE_STATS = 0x1000 };

/* What one launch is to do, if it is due. The turn is counted from the submission's first. */
struct drove_phase_launch {
    uint32_t turn, stage, phase;
};

#endif

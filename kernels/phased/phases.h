/* A step, an action and a measurement are each a series of phases. Within a phase, items may be done in any order or
 * at once, and a phase may read whatever earlier ones wrote. A set of phases is a mask, and they go in this order. */
#ifndef PHASED_PHASES_H
#define PHASED_PHASES_H

#include "drove/portable.h"

enum phase {
    PHASE_CHOOSE_SPLICE,
    PHASE_SPLICE,
    PHASE_CLEAR_BINS,
    PHASE_COUNT_BINS,
    PHASE_SUM_BINS, /* on a device, as is PHASE_SUM_FATES */
    PHASE_SCAN_BINS,
    PHASE_FILL_BINS,
    PHASE_ORDER_BINS,
    PHASE_SENSE,
    PHASE_CLAIM,
    PHASE_CONTEST,
    PHASE_MEMBERS,
    PHASE_RELEASE,
    PHASE_DEPOSIT,
    PHASE_ABSORB,
    PHASE_CELLS,
    PHASE_MIRROR,
    PHASE_SUM_FATES,
    PHASE_SCAN_FATES,
    PHASE_SETTLE_FATES,
    PHASE_MOVE_MEMBERS,
    PHASE_TALLY,
    PHASE_GATHER,
    PHASE_MEASURE
};

#define PHASES_FROM(first, last) ((2U << (last)) - (1U << (first)))
#define PHASE_BIT(phase) (1U << (phase))

#define PHASES_OF_REWIRING PHASES_FROM(PHASE_CHOOSE_SPLICE, PHASE_SPLICE)
#define PHASES_OF_STATS PHASES_FROM(PHASE_TALLY, PHASE_MEASURE)

/* These have one item. */
#define PHASES_OF_ONE (PHASE_BIT(PHASE_CHOOSE_SPLICE) | PHASE_BIT(PHASE_SETTLE_FATES) | PHASE_BIT(PHASE_MEASURE))

/* On the host, one thread does all of these. They call no rule that scales, and need atomics if they are shared. */
#define PHASES_OF_BOOKKEEPING                                                                      \
    (PHASES_OF_ONE | PHASES_FROM(PHASE_CLEAR_BINS, PHASE_FILL_BINS) | PHASE_BIT(PHASE_CONTEST) |   \
     PHASES_FROM(PHASE_RELEASE, PHASE_ABSORB) | PHASES_FROM(PHASE_SUM_FATES, PHASE_SETTLE_FATES) | \
     PHASE_BIT(PHASE_GATHER))

/* The top three bits of a stream, which keep apart the draws of an entity's rules. Changing one changes results. */
#define ROLE_MEMBER 0x00000000U
#define ROLE_CELL 0x20000000U
#define ROLE_PAIR 0x40000000U
#define ROLE_CLAIM 0x60000000U
#define ROLE_PRIORITY 0x80000000U
#define ROLE_BIRTH 0xA0000000U
#define ROLE_SHUFFLE 0xC0000000U
#define ROLE_NETWORK 0xE0000000U

/* In place of an action's number. */
enum { DEED_STEP = -1, DEED_INITIAL = -2, DEED_NONE = -3 };

/* A network's first action, which is the engine's own. */
enum { DEED_REWIRE = 0 };

/* What a phase is part of, and which of those who share it is asking. */
struct cue {
    uint32_t tick, stream;
    int deed;
    uint32_t worker, workers;
};

/* On a device, a turn is a step, then a stage for each action that is due, then stats. */
enum { STAGE_STEP, STAGE_FIRST_ACTION, STAGE_STATS = 0x1000 };

/* What one launch is to do, if it is due. The turn is counted from the submission's first. */
struct errand {
    uint32_t turn, stage, phase;
};

#endif

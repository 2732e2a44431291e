/* The phases of a grid, agent or network model. Start here to read this driver.
 *
 * These kinds are synchronous: a step has one stage or several (stages.h), and every rule of a stage sees the state
 * before it. A stage, an action and a measurement are each a series of phases, and a phase is a parallel loop over
 * items, such as members, cells or bins. Its items may be done in any order or at once, and there is a barrier between
 * one phase and the next. So the same source serves one thread, the tiles of several, and the work-items of a device,
 * with the same bits.
 *
 * Where items write to one place, they do so in a way that no order changes: a largest value, a sum of whole numbers or
 * the best claimant. A device uses atomics for that, and tiles give each such place to one of them (routes.h).
 *
 * A model has only the phases that its declarations need: see dispatch.h. The ROUTE phases are in no model's set, and
 * src/model/phased/tiles.c adds them. */
#ifndef DROVE_PHASED_PHASES_H
#define DROVE_PHASED_PHASES_H

#include "common/portable.h"

enum drove_phase {
    /* Rewiring (rewiring.h) is first, so that a step senses along the new edge. */
    DROVE_PHASE_CHOOSE_SPLICE, /* draw the edge to move, and where to */
    DROVE_PHASE_SPLICE,        /* copy the links around that change */

    DROVE_PHASE_COPY_MEMBERS, /* for rules that read by id (by_id.h) */

    /* Delivering the messages that the members' last stage sent (messages.h). */
    DROVE_PHASE_CLEAR_INBOXES,
    DROVE_PHASE_FILL_INBOXES,
    DROVE_PHASE_ORDER_INBOXES,

    /* A counting sort of the agents into bins (bins.h), so that each need look only at the bins in its radius. */
    DROVE_PHASE_CLEAR_BINS, /* choose the bins' shape, and zero their counts */
    DROVE_PHASE_COUNT_BINS, /* count each agent in its bin */
    DROVE_PHASE_SUM_BINS,   /* on a device, the first half of a scan that several work-groups share */
    DROVE_PHASE_SCAN_BINS,  /* turn the counts into where each bin starts */
    DROVE_PHASE_FILL_BINS,  /* list each bin's agents */
    DROVE_PHASE_ROUTE_BINS, /* tiles have this and the next in place of those five */
    DROVE_PHASE_SORT_BINS,
    DROVE_PHASE_ORDER_BINS, /* copy them out by bin and id, since the order of sensing decides how sums round */

    DROVE_PHASE_MARK_SENSED, /* find where in a network there is anything to sense (sparse_links.h) */

    /* All that a member learns of others is gathered before any of them changes, so members need no second copy. */
    DROVE_PHASE_SENSE, /* sense(), for each neighbour (neighbours.h, links.h) */
    DROVE_PHASE_CLAIM, /* claim(), which may use what was sensed (claims.h) */
    DROVE_PHASE_ROUTE_CLAIMS,
    DROVE_PHASE_RESOLVE, /* find each target's best claimant */
    DROVE_PHASE_MEMBERS, /* update_agent(), update_node() or an action, in place (members.h) */
    DROVE_PHASE_RELEASE, /* clear the targets that were claimed, now that every agent has read its result */

    /* Deposits were only noted, so that every agent saw the same layers. The cells' own rule sees them applied. */
    DROVE_PHASE_ROUTE_DEPOSITS,
    DROVE_PHASE_DEPOSIT,      /* keep each cell's largest, or add to its accumulator (deposits.h) */
    DROVE_PHASE_ADD_DEPOSITS, /* add each accumulator's total to its cell, with one rounding */
    DROVE_PHASE_CELLS,        /* update_cell() or an action (cells.h) */
    DROVE_PHASE_HALO,         /* on the host, refresh the halo after an input file has been copied in */

    DROVE_PHASE_EDGES,       /* the rule of EACH_EDGE, or initial_edge() (edges.h) */
    DROVE_PHASE_LIST_EDITS,  /* give each node the requests to add and cut its edges (edge_edits.h) */
    DROVE_PHASE_COUNT_LINKS, /* and count the links that those leave it */

    /* Births and deaths (turnover.h) move members to other slots, so they follow all that is kept by slot. In a network
     * it is the links that these four count, fit and copy. */
    DROVE_PHASE_SUM_TURNOVER,  /* as DROVE_PHASE_SUM_BINS */
    DROVE_PHASE_SCAN_TURNOVER, /* turn the counts of survivors and newborns into their new slots */
    DROVE_PHASE_RESIZE,        /* check that they fit, and swap to the spare planes */
    DROVE_PHASE_COMPACT,       /* copy the survivors there, and call newborn() */

    /* Once every agent is where it will be (occupancy.h). */
    DROVE_PHASE_CLEAR_OCCUPANTS,
    DROVE_PHASE_ROUTE_OCCUPANTS,
    DROVE_PHASE_COUNT_OCCUPANTS,

    /* Stats (sums.h). Floating-point sums depend on their order, so the tree is fixed, whoever does the adding. */
    DROVE_PHASE_TALLY,   /* the tally rules, into partial sums */
    DROVE_PHASE_GATHER,  /* partial sums into subtotals */
    DROVE_PHASE_MEASURE, /* subtotals into totals, and measure() */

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
#define DROVE_PHASES_OF_EDITS DROVE_PHASES_FROM(DROVE_PHASE_LIST_EDITS, DROVE_PHASE_COMPACT)
#define DROVE_PHASES_OF_BINNING DROVE_PHASES_FROM(DROVE_PHASE_CLEAR_BINS, DROVE_PHASE_FILL_BINS)
#define DROVE_PHASES_OF_OCCUPANCY \
    (DROVE_PHASE_BIT(DROVE_PHASE_CLEAR_OCCUPANTS) | DROVE_PHASE_BIT(DROVE_PHASE_COUNT_OCCUPANTS))
#define DROVE_PHASES_OF_STATS DROVE_PHASES_FROM(DROVE_PHASE_TALLY, DROVE_PHASE_MEASURE)

/* These have one item. */
#define DROVE_PHASES_OF_ONE_ITEM                                                        \
    (DROVE_PHASE_BIT(DROVE_PHASE_CHOOSE_SPLICE) | DROVE_PHASE_BIT(DROVE_PHASE_RESIZE) | \
     DROVE_PHASE_BIT(DROVE_PHASE_MEASURE))

/* On the host, one thread does all of these. They call no rule that scales, and need atomics if they are shared. */
#define DROVE_PHASES_OF_ONE_THREAD                                                                                  \
    (DROVE_PHASES_OF_ONE_ITEM | DROVE_PHASES_FROM(DROVE_PHASE_SUM_TURNOVER, DROVE_PHASE_RESIZE) |                   \
     DROVE_PHASE_BIT(DROVE_PHASE_GATHER) | DROVE_PHASES_FROM(DROVE_PHASE_CLEAR_INBOXES, DROVE_PHASE_FILL_INBOXES) | \
     DROVE_PHASE_BIT(DROVE_PHASE_LIST_EDITS))

/* Which of the model's rules a phase calls: one of these, or else an action's number. DROVE_RULE_NONE calls none. */
enum { DROVE_RULE_STEP = -1, DROVE_RULE_INITIAL = -2, DROVE_RULE_NONE = -3 };

/* A network's first action, which is the engine's own. */
enum { DROVE_RULE_REWIRE = 0 };

/* What a phase is part of, and whose share of it is wanted: that of tile or work-item `worker`, out of `workers`. */
struct drove_phase_args {
    uint32_t tick, stream;
    int rule;
    uint32_t worker, workers;
#ifndef __OPENCL_VERSION__
    struct drove_route_unit *routes; /* that the tiles share, or NULL */
#endif
};

/* On a device, a turn is a step, then a stage for each action that is due, then stats. */
enum { DROVE_STAGE_STEP, DROVE_STAGE_FIRST_ACTION, DROVE_STAGE_STATS = 0x1000 };

/* What one launch is to do, if it is due. The turn is counted from the submission's first. */
struct drove_phase_launch {
    uint32_t turn, stage, phase;
    uint32_t stage_of_step; /* which of the model's TICK_STAGES */
};

#endif

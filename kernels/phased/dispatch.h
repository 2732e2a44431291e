/* Which phases a model has, and the function that does each. Expects the model's rules.
 *
 * To add a phase, list it in phases.h, add it to a set below, and give it a case in drove_phase_dispatch(). A device
 * also needs a line for it in persistent.cl and in phase_kernels.cl, and that kernel's name in src/gpu/phased.c. A
 * device does each phase as the host does, except for scans, the sort of crowded bins and the tally, in which a
 * work-group cooperates. */
#ifndef DROVE_PHASED_DISPATCH_H
#define DROVE_PHASED_DISPATCH_H

#include "phased/digest.h"
#include "phased/scan.h"
#include "phased/sums.h"

#ifdef DROVE_CELL_FIELDS
#include "phased/cells.h"
#define DROVE_CELL_PHASES                                                                                         \
    (DROVE_PHASE_BIT(DROVE_PHASE_CELLS) | (DROVE_DEPOSIT_LAYERS > 0 ? DROVE_PHASE_BIT(DROVE_PHASE_DEPOSIT) : 0) | \
     (DROVE_ACCUMULATED_LAYERS > 0 ? DROVE_PHASE_BIT(DROVE_PHASE_ADD_DEPOSITS) : 0))
#else
#define DROVE_CELL_PHASES 0
#endif

#if defined(MAX_AGENTS) && defined(DROVE_HAS_POSITIONS)
#include "phased/turnover.h"
#define DROVE_MEMBER_PHASES \
    (DROVE_PHASE_BIT(DROVE_PHASE_MEMBERS) | DROVE_PHASES_FROM(DROVE_PHASE_SUM_TURNOVER, DROVE_PHASE_COMPACT))
#elif defined(DROVE_MEMBER_FIELDS)
#include "phased/members.h"
#define DROVE_MEMBER_PHASES DROVE_PHASE_BIT(DROVE_PHASE_MEMBERS)
#else
#define DROVE_MEMBER_PHASES 0
#endif

#if defined(DROVE_HAS_BINS)
#include "phased/neighbours.h"
#define DROVE_SENSE_PHASES DROVE_PHASES_FROM(DROVE_PHASE_CLEAR_BINS, DROVE_PHASE_SENSE)
#elif defined(DROVE_HAS_LINKS)
#include "phased/links.h"
#include "phased/rewiring.h"
#define DROVE_SENSE_PHASES DROVE_PHASE_BIT(DROVE_PHASE_SENSE)
#else
#define DROVE_SENSE_PHASES 0
#endif

#ifdef CLAIMS
#define DROVE_CLAIM_PHASES \
    (DROVE_PHASES_FROM(DROVE_PHASE_CLAIM, DROVE_PHASE_RESOLVE) | DROVE_PHASE_BIT(DROVE_PHASE_RELEASE))
#else
#define DROVE_CLAIM_PHASES 0
#endif

#define DROVE_ACTION_PHASES (DROVE_CELL_PHASES | DROVE_MEMBER_PHASES)
#define DROVE_STEP_PHASES (DROVE_ACTION_PHASES | DROVE_SENSE_PHASES | DROVE_CLAIM_PHASES)

#ifdef READS_STATS
#define DROVE_IS_MEASURED_AT_EVERY_TICK true
#else
#define DROVE_IS_MEASURED_AT_EVERY_TICK false
#endif

#ifdef DROVE_HAS_BINS
DROVE_INLINE void drove_phase_dispatch_with_bins(struct drove_context *context, enum drove_phase phase)
{
    struct drove_bins bins;
    drove_bins_find(context, &bins);
    if (phase == DROVE_PHASE_COUNT_BINS)
        drove_bins_count(context, &bins);
    else if (phase == DROVE_PHASE_FILL_BINS)
        drove_bins_fill(context, &bins);
    else if (phase == DROVE_PHASE_ORDER_BINS)
        drove_bins_order(context, &bins);
    else if (phase == DROVE_PHASE_SENSE)
        drove_neighbours_sense(context, &bins);
    else if (phase == DROVE_PHASE_SCAN_BINS)
        drove_scan_run(bins.starts, bins.count);
}
#endif

DROVE_INLINE void drove_phase_dispatch(struct drove_context *context, enum drove_phase phase)
{
    switch (phase) {
#ifdef DROVE_HAS_LINKS
    case DROVE_PHASE_CHOOSE_SPLICE:
        drove_rewiring_choose(context);
        break;
    case DROVE_PHASE_SPLICE:
        drove_rewiring_splice(context);
        break;
    case DROVE_PHASE_SENSE:
        drove_links_sense(context);
        break;
#endif
#ifdef DROVE_HAS_BINS
    case DROVE_PHASE_CLEAR_BINS:
        drove_bins_clear(context);
        break;
#endif
#ifdef CLAIMS
    case DROVE_PHASE_CLAIM:
        drove_claims_make(context);
        break;
    case DROVE_PHASE_RESOLVE:
        drove_claims_resolve(context);
        break;
    case DROVE_PHASE_RELEASE:
        drove_claims_release(context);
        break;
#endif
#ifdef DROVE_MEMBER_FIELDS
    case DROVE_PHASE_MEMBERS:
        drove_members_advance(context);
        break;
#endif
#ifdef LAYERS
    case DROVE_PHASE_DEPOSIT:
        drove_deposits_apply(context);
        break;
    case DROVE_PHASE_ADD_DEPOSITS:
        drove_deposits_add_totals(context);
        break;
#endif
#ifdef DROVE_CELL_FIELDS
    case DROVE_PHASE_CELLS:
        drove_cells_advance(context);
        break;
#ifndef __OPENCL_VERSION__
    case DROVE_PHASE_HALO:
        drove_cells_fill_halo(context);
        break;
#endif
#endif
#ifdef MAX_AGENTS
    case DROVE_PHASE_SCAN_TURNOVER:
        drove_scan_run(drove_store_words(context->store, DROVE_PART_TURNOVER), 2 * (size_t)context->member_count);
        break;
    case DROVE_PHASE_RESIZE:
        drove_turnover_resize(context);
        break;
    case DROVE_PHASE_COMPACT:
        drove_turnover_compact(context);
        break;
#endif
    case DROVE_PHASE_SUM_BINS:
    case DROVE_PHASE_SUM_TURNOVER:
        break;
    case DROVE_PHASE_TALLY:
        drove_sums_tally(context);
        break;
    case DROVE_PHASE_GATHER:
        drove_sums_gather(context);
        break;
    case DROVE_PHASE_MEASURE:
        drove_sums_measure(context);
        break;
    default:
#ifdef DROVE_HAS_BINS
        drove_phase_dispatch_with_bins(context, phase);
#endif
        break;
    }
}

DROVE_INLINE void drove_phase_execute(DROVE_GLOBAL struct drove_store *store, enum drove_phase phase,
                                      const struct drove_phase_args *args)
{
    if (args->worker > 0 && (DROVE_PHASES_OF_ONE_ITEM & DROVE_PHASE_BIT(phase)))
        return;
    struct drove_context context;
    drove_context_open(&context, store, args);
    drove_phase_dispatch(&context, phase);
    drove_context_close(&context);
}

#endif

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

#ifdef DROVE_HAS_CELL_RULES
#include "phased/cells.h"
#define DROVE_CELL_PHASES DROVE_PHASE_BIT(DROVE_PHASE_CELLS)
#else
#define DROVE_CELL_PHASES 0
#endif

#define DROVE_DEPOSIT_PHASES                                                 \
    ((DROVE_DEPOSIT_LAYERS > 0 ? DROVE_PHASE_BIT(DROVE_PHASE_DEPOSIT) : 0) | \
     (DROVE_ACCUMULATED_LAYERS > 0 ? DROVE_PHASE_BIT(DROVE_PHASE_ADD_DEPOSITS) : 0))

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
#define DROVE_SENSE_PHASES \
    (DROVE_PHASES_OF_BINNING | DROVE_PHASE_BIT(DROVE_PHASE_ORDER_BINS) | DROVE_PHASE_BIT(DROVE_PHASE_SENSE))
#elif defined(DROVE_HIDES_MEMBERS)
#include "phased/sparse_links.h"
#define DROVE_SENSE_PHASES DROVE_PHASES_FROM(DROVE_PHASE_MARK_SENSED, DROVE_PHASE_SENSE)
#elif defined(DROVE_HAS_LINKS) && defined(SENSES)
#include "phased/links.h"
#define DROVE_SENSE_PHASES DROVE_PHASE_BIT(DROVE_PHASE_SENSE)
#else
#define DROVE_SENSE_PHASES 0
#endif

#ifdef CLAIMS
#define DROVE_CLAIM_PHASES \
    (DROVE_PHASE_BIT(DROVE_PHASE_CLAIM) | DROVE_PHASE_BIT(DROVE_PHASE_RESOLVE) | DROVE_PHASE_BIT(DROVE_PHASE_RELEASE))
#else
#define DROVE_CLAIM_PHASES 0
#endif

#ifdef DROVE_HAS_REWIRING
#include "phased/rewiring.h"
#endif

#if defined(READS_BY_ID) && defined(DROVE_MEMBER_FIELDS)
#define DROVE_COPY_PHASES DROVE_PHASE_BIT(DROVE_PHASE_COPY_MEMBERS)
#else
#define DROVE_COPY_PHASES 0
#endif

#ifdef DROVE_HAS_MESSAGES
#define DROVE_MESSAGE_PHASES DROVE_PHASES_FROM(DROVE_PHASE_CLEAR_INBOXES, DROVE_PHASE_ORDER_INBOXES)
#else
#define DROVE_MESSAGE_PHASES 0
#endif

#ifdef DROVE_HAS_EDGES
#include "phased/edges.h"
#define DROVE_EDGE_PHASES DROVE_PHASE_BIT(DROVE_PHASE_EDGES)
#else
#define DROVE_EDGE_PHASES 0
#endif

/* These end a stage or an action. */
#if defined(DROVE_HAS_EDITS)
#include "phased/edge_edits.h"
#define DROVE_CLOSING_PHASES DROVE_PHASES_OF_EDITS
#elif defined(DROVE_HAS_OCCUPANCY)
#include "phased/occupancy.h"
#define DROVE_CLOSING_PHASES DROVE_PHASES_OF_OCCUPANCY
#else
#define DROVE_CLOSING_PHASES 0
#endif

#define DROVE_ACTION_PHASES \
    (DROVE_COPY_PHASES | DROVE_MEMBER_PHASES | DROVE_DEPOSIT_PHASES | DROVE_CELL_PHASES | DROVE_CLOSING_PHASES)
#define DROVE_PHASES_OF_ONE_STAGE (DROVE_ACTION_PHASES | DROVE_MESSAGE_PHASES | DROVE_SENSE_PHASES | DROVE_CLAIM_PHASES)

/* Any that a stage of a step may have, and then those of one stage. Neither includes rewiring. */
#ifdef TICK_STAGES
#define DROVE_STEP_PHASES (DROVE_PHASES_OF_ONE_STAGE | DROVE_EDGE_PHASES)

DROVE_INLINE drove_phase_set drove_phases_of_stage(uint32_t stage)
{
    drove_phase_set rules = drove_rules_of_entry(drove_stage_of(stage).entry);
    drove_phase_set phases = rules | DROVE_COPY_PHASES;
    phases |= DROVE_CLOSING_PHASES;
    if (rules & DROVE_PHASE_BIT(DROVE_PHASE_SENSE))
        phases |= DROVE_SENSE_PHASES;
    if (rules & DROVE_PHASE_BIT(DROVE_PHASE_CLAIM))
        phases |= DROVE_CLAIM_PHASES;
    if (rules & DROVE_PHASE_BIT(DROVE_PHASE_MEMBERS))
        phases |= DROVE_MESSAGE_PHASES | DROVE_MEMBER_PHASES | DROVE_DEPOSIT_PHASES;
    return phases;
}
#else
#define DROVE_STEP_PHASES DROVE_PHASES_OF_ONE_STAGE

DROVE_INLINE drove_phase_set drove_phases_of_stage(uint32_t stage)
{
    return DROVE_STEP_PHASES;
}
#endif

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
    else if (phase == DROVE_PHASE_SCAN_BINS)
        drove_scan_run(bins.starts, bins.count);
    else if (phase == DROVE_PHASE_SENSE)
        DROVE_FOR_OWN_ENTRY (context, DROVE_PHASE_SENSE) {
            drove_neighbours_sense(context, &bins);
            drove_neighbours_check_hidden(context, &bins);
        }
}
#endif

#ifndef __OPENCL_VERSION__
DROVE_INLINE void drove_phase_dispatch_for_tiles(struct drove_context *context, enum drove_phase phase)
{
#ifdef DROVE_HAS_BINS
    if (phase == DROVE_PHASE_ROUTE_BINS)
        drove_bins_route(context);
    if (phase == DROVE_PHASE_SORT_BINS)
        drove_bins_sort(context);
#endif
#ifdef CLAIMS
    if (phase == DROVE_PHASE_ROUTE_CLAIMS)
        drove_claims_route(context);
#endif
#ifdef LAYERS
    if (phase == DROVE_PHASE_ROUTE_DEPOSITS)
        drove_deposits_route(context);
#endif
#ifdef DROVE_HAS_OCCUPANCY
    if (phase == DROVE_PHASE_ROUTE_OCCUPANTS)
        drove_occupants_route(context);
#endif
}
#endif

DROVE_INLINE void drove_phase_dispatch(struct drove_context *context, enum drove_phase phase)
{
    switch (phase) {
#ifdef DROVE_HAS_REWIRING
    case DROVE_PHASE_CHOOSE_SPLICE:
        drove_rewiring_choose(context);
        break;
    case DROVE_PHASE_SPLICE:
        drove_rewiring_splice(context);
        break;
#endif
#if defined(READS_BY_ID) && defined(DROVE_MEMBER_FIELDS)
    case DROVE_PHASE_COPY_MEMBERS:
        drove_members_copy(context);
        break;
#endif
#ifdef DROVE_HAS_MESSAGES
    case DROVE_PHASE_CLEAR_INBOXES:
        drove_inboxes_clear(context);
        break;
    case DROVE_PHASE_FILL_INBOXES:
        drove_inboxes_fill(context);
        break;
    case DROVE_PHASE_ORDER_INBOXES:
        drove_inboxes_order(context);
        break;
#endif
#if defined(DROVE_HAS_LINKS) && defined(DROVE_HIDES_MEMBERS)
    case DROVE_PHASE_MARK_SENSED:
        drove_links_mark(context);
        break;
#endif
#if defined(DROVE_HAS_LINKS) && defined(SENSES)
    case DROVE_PHASE_SENSE:
        DROVE_FOR_OWN_ENTRY (context, DROVE_PHASE_SENSE)
            drove_links_sense(context);
        break;
#endif
#ifdef DROVE_HAS_EDGES
    case DROVE_PHASE_EDGES:
        drove_edges_advance(context);
        break;
#endif
#ifdef DROVE_HAS_EDITS
    case DROVE_PHASE_LIST_EDITS:
        drove_edits_list(context);
        break;
    case DROVE_PHASE_COUNT_LINKS:
        drove_edits_count(context);
        break;
#endif
#ifdef DROVE_HAS_OCCUPANCY
    case DROVE_PHASE_CLEAR_OCCUPANTS:
        drove_occupants_clear(context);
        break;
    case DROVE_PHASE_COUNT_OCCUPANTS:
        drove_occupants_count(context);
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
#ifdef DROVE_HAS_CELL_RULES
    case DROVE_PHASE_CELLS:
        drove_cells_advance(context);
        break;
#ifndef __OPENCL_VERSION__
    case DROVE_PHASE_HALO:
        drove_cells_fill_halo(context);
        break;
#endif
#endif
#if defined(MAX_AGENTS) || defined(DROVE_HAS_EDITS)
    case DROVE_PHASE_SCAN_TURNOVER:
        drove_scan_run(drove_store_words(context->store, DROVE_PART_TURNOVER), drove_turnover_length(context->store));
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
#ifndef __OPENCL_VERSION__
    case DROVE_PHASE_ROUTE_BINS:
    case DROVE_PHASE_SORT_BINS:
    case DROVE_PHASE_ROUTE_CLAIMS:
    case DROVE_PHASE_ROUTE_DEPOSITS:
    case DROVE_PHASE_ROUTE_OCCUPANTS:
        drove_phase_dispatch_for_tiles(context, phase);
        break;
#endif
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

/* Which phases a model has, and what each does. Expects the model's rules.
 * A device does them as the host does, but for those in which a work-group cooperates: see driver.cl. */
#ifndef PHASED_PERFORM_H
#define PHASED_PERFORM_H

#include "phased/digest.h"
#include "phased/scan.h"
#include "phased/sums.h"

#ifdef CELL_FIELDS
#include "phased/cells.h"
#define CELL_PHASES                                                                \
    (PHASE_BIT(PHASE_CELLS) | (DEPOSIT_SORTS > 0 ? PHASE_BIT(PHASE_DEPOSIT) : 0) | \
     (HEAP_SORTS > 0 ? PHASE_BIT(PHASE_ABSORB) : 0))
#else
#define CELL_PHASES 0
#endif

#if defined(MAX_AGENTS) && defined(HAS_POSITIONS)
#include "phased/fates.h"
#define MEMBER_PHASES (PHASE_BIT(PHASE_MEMBERS) | PHASES_FROM(PHASE_SUM_FATES, PHASE_MOVE_MEMBERS))
#elif defined(MEMBER_FIELDS)
#include "phased/members.h"
#define MEMBER_PHASES PHASE_BIT(PHASE_MEMBERS)
#else
#define MEMBER_PHASES 0
#endif

#if defined(HAS_BINS)
#include "phased/neighbours.h"
#define SENSE_PHASES PHASES_FROM(PHASE_CLEAR_BINS, PHASE_SENSE)
#elif defined(HAS_LINKS)
#include "phased/links.h"
#include "phased/rewiring.h"
#define SENSE_PHASES PHASE_BIT(PHASE_SENSE)
#else
#define SENSE_PHASES 0
#endif

#ifdef CLAIMS
#define CLAIM_PHASES (PHASES_FROM(PHASE_CLAIM, PHASE_CONTEST) | PHASE_BIT(PHASE_RELEASE))
#else
#define CLAIM_PHASES 0
#endif

#define ACTION_PHASES (CELL_PHASES | MEMBER_PHASES)
#define STEP_PHASES (ACTION_PHASES | SENSE_PHASES | CLAIM_PHASES)

#ifdef READS_STATS
#define IS_MEASURED_AT_EVERY_TICK true
#else
#define IS_MEASURED_AT_EVERY_TICK false
#endif

#ifdef HAS_BINS
INLINE void phase_perform_with_bins(struct scene *scene, enum phase phase)
{
    struct bins bins;
    bins_find(scene, &bins);
    if (phase == PHASE_COUNT_BINS)
        bins_count(scene, &bins);
    else if (phase == PHASE_FILL_BINS)
        bins_fill(scene, &bins);
    else if (phase == PHASE_ORDER_BINS)
        bins_order(scene, &bins);
    else if (phase == PHASE_SENSE)
        neighbours_sense(scene, &bins);
    else if (phase == PHASE_SCAN_BINS)
        scan_run(bins.starts, bins.count);
}
#endif

INLINE void phase_perform_in(struct scene *scene, enum phase phase)
{
    switch (phase) {
#ifdef HAS_LINKS
    case PHASE_CHOOSE_SPLICE:
        rewiring_choose(scene);
        break;
    case PHASE_SPLICE:
        rewiring_splice(scene);
        break;
    case PHASE_SENSE:
        links_sense(scene);
        break;
#endif
#ifdef HAS_BINS
    case PHASE_CLEAR_BINS:
        bins_clear(scene);
        break;
#endif
#ifdef CLAIMS
    case PHASE_CLAIM:
        claims_make(scene);
        break;
    case PHASE_CONTEST:
        claims_contest(scene);
        break;
    case PHASE_RELEASE:
        claims_release(scene);
        break;
#endif
#ifdef MEMBER_FIELDS
    case PHASE_MEMBERS:
        members_live(scene);
        break;
#endif
#ifdef LAYERS
    case PHASE_DEPOSIT:
        deposits_land(scene);
        break;
    case PHASE_ABSORB:
        deposits_absorb(scene);
        break;
#endif
#ifdef CELL_FIELDS
    case PHASE_CELLS:
        cells_live(scene);
        break;
#ifndef __OPENCL_VERSION__
    case PHASE_MIRROR:
        cells_mirror(scene);
        break;
#endif
#endif
#ifdef MAX_AGENTS
    case PHASE_SCAN_FATES:
        scan_run(store_words(scene->store, PART_FATES), 2 * (size_t)scene->member_count);
        break;
    case PHASE_SETTLE_FATES:
        fates_settle(scene);
        break;
    case PHASE_MOVE_MEMBERS:
        fates_move(scene);
        break;
#endif
    case PHASE_SUM_BINS:
    case PHASE_SUM_FATES:
        break;
    case PHASE_TALLY:
        sums_tally(scene);
        break;
    case PHASE_GATHER:
        sums_gather(scene);
        break;
    case PHASE_MEASURE:
        sums_measure(scene);
        break;
    default:
#ifdef HAS_BINS
        phase_perform_with_bins(scene, phase);
#endif
        break;
    }
}

INLINE void phase_perform(GLOBAL struct store *store, enum phase phase, const struct cue *cue)
{
    if (cue->worker > 0 && (PHASES_OF_ONE & PHASE_BIT(phase)))
        return;
    struct scene scene;
    scene_open(&scene, store, cue);
    phase_perform_in(&scene, phase);
    scene_close(&scene);
}

#endif

#include "mpi/coordinator/cadence.h"

#include "base/alloc.h"
#include "base/number.h"

#include <stdlib.h>

/* Smaller changes in a ratio are ignored, and a new anchor rank must be this much slower than the present one. */
#define DEAD_BAND 0.05
#define ANCHOR_MARGIN 0.10

/* Shares of a window, for its commit and fill together. Growing stops well under 5%, so that a whole job stays under
 * that with its first short windows counted in. */
#define GROW_ABOVE 0.02
#define SHRINK_BELOW 0.005

/* A window is aimed at this much of the time and the room that would force its commit. */
#define HEADROOM 0.8

void cadence_init(struct cadence *cadence, enum policy policy, int ranks, double longest_window_s)
{
    *cadence = (struct cadence){policy,
                                ranks,
                                longest_window_s,
                                alloc_zeroed((size_t)ranks, sizeof *cadence->counts),
                                alloc_zeroed((size_t)ranks, sizeof *cadence->each),
                                .anchor_rank = -1};
}

void cadence_free(struct cadence *cadence)
{
    free(cadence->counts);
    free(cadence->each);
}

/* Keep the anchor where it makes a difference and no buffer overflows, and work the counts out. */
static void set_counts(struct cadence *cadence, double anchor)
{
    double lowest = INFINITY, highest = INFINITY;
    uint64_t most_slots = 0;
    for (const struct cadence_rank *rank = cadence->each; rank < cadence->each + cadence->ranks; rank++) {
        if (rank->slots) {
            lowest = fmin(lowest, (double)rank->slots / rank->ratio);
            highest = fmin(highest, HEADROOM * (double)rank->room / rank->ratio);
            most_slots = larger(most_slots, rank->slots);
        }
    }
    bool is_equal = cadence->policy == POLICY_SYNC;
    cadence->anchor = most_slots ? fmax(fmin(anchor, highest), is_equal ? (double)most_slots : lowest) : 0;
    for (int at = 0; at < cadence->ranks; at++) {
        const struct cadence_rank *rank = &cadence->each[at];
        cadence->counts[at] = rank->slots ? larger(rank->slots, (uint64_t)(cadence->anchor * rank->ratio + 0.5)) : 0;
    }
}

static double bounded(double ratio)
{
    return fmax(fmin(ratio, CADENCE_MAX_RATIO), 1.0 / CADENCE_MAX_RATIO);
}

void cadence_begin(struct cadence *cadence)
{
    uint64_t fewest = UINT64_MAX;
    for (int at = 0; at < cadence->ranks; at++)
        fewest = cadence->each[at].slots ? smaller(fewest, cadence->each[at].slots) : fewest;
    for (struct cadence_rank *rank = cadence->each; rank < cadence->each + cadence->ranks; rank++)
        rank->ratio = cadence->policy == POLICY_SYNC ? 1 : bounded((double)rank->slots / (double)fewest);
    set_counts(cadence, 0);
}

static void add_reading(struct readings *readings, double pace)
{
    if (isfinite(pace))
        readings->paces[readings->made++ % CADENCE_READINGS] = pace;
}

/* The two feeds are on different scales, so one serves all ranks. */
static void take_readings(struct cadence *cadence, const struct ledger *ledger)
{
    cadence->feed = FEED_DELIVERED;
    for (int at = 0; at < cadence->ranks; at++) {
        add_reading(&cadence->each[at].readings[FEED_COMPUTE], ledger_compute_pace(ledger, at));
        add_reading(&cadence->each[at].readings[FEED_DELIVERED], ledger_delivered_pace(ledger, at));
        if (ledger_steps(ledger, at) && !isfinite(ledger_delivered_pace(ledger, at)))
            cadence->feed = FEED_COMPUTE;
    }
}

/* 0 for a rank that is cold or retired. */
static double pace_of(const struct cadence *cadence, int rank)
{
    if (rank < 0 || cadence->each[rank].slots == 0)
        return 0;
    const struct readings *readings = &cadence->each[rank].readings[cadence->feed];
    uint64_t count = smaller(readings->made, CADENCE_READINGS);
    double mean = 0;
    for (uint64_t at = 0; at < count; at++)
        mean += readings->paces[at] / (double)count;
    return mean;
}

static void elect_anchor(struct cadence *cadence)
{
    double present = pace_of(cadence, cadence->anchor_rank), slowest = 0;
    for (int at = 0; at < cadence->ranks; at++) {
        double pace = pace_of(cadence, at);
        if (pace > slowest && pace >= present * (1 + ANCHOR_MARGIN)) {
            slowest = pace;
            cadence->anchor_rank = at;
        }
    }
}

static double sum_of_ratios(const struct cadence *cadence)
{
    double sum = 0;
    for (const struct cadence_rank *rank = cadence->each; rank < cadence->each + cadence->ranks; rank++)
        sum += rank->slots ? rank->ratio : 0;
    return sum;
}

/* A cold rank is taken to be as slow as the anchor, slot for slot. */
static void share_by_speed(struct cadence *cadence)
{
    elect_anchor(cadence);
    double anchor_pace = pace_of(cadence, cadence->anchor_rank);
    for (int at = 0; at < cadence->ranks && anchor_pace > 0; at++) {
        struct cadence_rank *rank = &cadence->each[at];
        double pace = pace_of(cadence, at), anchor_slots = (double)cadence->each[cadence->anchor_rank].slots;
        double ratio = bounded(pace > 0 ? anchor_pace / pace : (double)rank->slots / anchor_slots);
        if (at == cadence->anchor_rank || fabs(ratio - rank->ratio) >= DEAD_BAND * rank->ratio)
            rank->ratio = ratio;
    }
}

/* The median, since a long run that happens to end first looks like fill too. */
static double typical_fill_s(const struct ledger *ledger)
{
    double *fills = alloc_zeroed((size_t)ledger->ranks, sizeof *fills);
    for (int at = 0; at < ledger->ranks; at++)
        fills[at] = ledger_fill_s(ledger, at);
    number_sort(fills, (size_t)ledger->ranks);
    double median = fills[(ledger->ranks - 1) / 2];
    free(fills);
    return median;
}

/* By how much the next window should outlast this one. */
static double growth(const struct cadence *cadence, const struct ledger *ledger, struct window window)
{
    if (window.was_forced) {
        /* No count is short enough for a rank that finishes nothing, and ranks that wait would only wait sooner. */
        double planned = 0;
        for (int at = 0; at < cadence->ranks; at++)
            planned += cadence->policy == POLICY_ASYNC || ledger_steps(ledger, at) ? (double)cadence->counts[at] : 0;
        return (double)window.mass < planned ? HEADROOM * (double)window.mass / planned : 1;
    }
    double overhead = (window.commit_s + typical_fill_s(ledger)) / window.wall_s;
    if (overhead > GROW_ABOVE)
        return fmax(fmin(2, HEADROOM * cadence->longest_window_s / window.wall_s), 1);
    return overhead < SHRINK_BELOW ? 0.5 : 1;
}

void cadence_turn(struct cadence *cadence, const struct ledger *ledger, struct window window)
{
    double anchor = cadence->anchor * growth(cadence, ledger, window), ratios = sum_of_ratios(cadence);
    take_readings(cadence, ledger);
    if (cadence->policy != POLICY_SYNC)
        share_by_speed(cadence);
    /* New ratios share the window out anew, but do not lengthen it: one slow rank must not delay everyone's commits. */
    set_counts(cadence, fmin(anchor * ratios / sum_of_ratios(cadence), 2 * cadence->anchor));
}

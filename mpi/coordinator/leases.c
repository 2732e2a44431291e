#include "mpi/coordinator/leases.h"

#include "base/number.h"

/* Every rank pays for a beat, so it comes early only for more than this share of the slots. */
#define NEGLIGIBLE_SHARE 0.02

/* Pauses double from the shortest to the longest. */
enum { PAUSE_RUNGS = 9 };

static uint64_t less(uint64_t amount, uint64_t taken)
{
    return amount - smaller(amount, taken);
}

/* One claim's part of a supply, in proportion when there is too little for all. Call it for each claim in turn. */
static uint64_t portion(uint64_t claim, uint64_t *claims_left, uint64_t *supply)
{
    uint64_t part = claim;
    if (claim && *supply < *claims_left)
        part = smaller(smaller(claim, *supply), (uint64_t)ceil((double)claim * (double)*supply / (double)*claims_left));
    *claims_left -= claim;
    *supply -= part;
    return part;
}

/* Half of what is left stays in the pool, for whichever ranks turn out to be first. Waiting until a prefetch is half
 * gone keeps leases long, and so the writes that follow from them. */
static uint64_t claim_prefetches(const struct round *round, uint64_t spare)
{
    double prefetches = 0;
    uint64_t total = 0;
    for (int rank = 0; rank < round->ranks; rank++)
        prefetches += (double)round->reports[rank].prefetch;
    double scale = prefetches > 0 ? fmin((double)spare / (2 * prefetches), 1) : 0;
    for (int rank = 0; rank < round->ranks; rank++) {
        const struct report *report = &round->reports[rank];
        struct claim *claim = &round->claims[rank];
        uint64_t prefetch = larger((uint64_t)((double)report->prefetch * scale), report->least_prefetch);
        uint64_t wanted = round->tops_up || 2 * report->ready <= prefetch ? less(prefetch, report->ready) : 0;
        total += claim->later = smaller(wanted, claim->allowed - claim->now);
    }
    return total;
}

static uint64_t fill_leases(struct ranges *pool, struct reply *reply, uint64_t count)
{
    uint64_t left = count;
    for (int at = 0; at < LEASES_PER_BEAT && left; at++) {
        reply->leases[at] = ranges_take_low(pool, left);
        left -= reply->leases[at].count;
    }
    return count - left;
}

void leases_grant(struct ranges *pool, const struct round *round)
{
    uint64_t idle = 0;
    for (int rank = 0; rank < round->ranks; rank++)
        idle += round->claims[rank].now = smaller(round->reports[rank].idle, round->claims[rank].allowed);
    uint64_t for_idle = smaller(idle, pool->total), spare = pool->total - for_idle,
             later = claim_prefetches(round, spare);
    /* Runs that looked short can turn out long, and then others wait on one rank while another has nothing. */
    bool recalls = idle > pool->total;
    for (int rank = 0; rank < round->ranks; rank++) {
        struct claim *claim = &round->claims[rank];
        struct reply *reply = &round->replies[rank];
        uint64_t count = portion(claim->now, &idle, &for_idle) + portion(claim->later, &later, &spare);
        uint64_t leased = fill_leases(pool, reply, count);
        claim->now = smaller(claim->now, leased);
        claim->later = leased - claim->now;
        reply->is_held = leased == claim->allowed;
        reply->give_back = recalls ? (round->reports[rank].ready + 1) / 2 : 0;
    }
}

/* How long a rank can be left alone: half as long as its prefetch will last. With none, the end of its next run finds
 * it dry, and it then waits for a small part of a run's time. One that has run dry despite a prefetch has met shorter
 * runs than it knew of, and may do so again at once. */
static double patience_s(const struct report *report, const struct claim *claim)
{
    uint64_t ready = report->ready + claim->later;
    bool was_surprised = report->idle && report->prefetch && report->steps.count > 1;
    return report->idle > claim->now || was_surprised ? 0 : report->gap_s * (ready ? (double)ready / 2 : 1.0 / 16);
}

static double common_pause_s(const struct ranges *pool, const struct round *round)
{
    uint64_t impatient[PAUSE_RUNGS] = {0}, slots = 0, unstarted = pool->total;
    for (int rank = 0; rank < round->ranks; rank++) {
        const struct report *report = &round->reports[rank];
        double rungs = patience_s(report, &round->claims[rank]) / SHORTEST_PAUSE_S;
        slots += report->slots;
        unstarted += report->ready;
        if (!round->replies[rank].is_held && rungs < 1 << (PAUSE_RUNGS - 1))
            impatient[rungs >= 2 ? ilogb(rungs) : 0] += report->slots;
    }
    double let_down = 0;
    for (int rung = 0; rung < PAUSE_RUNGS && unstarted; rung++)
        if ((let_down += (double)impatient[rung]) > NEGLIGIBLE_SHARE * (double)slots)
            return ldexp(SHORTEST_PAUSE_S, rung);
    return LONGEST_PAUSE_S;
}

static bool has_work(const struct round *round, int rank)
{
    return round->reports[rank].running + round->reports[rank].ready + round->replies[rank].leases[0].count > 0;
}

/* A rank with no work goes straight to the next beat and waits there, so that the last to finish can bring it on. */
void leases_set_pauses(const struct ranges *pool, const struct round *round)
{
    double pause_s = common_pause_s(pool, round);
    /* A rank that runs dry must wait for the others to come. Among few, that one rank is a large share. */
    if (pool->total && round->ranks * NEGLIGIBLE_SHARE < 1)
        pause_s = fmin(pause_s, LONGEST_PAUSE_S / 4);
    bool some_have_work = false;
    for (int rank = 0; rank < round->ranks && !some_have_work; rank++)
        some_have_work = has_work(round, rank);
    for (int rank = 0; rank < round->ranks; rank++)
        round->replies[rank].pause_s = some_have_work && !has_work(round, rank) ? SHORTEST_PAUSE_S : pause_s;
}

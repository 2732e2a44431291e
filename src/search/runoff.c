#include "search/runoff.h"

#include <math.h>

/* The noise is 1.13 deviations of one evaluation, so two contenders part at about 2.4 deviations of their difference.
 */
#define REACH 1.5

static double margin_of_error(const struct history *history, uint32_t times)
{
    return REACH * history->noise / sqrt(times);
}

static bool may_be_best(const struct history *history, const struct candidate *rival, const struct candidate *best)
{
    return rival->cost - margin_of_error(history, rival->times_told) <
           best->cost + margin_of_error(history, best->times_told);
}

bool runoff_choose(const struct runoff *runoff, const struct history *history, uint64_t *first)
{
    if (runoff->count == 0)
        return false;
    const struct candidate *candidates = history->candidates, *best = &candidates[runoff->contenders[0]];
    for (size_t at = 1; at < runoff->count; at++)
        if (candidates[runoff->contenders[at]].cost < best->cost)
            best = &candidates[runoff->contenders[at]];
    size_t in_margin_of_error = 0;
    for (size_t at = 0; at < runoff->count; at++)
        in_margin_of_error += may_be_best(history, &candidates[runoff->contenders[at]], best);
    double least = INFINITY;
    for (size_t at = 0; at < runoff->count; at++) {
        const struct candidate *contender = &candidates[runoff->contenders[at]];
        bool shows_noise = at < NOISE_MEMORY && contender->times_asked == 1;
        double hope = contender->cost - margin_of_error(history, contender->times_asked);
        if (hope < least && history_may_repeat(contender) &&
            (shows_noise || (in_margin_of_error > 1 && may_be_best(history, contender, best)))) {
            least = hope;
            *first = runoff->contenders[at];
        }
    }
    return least < INFINITY;
}

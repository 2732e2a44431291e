/* Random search: the baseline that the others must beat. */
#include "search/method.h"

static enum offer propose(void *state, const struct history *history, struct proposal *proposal)
{
    (void)state;
    proposal->origin = ORIGIN_RANDOM;
    for (int at = 0; at < history->factors; at++)
        proposal->point[at] = rng_uniform(&proposal->rng);
    return OFFER_MADE;
}

const struct method random_method = {.name = "random", .batch_size = 256, .is_blind = true, .propose = propose};

/* Hill climbing with restarts. A climb starts from the best of a round of random points, and moves to any neighbour
 * that is no worse. Its step is set anew after each round of neighbours. */
#include "base/number.h"
#include "drove/maths.h"
#include "search/leaders.h"
#include "search/variation.h"

#include <math.h>
#include <stdlib.h>

enum { MUTATION_SCALE, PATIENCE, REEVALUATE };

static const struct drove_param settings[] = {
    {"mutation_scale", DROVE_PARAM_REAL, 0.1, 1e-30, 1e6, "The deviation of the first step, as a fraction of the range",
     NULL},
    {"patience", DROVE_PARAM_INTEGER, 5, 1, 1e15, "Rounds in a row with no gain before a restart", NULL},
    {"reevaluate", DROVE_PARAM_BOOL, 0, 0, 1, "Whether to evaluate leaders again, for a noisy objective", NULL},
};

/* A climb keeps some runners-up, in case its leader was lucky. It also remembers where it stood after its last rounds
 * that gained, since the way from there points along a valley. */
enum { LEADERS = 8, TRAIL = 8 };

/* Enough neighbours to judge a step by. */
enum { LEAST_ROUND = 16 };

#define REEVALUATED_SHARE 0.25
#define NOISE_PENALTY 0.5 /* with more, a climb clings to a leader that it has evaluated often */
#define LEAP_SHARE 0.25
#define STEP_SPREAD 0.7 /* the deviation of the log of a neighbour's step */
#define GROWTH 1.2      /* of the step, after a round in which a neighbour did well */
#define SHRINKAGE 0.4   /* after any other */
#define LEAST_STEP 1e-9 /* of mutation_scale */
#define LEAST_GAIN 0.01 /* of the gap to the record, in a round */

/* How a near neighbour was made: the climb's step then, and its own. Both are 0 for any other config. */
struct stride {
    double usual, own;
    uint64_t parent;
};

struct climb {
    uint64_t first; /* config */
    double step;
    uint64_t trail[TRAIL], trail_count; /* the latest is at (trail_count - 1) % TRAIL */
    uint64_t idle_rounds, heard_from;   /* the first config that was proposed since the last verdict */
    /* Of the round. */
    uint64_t told;
    double usual_step, winning_step, winning_gain;
};

struct climber {
    struct variation *variation;
    struct leaders leaders;
    struct climb climb;
    double record;          /* the least cost at which a climb has ended */
    struct stride *strides; /* of the configs in flight, in a ring */
    uint64_t ring;
};

static void start_climb(struct climber *climber, const struct history *history)
{
    climber->climb = (struct climb){.first = history->asked, .step = history->options->settings[MUTATION_SCALE]};
    climber->leaders.count = 0;
}

static int check(struct search_options *options, struct place place, struct error *err)
{
    (void)place, (void)err;
    options->reevaluates = options->settings[REEVALUATE] != 0;
    return 0;
}

static void *create(const struct history *history)
{
    const struct search_options *options = history->options;
    struct climber *climber = alloc_zeroed(1, sizeof *climber);
    climber->variation = variation_create(options->space);
    climber->record = INFINITY;
    climber->ring = smaller((options->lookahead + 1) * options->batch_size, options->space->samples);
    climber->strides = alloc_zeroed(climber->ring, sizeof *climber->strides);
    start_climb(climber, history);
    return climber;
}

static void destroy(void *state)
{
    struct climber *climber = state;
    variation_destroy(climber->variation);
    leaders_free(&climber->leaders);
    free(climber->strides);
    free(climber);
}

static struct stride propose_neighbour(const struct climber *climber, const struct history *history,
                                       struct proposal *proposal)
{
    const struct climb *climb = &climber->climb;
    struct rng *rng = &proposal->rng;
    const double *here = history->candidates[climber->leaders.list[0].config].point;
    variation_copy(climber->variation, proposal, here);
    if (rng_uniform(rng) < LEAP_SHARE || proposal->attempt % 2) {
        /* A leap in one factor changes labels and coarse levels, and gets out of small hollows. */
        variation_mutate(climber->variation, proposal, history->options->settings[MUTATION_SCALE], 0, true);
        return (struct stride){0};
    }
    struct stride stride = {climb->step, climb->step * natural_exp(STEP_SPREAD * rng_normal(rng)),
                            climber->leaders.list[0].config};
    if (rng_uniform(rng) < 0.5) {
        uint64_t earlier = climb->trail[rng_below(rng, (int)smaller(climb->trail_count, TRAIL))];
        variation_shift(climber->variation, proposal, history->candidates[earlier].point, here, rng_uniform(rng));
    }
    variation_jitter(climber->variation, proposal, stride.own);
    return stride;
}

static enum offer propose(void *state, const struct history *history, struct proposal *proposal)
{
    struct climber *climber = state;
    double share = history->options->settings[REEVALUATE] != 0 ? REEVALUATED_SHARE : 0;
    struct stride stride = {0};
    if (!climber->climb.trail_count)
        variation_draw(climber->variation, proposal);
    else if (!leaders_reevaluate(&climber->leaders, history, share, proposal))
        stride = propose_neighbour(climber, history, proposal);
    climber->strides[history->asked % climber->ring] = stride;
    return OFFER_MADE;
}

/* A climb that lags behind an earlier one must be catching up, or it would polish a poor optimum for ever. */
static bool has_gained(const struct climber *climber, const struct history *history)
{
    const struct climb *climb = &climber->climb;
    double now = history->candidates[climber->leaders.list[0].config].cost;
    double before = history->candidates[climb->trail[(climb->trail_count - 1) % TRAIL]].cost;
    return before - now > LEAST_GAIN * fmax(now - climber->record, 0);
}

static void end_round(struct climber *climber, const struct history *history)
{
    const double *setting = history->options->settings;
    struct climb *climb = &climber->climb;
    uint64_t leader = climber->leaders.list[0].config;
    if (climb->winning_step > 0)
        climb->step = fmin(GROWTH * sqrt(climb->step * climb->winning_step), 1);
    else if (climb->usual_step > 0)
        climb->step = fmin(climb->step, SHRINKAGE * climb->usual_step);
    if (!climb->trail_count || has_gained(climber, history)) {
        climb->trail[climb->trail_count++ % TRAIL] = leader;
        climb->idle_rounds = 0;
        climb->heard_from = history->asked;
    } else if (history->told > climb->heard_from) {
        /* What was in flight at the last verdict could not act on it, and so does not try the patience. */
        climb->idle_rounds++;
        climb->heard_from = history->asked;
    }
    climb->told = 0;
    climb->usual_step = climb->winning_step = climb->winning_gain = 0;
    if ((double)climb->idle_rounds >= setting[PATIENCE] || climb->step < LEAST_STEP * setting[MUTATION_SCALE]) {
        climber->record = fmin(climber->record, history->candidates[leader].cost);
        start_climb(climber, history);
    }
}

static void tell(void *state, const struct history *history)
{
    struct climber *climber = state;
    struct climb *climb = &climber->climb;
    struct leaders *leaders = &climber->leaders;
    uint64_t config = history->told - 1;
    const struct candidate *told = &history->candidates[config];
    if (config < climb->first)
        return;
    if (told->first == config)
        leaders_add(leaders, history, config);
    leaders_rank(leaders, history, NOISE_PENALTY);
    leaders->count = smaller(leaders->count, LEADERS);
    if (!leaders->count) {
        if (climb->trail_count)
            start_climb(climber, history);
        return;
    }
    struct stride stride = climber->strides[config % climber->ring];
    if (told->origin == ORIGIN_MUTATION && stride.usual > 0) {
        climb->usual_step = stride.usual;
        /* Against its own parent: with a lookahead the leader may have moved on, through no fault of the step. */
        double gain = history->candidates[stride.parent].cost - told->cost;
        if (gain >= climb->winning_gain && isfinite(gain)) {
            climb->winning_step = stride.own;
            climb->winning_gain = gain;
        }
    }
    /* A round is whole batches. */
    bool ends_batch = history->told == history->asked || history->candidates[config + 1].batch != told->batch;
    if (++climb->told >= LEAST_ROUND && ends_batch)
        end_round(climber, history);
}

const struct method hill_climb_method = {.name = "hill_climb",
                                         .settings = settings,
                                         .setting_count = COUNT_OF(settings),
                                         .batch_size = 16,
                                         .lookahead = 1,
                                         .check = check,
                                         .create = create,
                                         .destroy = destroy,
                                         .propose = propose,
                                         .tell = tell};

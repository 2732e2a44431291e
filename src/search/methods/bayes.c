/* Bayesian optimisation. Each config is the one with the greatest expected improvement under a Gaussian process, times
 * its chance of meeting the requirements and of not failing, which have processes of their own. Configs that are still
 * running are taken to turn out as predicted, which spreads out a batch. */
#include "base/number.h"
#include "drove/maths.h"
#include "plan/normal.h"
#include "plan/plan.h"
#include "search/criteria.h"
#include "search/gaussian_process.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { INITIAL_SAMPLES };

/* A resumed job chooses every config again, which takes about the cube of their number. */
enum { MOST_EVALUATIONS = 1000 };

static const struct drove_param settings[] = {
    {"initial_samples", DROVE_PARAM_INTEGER, 0, 0, MOST_EVALUATIONS,
     "Random configs at the start, or 0 to suit the space", NULL},
};

/* Points tried for a start, and steps from it. */
enum { STARTS = 64, LEAST_STEPS = 32, STEPS_PER_FACTOR = 12, MOST_STEPS = 200 };

/* All but the first predict something that should be below 0. */
enum { OBJECTIVE, FAILURE, REQUIRED, MODELS = REQUIRED + MAX_REQUIREMENTS };

/* Only one config in this many goes after any gain, however small. The rest look for one of at least the margin, on the
 * scale of rescale(), or a search would spend its whole budget on polishing the first optimum that it found. */
enum { POLISH_EVERY = 4 };
#define MARGIN 0.02

#define LOG_ROOT_TWO_PI 0.9189385332046728

struct bayes {
    struct variation *variation;
    struct gaussian_process *models[MODELS];
    bool is_known[MODELS];
    int model_count;
    double *positions; /* of each config that has been asked for */
    uint64_t learnt, expected;
    double incumbent; /* the least mean among configs that meet the requirements, or infinity */
    uint64_t leader;  /* the told config that has the least, or else the least miss */
};

/* What a model learns from: the configs that have a value for it. */
struct sample {
    size_t count;
    uint64_t configs[MOST_EVALUATIONS];
    const double *points[MOST_EVALUATIONS];
    double values[MOST_EVALUATIONS];
};

static int check(struct search_options *options, struct place place, struct error *err)
{
    (void)place, (void)err;
    if (options->settings[INITIAL_SAMPLES] == 0)
        options->settings[INITIAL_SAMPLES] = fmin(2 * options->space->factor_count + 4, MOST_EVALUATIONS);
    return 0;
}

static void *create(const struct history *history)
{
    struct bayes *bayes = alloc_zeroed(1, sizeof *bayes);
    size_t capacity = history->options->space->samples;
    bayes->variation = variation_create(history->options->space);
    bayes->model_count = REQUIRED + history->options->requirement_count;
    for (int at = 0; at < bayes->model_count; at++)
        bayes->models[at] = gaussian_process_create(bayes->variation, history->factors, capacity);
    bayes->positions = alloc_zeroed(capacity * (size_t)history->factors, sizeof(double));
    return bayes;
}

static void destroy(void *state)
{
    struct bayes *bayes = state;
    for (int at = 0; at < bayes->model_count; at++)
        gaussian_process_destroy(bayes->models[at]);
    variation_destroy(bayes->variation);
    free(bayes->positions);
    free(bayes);
}

static double *position_of(const struct bayes *bayes, const struct history *history, uint64_t config)
{
    return bayes->positions + config * (uint64_t)history->factors;
}

static void accept(void *state, const struct history *history)
{
    struct bayes *bayes = state;
    uint64_t config = history->asked - 1;
    variation_locate(bayes->variation, history->candidates[config].point, position_of(bayes, history, config));
}

/* Infinite if it has none. */
static double value_for(const struct history *history, const struct candidate *told, int model)
{
    if (model == OBJECTIVE)
        return told->outputs[OUTPUT_OBJECTIVE];
    if (model == FAILURE)
        return isfinite(told->cost) ? -1 : 1;
    return requirement_excess(search_requirement(history->options, model - REQUIRED), told->criteria[model - REQUIRED]);
}

/* Brings the values to about unit size, keeping their order, and their sign unless they are the objective's. The
 * largest quarter go on a log scale, or a few dreadful configs would make all the good ones look alike. */
static void rescale(struct sample *sample, int model)
{
    double sizes[MOST_EVALUATIONS], least = INFINITY, *values = sample->values;
    for (size_t at = 0; at < sample->count; at++)
        least = fmin(least, values[at]);
    for (size_t at = 0; at < sample->count; at++)
        sizes[at] = fabs(values[at] = values[at] / 2 - (model == OBJECTIVE ? least / 2 : 0));
    number_sort(sizes, sample->count);
    double unit = 0;
    for (size_t at = sample->count * 3 / 4; at < sample->count && unit == 0; at++)
        unit = sizes[at];
    for (size_t at = 0; at < sample->count && unit > 0; at++) {
        double size = fabs(values[at]);
        values[at] = copysign(size > unit ? 1 + (natural_log(size) - natural_log(unit)) : size / unit, values[at]);
    }
}

static void gather(const struct bayes *bayes, const struct history *history, int model, struct sample *sample)
{
    sample->count = 0;
    for (uint64_t config = 0; config < history->told; config++) {
        double value = value_for(history, &history->candidates[config], model);
        if (!isfinite(value))
            continue;
        sample->configs[sample->count] = config;
        sample->points[sample->count] = position_of(bayes, history, config);
        sample->values[sample->count++] = value;
    }
    rescale(sample, model);
}

static void learn(struct bayes *bayes, const struct history *history)
{
    struct sample sample = {0};
    /* The objective is last, so that its sample remains. */
    for (int model = bayes->model_count; model--;) {
        gather(bayes, history, model, &sample);
        bayes->is_known[model] =
            gaussian_process_learn(bayes->models[model], sample.points, sample.values, sample.count);
    }
    bayes->learnt = bayes->expected = history->told;
    bayes->incumbent = INFINITY;
    for (uint64_t config = 0; config < history->told; config++)
        if (history_is_better(history, config, bayes->leader))
            bayes->leader = config;
    for (size_t at = 0; bayes->is_known[OBJECTIVE] && at < sample.count; at++) {
        double mean = gaussian_process_fitted(bayes->models[OBJECTIVE], at);
        if (mean < bayes->incumbent && history->candidates[sample.configs[at]].miss == 0) {
            bayes->incumbent = mean;
            bayes->leader = sample.configs[at];
        }
    }
    /* A config that failed gave no value. Left out, its surroundings would stay uncertain, and so promising, for ever.
     */
    for (uint64_t config = 0; bayes->is_known[OBJECTIVE] && config < history->told; config++)
        if (!isfinite(value_for(history, &history->candidates[config], OBJECTIVE)))
            gaussian_process_expect(bayes->models[OBJECTIVE], position_of(bayes, history, config));
}

static void expect(struct bayes *bayes, const double *position)
{
    double objective = INFINITY;
    for (int model = 0; model < bayes->model_count; model++) {
        if (!bayes->is_known[model])
            continue;
        double mean = gaussian_process_predict(bayes->models[model], position).mean;
        objective = model == OBJECTIVE ? mean : mean > 0 ? INFINITY : objective;
        gaussian_process_expect(bayes->models[model], position);
    }
    bayes->incumbent = fmin(bayes->incumbent, objective);
}

/* Far into the tail, the chance of being beyond `far` is the density over `far` plus this continued fraction. */
enum { TAIL = 5 };
static double tail_fraction(double far)
{
    return 1 / (far + 2 / (far + 3 / (far + 4 / (far + 5 / (far + 6 / far)))));
}

/* These are logs, since both underflow over most of the space, which would leave no slope to climb. */
static double log_chance_below_zero(struct prediction prediction)
{
    double far = prediction.mean / prediction.sd;
    return far < TAIL ? natural_log(normal_below(-far))
                      : -far * far / 2 - LOG_ROOT_TWO_PI - natural_log(far + tail_fraction(far));
}

static double log_improvement(struct prediction prediction, double incumbent)
{
    double far = (prediction.mean - incumbent) / prediction.sd, log_density = -far * far / 2 - LOG_ROOT_TWO_PI;
    if (far < TAIL)
        return natural_log(prediction.sd * (natural_exp(log_density) - far * normal_below(-far)));
    double fraction = tail_fraction(far);
    return log_density + natural_log(prediction.sd * fraction / (far + fraction));
}

/* The log of the acquisition function, or anything no higher than `to_beat` if it is no higher. */
static double promise_of(struct bayes *bayes, const struct history *history, const double *point, double to_beat)
{
    double position[MAX_COLUMNS], promise = 0;
    if (history_holds(history, point) || !history_allows(history, point))
        return -INFINITY;
    variation_locate(bayes->variation, point, position);
    if (isfinite(bayes->incumbent)) {
        struct prediction prediction = gaussian_process_predict(bayes->models[OBJECTIVE], position);
        double target = bayes->incumbent - (history->asked % POLISH_EVERY ? MARGIN : 0);
        do
            promise = log_improvement(prediction, target);
        while (promise > to_beat && gaussian_process_tighten(bayes->models[OBJECTIVE], &prediction));
    }
    for (int model = FAILURE; model < bayes->model_count && promise > to_beat; model++) {
        if (!bayes->is_known[model])
            continue;
        struct prediction prediction = gaussian_process_predict(bayes->models[model], position);
        while (gaussian_process_tighten(bayes->models[model], &prediction))
            ;
        promise += log_chance_below_zero(prediction);
    }
    return promise;
}

struct peak {
    double promise, point[MAX_COLUMNS];
};

/* Moves the peak to the proposal's point, if that is higher. */
static bool try_point(struct bayes *bayes, const struct history *history, const struct proposal *proposal,
                      struct peak *peak)
{
    double promise = promise_of(bayes, history, proposal->point, peak->promise);
    if (!(promise > peak->promise))
        return false;
    peak->promise = promise;
    memcpy(peak->point, proposal->point, (size_t)history->factors * sizeof(double));
    return true;
}

/* From the best of some points around a centre, or of anywhere if that is NULL. The step adapts so that about one in
 * four gains, and some steps change one factor alone, which is how labels and coarse integers move. */
static void climb(struct bayes *bayes, const struct history *history, const double *centre, struct proposal *proposal,
                  struct peak *peak)
{
    const struct variation *variation = bayes->variation;
    double step = 0.05;
    peak->promise = -INFINITY;
    for (int start = 0; start < (centre ? STARTS / 2 : STARTS); start++) {
        double reach = centre ? variation_step_between(&proposal->rng, 0.001, 0.3) : step;
        if (centre) {
            variation_copy(variation, proposal, centre);
            variation_mutate(variation, proposal, reach, 0.5, true);
        } else {
            variation_draw(variation, proposal);
        }
        if (try_point(bayes, history, proposal, peak))
            step = reach;
    }
    uint64_t steps = smaller(LEAST_STEPS + STEPS_PER_FACTOR * (uint64_t)history->factors, MOST_STEPS);
    for (uint64_t at = 0; at < steps && peak->promise > -INFINITY; at++) {
        variation_copy(variation, proposal, peak->point);
        if (at % 4 == 3) {
            variation_mutate(variation, proposal, 0.15, 0, true);
            try_point(bayes, history, proposal, peak);
        } else {
            variation_jitter(variation, proposal, step);
            step = fmin(step * (try_point(bayes, history, proposal, peak) ? 1.5 : 0.87), 0.3);
        }
    }
}

/* Whether the models tell one point from another, and not only where runs are safe. */
static bool has_guidance(const struct bayes *bayes)
{
    bool has_any = isfinite(bayes->incumbent);
    for (int model = REQUIRED; model < bayes->model_count; model++)
        has_any |= bayes->is_known[model];
    return has_any;
}

static enum offer propose(void *state, const struct history *history, struct proposal *proposal)
{
    struct bayes *bayes = state;
    variation_draw(bayes->variation, proposal);
    if (proposal->attempt || !history->told || (double)history->asked < history->options->settings[INITIAL_SAMPLES])
        return OFFER_MADE;
    if (bayes->learnt < history->told)
        learn(bayes, history);
    for (; bayes->expected < history->asked; bayes->expected++)
        expect(bayes, position_of(bayes, history, bayes->expected));
    if (!has_guidance(bayes))
        return OFFER_MADE;
    struct peak near, far;
    climb(bayes, history, history->candidates[bayes->leader].point, proposal, &near);
    climb(bayes, history, NULL, proposal, &far);
    const struct peak *best = near.promise > far.promise ? &near : &far;
    if (best->promise > -INFINITY) {
        variation_copy(bayes->variation, proposal, best->point);
        proposal->origin = ORIGIN_SAMPLE;
    }
    return OFFER_MADE;
}

static void smooth(const void *state, const struct history *history, double *costs)
{
    const struct bayes *bayes = state;
    struct gaussian_process *model = gaussian_process_copy(bayes->models[OBJECTIVE]);
    struct sample sample;
    gather(bayes, history, OBJECTIVE, &sample);
    if (gaussian_process_learn(model, sample.points, sample.values, sample.count))
        for (size_t at = 0; at < sample.count; at++)
            costs[sample.configs[at]] = gaussian_process_fitted(model, at);
    gaussian_process_destroy(model);
}

const struct method bayes_method = {.name = "bayes",
                                    .settings = settings,
                                    .setting_count = COUNT_OF(settings),
                                    .batch_size = 8,
                                    .most_evaluations = MOST_EVALUATIONS,
                                    .check = check,
                                    .create = create,
                                    .destroy = destroy,
                                    .propose = propose,
                                    .accept = accept,
                                    .smooth = smooth};

#include "search/search.h"

#include "base/number.h"
#include "common/shuffle.h"
#include "plan/plan.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

/* A blind method is asked this far ahead. */
enum { BLIND_CONFIGS = 1 << 16 };

/* Looks for a free config at random, before a finite space is walked through or any other is given up. */
enum { RANDOM_TRIES = 64 };

/* Draws that may break the constraints before one meets them. At least one in 10,000 of the space does. */
enum { CONSTRAINED_TRIES = 1000000 };

const char *const ending_names[ENDINGS] = {"none", "budget", "exhausted", "converged"};

static uint64_t lookahead_of(const struct search_options *options)
{
    return options->method->is_blind ? larger(BLIND_CONFIGS / options->batch_size, 1) : options->lookahead;
}

uint64_t search_most_in_flight(const struct search_options *options)
{
    uint64_t batches = smaller((lookahead_of(options) + 1) * options->batch_size, options->space->samples);
    return larger(batches, validation_configs(options));
}

/* 0 if there are too many for any budget to use up. */
static uint64_t configs_of(const struct block *space)
{
    uint64_t configs = 1;
    for (int at = 0; at < space->factor_count; at++)
        if (__builtin_mul_overflow(configs, factor_distinct(&space->factors[at]), &configs))
            return 0;
    return configs <= (uint64_t)MAX_EVALUATIONS * RANDOM_TRIES ? configs : 0;
}

static bool find_free_point(struct search *search, struct proposal *proposal)
{
    const struct history *history = &search->history;
    const struct block *space = history->options->space;
    proposal->origin = ORIGIN_RANDOM;
    for (int tries = 0, draws = 0; tries < RANDOM_TRIES && draws < CONSTRAINED_TRIES; draws++) {
        for (int at = 0; at < history->factors; at++)
            proposal->point[at] = rng_uniform(&proposal->rng);
        bool is_allowed = history_allows(history, proposal->point);
        if (is_allowed && !history_holds(history, proposal->point))
            return true;
        tries += is_allowed;
    }
    for (uint64_t configs = configs_of(space); search->walked < configs;) {
        uint64_t index = drove_shuffled(search->walked++, configs, space->seed);
        for (int at = 0; at < history->factors; index /= factor_distinct(&space->factors[at++]))
            proposal->point[at] = factor_fraction_of(&space->factors[at], index % factor_distinct(&space->factors[at]));
        if (!history_holds(history, proposal->point) && history_allows(history, proposal->point))
            return true;
    }
    return false;
}

static bool is_usable(const struct history *history, struct proposal *proposal)
{
    if (proposal->origin == ORIGIN_REEVALUATION)
        return true;
    for (int at = 0; at < history->factors; at++)
        proposal->point[at] = fmin(fmax(proposal->point[at], 0), 1 - 0x1p-53);
    return (history->options->method->samples_posterior || !history_holds(history, proposal->point)) &&
           history_allows(history, proposal->point);
}

static bool ask_runoff(struct search *search)
{
    struct history *history = &search->history;
    bool all_are_told = history->told == history->asked;
    uint64_t first;
    if (!search->is_in_runoff && all_are_told && history->options->reevaluates) {
        search->runoff.count = search_best(search, search->runoff.contenders, MAX_CONTENDERS);
        search->is_in_runoff = true;
    }
    if (!runoff_choose(&search->runoff, history, &first)) {
        search->ending = all_are_told ? ENDING_EXHAUSTED : ENDING_NONE;
        return false;
    }
    history_repeat(history, first, search->batches_asked);
    return true;
}

static bool ask_method(struct search *search)
{
    struct history *history = &search->history;
    const struct method *method = history->options->method;
    double point[MAX_COLUMNS];
    struct proposal proposal = {.rng = {history->options->space->seed, history->asked, 0}, .point = point};
    /* A posterior's weights would be wrong for a point that the method did not draw. */
    int attempts = method->samples_posterior ? CONSTRAINED_TRIES : MAX_ATTEMPTS;
    for (; proposal.attempt < attempts; proposal.attempt++) {
        enum offer offer = method->propose(search->state, history, &proposal);
        assert(offer != OFFER_LATER || history->told < history->asked);
        search->ending = offer == OFFER_NEVER ? ENDING_CONVERGED : ENDING_NONE;
        if (offer != OFFER_MADE)
            return false;
        if (is_usable(history, &proposal))
            break;
    }
    if (proposal.attempt == attempts && (method->samples_posterior || !find_free_point(search, &proposal))) {
        search->is_exhausted = true;
        return ask_runoff(search);
    }
    if (proposal.origin == ORIGIN_REEVALUATION)
        history_repeat(history, proposal.first, search->batches_asked);
    else
        history_add(history, point, proposal.origin, search->batches_asked);
    if (method->accept)
        method->accept(search->state, history);
    return true;
}

/* Returns whether there is one more candidate. */
static bool ask_one(struct search *search)
{
    if (!(search->is_exhausted ? ask_runoff : ask_method)(search))
        return false;
    search->ending = search->history.asked == search->history.options->space->samples ? ENDING_BUDGET : ENDING_NONE;
    return true;
}

static void ask(struct search *search)
{
    const struct search_options *options = search->history.options;
    while (search->batches_asked - search->batches_told <= lookahead_of(options)) {
        uint64_t count = 0;
        while (count < options->batch_size && !search->ending && ask_one(search))
            count++;
        if (count == 0)
            return;
        search->batches_asked++;
    }
}

struct search *search_create(const struct search_options *options)
{
    struct search *search = alloc_zeroed(1, sizeof *search);
    history_init(&search->history, options);
    search->state = options->method->create ? options->method->create(&search->history) : NULL;
    ask(search);
    return search;
}

void search_destroy(struct search *search)
{
    if (!search)
        return;
    if (search->state)
        search->history.options->method->destroy(search->state);
    validation_free(&search->validation);
    front_free(&search->front);
    history_free(&search->history);
    free(search);
}

struct range search_awaited(const struct search *search)
{
    struct range configs = {search_told(search), 0};
    while (configs.first + configs.count < search_asked(search) &&
           search_candidate(search, configs.first + configs.count)->batch == search->batches_told)
        configs.count++;
    return configs;
}

uint64_t search_first_batch(const struct search_options *options)
{
    struct search *search = search_create(options);
    uint64_t configs = search_awaited(search).count;
    search_destroy(search);
    return configs;
}

static void tell_history(struct search *search, const double *const outputs[OUTPUTS])
{
    const struct search_options *options = search->history.options;
    for (uint64_t at = 0, count = search_awaited(search).count; at < count; at++) {
        const double *replicates[OUTPUTS];
        for (enum output output = 0; output < OUTPUTS; output++)
            replicates[output] = outputs[output] ? outputs[output] + at * options->replicates : NULL;
        history_tell(&search->history, replicates);
        if (options->objective_count)
            front_offer(&search->front, &search->history, search->history.told - 1);
        if (options->method->tell && !search->is_in_runoff)
            options->method->tell(search->state, &search->history);
    }
}

void search_tell(struct search *search, const double *const outputs[OUTPUTS])
{
    const struct history *history = &search->history;
    if (search->validation.asked) {
        validation_tell(&search->validation, history, outputs, ++search->batches_told);
        return;
    }
    tell_history(search, outputs);
    search->batches_told++;
    ask(search);
    uint64_t best;
    if (history->told == history->asked && history->options->validation_runs && search_best(search, &best, 1))
        validation_begin(&search->validation, history, best, search->batches_told);
}

/* By the method's estimates if there are any, which may be NULL. */
static bool ranks_before(const struct history *history, const double *estimates, uint64_t config, uint64_t other)
{
    return estimates ? estimates[config] < estimates[other] : history_is_better(history, config, other);
}

size_t search_best(const struct search *search, uint64_t *configs, size_t most)
{
    const struct history *history = &search->history;
    size_t count = 0;
    double *estimates = NULL;
    if (history->options->method->smooth && history->has_seen_noise) {
        estimates = alloc_zeroed(history->told, sizeof *estimates);
        for (uint64_t config = 0; config < history->told; config++)
            estimates[config] = history->candidates[config].cost;
        history->options->method->smooth(search->state, history, estimates);
    }
    for (uint64_t config = 0; config < history->told; config++) {
        if (!isfinite(history->candidates[config].cost) || history->candidates[config].miss > 0)
            continue;
        size_t at = count;
        count += count < most;
        for (; at && ranks_before(history, estimates, config, configs[at - 1]); at--)
            if (at < most)
                configs[at] = configs[at - 1];
        if (at < most)
            configs[at] = config;
    }
    free(estimates);
    return count;
}

bool search_nearest(const struct search *search, uint64_t *nearest)
{
    double least = INFINITY;
    for (uint64_t config = 0; config < search->history.told; config++) {
        const struct candidate *candidate = &search->history.candidates[config];
        if (candidate->first == config && candidate->miss < least) {
            least = candidate->miss;
            *nearest = config;
        }
    }
    return least < INFINITY;
}

/* Adaptive replicates. A config stops at the shortest complete prefix of its replicates that is precise enough. How
 * many are released beyond that is a guess, which costs time if it is wrong and never changes a result.
 *
 * Where the aim is a difference, a config's prefix needs its baseline's too, and a baseline stops with the last of the
 * configs that are compared with it. */
#include "mpi/feeds/feed.h"

#include "base/number.h"
#include "io/results/adaptive.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_OPEN = MAX_CONFIGS_TO_AIM_AT_DIFFERENCES, OPEN_PER_SLOT = 4 };

/* A wave goes this part of the way to the guess, and at most this many times as far as the prefix. */
#define WAVE_SHARE 0.75
#define WAVE_GROWTH 4

/* A config that has been begun and not closed. Counts are of replicates. */
struct open_config {
    uint64_t first_run, prefix, released, outstanding;
    struct moments moments; /* of the prefix */
    bool is_decided, has_news;
};

/* What the configs that are compared with one baseline ask of it. */
struct demand {
    uint64_t longest_prefix, most_released;
    uint64_t undecided;
};

struct feed_state {
    struct feed_options options;
    struct array *column;
    const double *baselines;  /* of each config, or NULL unless the aim is a difference */
    struct demand *demands;   /* by config, likewise */
    struct open_config *open; /* in order */
    size_t open_count, most_open, undecided;
    uint64_t opened; /* of the shard's runs */
    uint64_t outstanding;
    struct text wave; /* ranges for the pool */
    /* A run that is not needed goes down this list a flush at a time, so that no status is ever untrue of its row. */
    struct ranges to_reopen, to_blank, to_mark;
};

static void *create(const struct feed_options *options)
{
    struct feed_state *feed = alloc_zeroed(1, sizeof *feed);
    feed->options = *options;
    feed->most_open = larger(FEWEST_OPEN, OPEN_PER_SLOT * options->slots);
    feed->open = alloc_zeroed(feed->most_open, sizeof *feed->open);
    const struct study *study = options->layout->study;
    if (study->precision.is_of_difference) {
        feed->baselines = study->baselines.of_config;
        feed->demands = alloc_zeroed(study->plan.configs, sizeof *feed->demands);
    }
    return feed;
}

static void destroy(void *state)
{
    struct feed_state *feed = state;
    free(feed->open);
    free(feed->demands);
    text_free(&feed->wave);
    ranges_free(&feed->to_reopen);
    ranges_free(&feed->to_blank);
    ranges_free(&feed->to_mark);
    free(feed);
}

static uint64_t status_of(const struct feed_state *feed, uint64_t run)
{
    return array_at(feed->options.results->status, run).bits;
}

/* Its own, unless the aim is a difference. */
static uint64_t baseline_first_run(const struct feed_state *feed, const struct open_config *config)
{
    uint64_t replicates = feed->options.results->replicates;
    return feed->baselines ? (uint64_t)feed->baselines[config->first_run / replicates] * replicates : config->first_run;
}

static bool is_baseline(const struct feed_state *feed, const struct open_config *config)
{
    return feed->baselines && baseline_first_run(feed, config) == config->first_run;
}

static double value_of(const struct feed_state *feed, uint64_t run)
{
    return status_has_values(status_of(feed, run)) ? array_real_at(feed->column, run) : NAN;
}

static void extend_prefix(struct feed_state *feed, struct open_config *config)
{
    uint64_t baseline = baseline_first_run(feed, config);
    while (!config->is_decided && status_is_of_a_run(status_of(feed, config->first_run + config->prefix)) &&
           status_is_of_a_run(status_of(feed, baseline + config->prefix))) {
        double parts[SUMMARY_PARTS], other = feed->baselines ? value_of(feed, baseline + config->prefix) : 0;
        moments_add(&config->moments, value_of(feed, config->first_run + config->prefix++) - other);
        moments_summarise_skewed(&config->moments, parts);
        config->is_decided = config->prefix == feed->options.results->replicates ||
                             precision_is_met(&feed->options.layout->study->precision, parts);
        feed->undecided -= config->is_decided;
    }
}

/* Whatever the guess, the few configs that are left at the end must fill the machine between them. */
static uint64_t replicates_wanted(const struct feed_state *feed, const struct open_config *config)
{
    const struct precision *precision = &feed->options.layout->study->precision;
    double parts[SUMMARY_PARTS], prefix = (double)config->prefix;
    moments_summarise_skewed(&config->moments, parts);
    double lacking = precision_guess(precision, parts) - parts[SUMMARY_COUNT];
    double short_of_floor = precision_floor(precision, parts) - parts[SUMMARY_COUNT];
    double wave = short_of_floor > 0 ? fmax(short_of_floor, (prefix - parts[SUMMARY_COUNT]) / 2)
                                     : fmin(fmax(WAVE_SHARE * lacking, prefix / 16), (WAVE_GROWTH - 1) * prefix);
    const struct results *results = feed->options.results;
    uint64_t configs =
        feed->undecided + (shard_runs(results->shard, results->runs) - feed->opened) / results->replicates;
    uint64_t share = (feed->options.slots + configs - 1) / configs;
    uint64_t wanted =
        larger(config->prefix + (uint64_t)ceil(wave), config->released + share - smaller(share, config->outstanding));
    return smaller(larger(wanted, config->prefix + 1), results->replicates);
}

/* One that was not needed may be so after all, once a rerun has changed the prefix. */
static int release_wave(struct feed_state *feed, struct open_config *config, uint64_t wanted, struct error *err)
{
    struct ranges runs = {0}, revived = {0};
    for (; config->released < wanted; config->released++) {
        struct range run = {config->first_run + config->released, 1};
        uint64_t status = status_of(feed, run.first);
        if (status == STATUS_NOT_NEEDED)
            ranges_add(&revived, run);
        if (!status_is_of_a_run(status))
            ranges_add(&runs, run);
    }
    config->outstanding += runs.total;
    feed->outstanding += runs.total;
    if (runs.total)
        text_add(&feed->wave, (const char *)(runs.items + runs.start), (runs.end - runs.start) * sizeof *runs.items);
    int rc = results_set_status(feed->options.results, &revived, STATUS_PENDING, err);
    ranges_free(&runs);
    ranges_free(&revived);
    return rc;
}

/* A pending row is not known to be blank if a job may have died while writing it, or if series were left unfilled. */
static void close_config(struct feed_state *feed, const struct open_config *config)
{
    bool pending_is_blank = feed->options.is_new && feed->options.layout->series_filled;
    for (uint64_t at = config->prefix; at < feed->options.results->replicates; at++) {
        struct range run = {config->first_run + at, 1};
        uint64_t status = status_of(feed, run.first);
        feed->options.coordinator->latest.spared += status == STATUS_PENDING;
        if (status != STATUS_NOT_NEEDED)
            ranges_add(status != STATUS_PENDING ? &feed->to_reopen
                       : pending_is_blank       ? &feed->to_mark
                                                : &feed->to_blank,
                       run);
    }
}

/* Keeps it at the end of the open ones, unless it can be closed. */
static void keep_or_close(struct feed_state *feed, struct open_config config)
{
    config.has_news = false;
    if (config.is_decided && config.outstanding == 0)
        close_config(feed, &config);
    else
        feed->open[feed->open_count++] = config;
}

static int visit(struct feed_state *feed, struct open_config config, struct error *err)
{
    int rc = 0;
    if ((config.has_news || feed->baselines) && !is_baseline(feed, &config)) {
        extend_prefix(feed, &config);
        config.released = larger(config.released, config.prefix);
        rc = config.is_decided ? 0 : release_wave(feed, &config, replicates_wanted(feed, &config), err);
    }
    if (feed->baselines && !is_baseline(feed, &config)) {
        struct demand *demand = &feed->demands[baseline_first_run(feed, &config) / feed->options.results->replicates];
        demand->longest_prefix = larger(demand->longest_prefix, config.prefix);
        demand->most_released = larger(demand->most_released, config.released);
        demand->undecided += !config.is_decided;
    }
    keep_or_close(feed, config);
    return rc;
}

/* Once all the others have been visited. One that nothing is compared with gets the fewest that any config does. */
static int visit_baselines(struct feed_state *feed, struct error *err)
{
    uint64_t replicates = feed->options.results->replicates;
    uint64_t fewest = smaller(precision_fewest(&feed->options.layout->study->precision), replicates);
    size_t were_open = feed->open_count;
    int rc = 0;
    feed->open_count = 0;
    for (size_t at = 0; at < were_open && rc == 0; at++) {
        struct open_config config = feed->open[at];
        struct demand *demand = &feed->demands[config.first_run / replicates];
        if (is_baseline(feed, &config) && !config.is_decided) {
            config.prefix = larger(demand->longest_prefix, fewest);
            config.is_decided = demand->undecided == 0;
            feed->undecided -= config.is_decided;
            rc = release_wave(feed, &config, larger(config.prefix, config.is_decided ? 0 : demand->most_released), err);
        }
        demand->undecided = 0;
        keep_or_close(feed, config);
    }
    return rc;
}

/* Both lists are in order. */
static void take_news(struct feed_state *feed, const struct status_span *committed, size_t count)
{
    uint64_t replicates = feed->options.results->replicates;
    struct open_config *config = feed->open;
    for (const struct status_span *span = committed; span < committed + count; span++) {
        for (uint64_t run = span->runs.first, end = run + span->runs.count, step; run < end; run += step) {
            while (config->first_run + replicates <= run)
                config++;
            step = smaller(end, config->first_run + replicates) - run;
            config->outstanding -= step;
            config->has_news = true;
            feed->outstanding -= step;
        }
    }
}

static int do_status_updates(struct feed_state *feed, struct error *err)
{
    struct results *results = feed->options.results;
    int rc = results_set_status(results, &feed->to_mark, STATUS_NOT_NEEDED, err);
    if (rc == 0 && feed->to_blank.total)
        rc = results_forget_runs(results, &feed->to_blank, err);
    if (rc == 0)
        rc = results_set_status(results, &feed->to_reopen, STATUS_PENDING, err);
    ranges_free(&feed->to_mark);
    feed->to_mark = feed->to_blank;
    feed->to_blank = feed->to_reopen;
    feed->to_reopen = (struct ranges){0};
    return rc;
}

static int mark_settled(const struct feed_state *feed, uint8_t is_settled, struct error *err)
{
    return results_write_cells(feed->options.results, ADAPTIVE_SETTLED, 0, 1, CELL_U8, &is_settled, err);
}

static int after_commit(void *state, const struct status_span *committed, size_t count, struct feed_update *update,
                        struct error *err)
{
    struct feed_state *feed = state;
    struct results *results = feed->options.results;
    struct coordinator *coordinator = feed->options.coordinator;
    int rc = 0;
    if (!feed->column && (rc = mark_settled(feed, false, err)) == 0)
        rc = results_require(results, feed->options.layout->study->precision.reducer->name, &feed->column, err);
    results_refresh(results);
    take_news(feed, committed, count);
    size_t were_open = feed->open_count;
    feed->open_count = 0;
    for (size_t at = 0; at < were_open && rc == 0; at++)
        rc = visit(feed, feed->open[at], err);
    for (struct range next; rc == 0 && feed->open_count < feed->most_open &&
                            (next = shard_range(results->shard, results->runs, feed->opened, 1)).count;) {
        feed->opened += results->replicates;
        feed->undecided++;
        rc = visit(feed, (struct open_config){.first_run = next.first, .has_news = true}, err);
    }
    if (rc == 0 && feed->baselines)
        rc = visit_baselines(feed, err);
    if (rc || (rc = results_check(results, err)))
        return rc;
    ranges_add_all(&coordinator->pool, (void *)feed->wave.chars, feed->wave.length / sizeof(struct range));
    text_clear(&feed->wave);
    if (feed->open_count == 0)
        coordinator_close_pool(coordinator);
    update->horizon = UINT64_MAX;
    coordinator_await(coordinator, (feed->outstanding + 1) / 2);
    return do_status_updates(feed, err);
}

static int finish(void *state, bool *is_done, struct error *err)
{
    struct feed_state *feed = state;
    *is_done = feed->to_blank.total + feed->to_mark.total == 0;
    return *is_done ? mark_settled(feed, feed->open_count == 0, err) : do_status_updates(feed, err);
}

const struct feed_kind adaptive_feed = {
    .create = create, .destroy = destroy, .after_commit = after_commit, .finish = finish};

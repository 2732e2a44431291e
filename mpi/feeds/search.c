/* A search's batches. One is told only once all its runs are committed, so a resumed job that tells them again from the
 * file takes the same course. */
#include "mpi/feeds/feed.h"

#include "base/clock.h"
#include "base/number.h"
#include "io/results/search.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* While the search goes on, its tables are written no oftener than this, and for no more than this share of the time.
 */
#define TABLES_EVERY_S 1
#define TABLES_SHARE 0.01

struct feed_state {
    struct feed_options options;
    struct search *search;
    uint64_t released; /* configs */
    double tables_due_at;
};

static void *create(const struct feed_options *options)
{
    struct feed_state *feed = alloc_zeroed(1, sizeof *feed);
    feed->options = *options;
    feed->search = search_create(&options->layout->study->search);
    return feed;
}

static void destroy(void *state)
{
    search_destroy(((struct feed_state *)state)->search);
    free(state);
}

static uint64_t status_of(const struct feed_state *feed, uint64_t run)
{
    return array_at(feed->options.results->status, run).bits;
}

static int refuse_course(const struct feed_state *feed, uint64_t config, struct error *err)
{
    return error_at(err, NOWHERE,
                    "the search in %s went another way at config %" PRIu64
                    "; finish it with the version of Drove that began it",
                    feed->options.results->path, config);
}

/* Returns how many there are. */
static uint64_t release_pending(const struct feed_state *feed, uint64_t config)
{
    uint64_t replicates = feed->options.results->replicates, pending = 0;
    for (uint64_t run = config * replicates; run < (config + 1) * replicates; run++) {
        if (feed->options.is_new || status_of(feed, run) == STATUS_PENDING) {
            coordinator_release(feed->options.coordinator, (struct range){run, 1});
            pending++;
        }
    }
    return pending;
}

/* Runs that an earlier job did count only if it gave them the values that the search now asks for. */
static int release_new_configs(struct feed_state *feed, struct feed_update *update, struct error *err)
{
    const struct plan *plan = &feed->options.layout->study->plan;
    struct range configs = {feed->released, search_asked(feed->search) - feed->released};
    size_t bytes = plan->proposals.entry_bytes;
    struct proposals_entry *entry = alloc_zeroed(1, bytes), *kept = alloc_zeroed(1, bytes);
    int rc = 0;
    for (; feed->released < configs.first + configs.count && rc == 0; feed->released++) {
        search_fill_entry(feed->search, plan, feed->released, entry);
        uint64_t pending = release_pending(feed, entry->config);
        if (pending)
            text_add(&update->entries, (const char *)entry, bytes);
        if (pending < plan->replicates &&
            (rc = search_read_entry(feed->options.results, plan, entry->config, kept, err)) == 0 &&
            memcmp(entry, kept, bytes) != 0)
            rc = refuse_course(feed, entry->config, err);
    }
    free(entry);
    free(kept);
    if (rc == 0)
        rc = results_check(feed->options.results, err);
    return rc || !configs.count
               ? rc
               : search_write_candidates(feed->options.results, feed->options.layout, feed->search, configs, err);
}

/* Gives the runs of the first batch that is not complete, if there is one, and how many of them are pending. */
static int tell_complete_batches(struct feed_state *feed, struct range *runs, uint64_t *pending, struct error *err)
{
    uint64_t replicates = feed->options.results->replicates;
    int rc = 0;
    for (*pending = 0; rc == 0; rc = search_tell_from(feed->options.results, feed->search, *runs, err)) {
        struct range configs = search_awaited(feed->search);
        *runs = (struct range){configs.first * replicates, configs.count * replicates};
        for (uint64_t at = 0; at < runs->count; at++)
            *pending += status_of(feed, runs->first + at) == STATUS_PENDING;
        if (*pending || runs->count == 0)
            break;
    }
    return rc;
}

/* What is left of the budget is not needed. */
static int end(struct feed_state *feed, struct error *err)
{
    struct results *results = feed->options.results;
    uint64_t first = feed->released * results->replicates;
    struct status_span rest = {{first, results->runs - first}, STATUS_NOT_NEEDED};
    for (uint64_t run = first; run < results->runs; run++) {
        if (status_is_of_a_run(status_of(feed, run)))
            return refuse_course(feed, run / results->replicates, err);
        feed->options.coordinator->latest.spared += status_of(feed, run) == STATUS_PENDING;
    }
    coordinator_close_pool(feed->options.coordinator);
    return results_write_statuses(results, &rest, rest.runs.count > 0, err);
}

static int write_tables(struct feed_state *feed, struct error *err)
{
    double began = clock_seconds();
    int rc = search_write_tables(feed->options.results, feed->search, err);
    feed->tables_due_at = began + fmax(TABLES_EVERY_S, (clock_seconds() - began) / TABLES_SHARE);
    return rc;
}

static int after_commit(void *state, const struct status_span *committed, size_t count, struct feed_update *update,
                        struct error *err)
{
    (void)committed, (void)count;
    struct feed_state *feed = state;
    struct coordinator *coordinator = feed->options.coordinator;
    const struct search *search = feed->search;
    uint64_t told_before = search_told(search), pending = 0;
    struct range awaited = {0};
    if (coordinator->pool_closed)
        return 0;
    results_refresh(feed->options.results);
    int rc = tell_complete_batches(feed, &awaited, &pending, err);
    if (rc == 0)
        rc = release_new_configs(feed, update, err);
    if (rc == 0 && search_told(search) > told_before)
        rc = search_write_objectives(feed->options.results, search,
                                     (struct range){told_before, search_told(search) - told_before}, err);
    if (rc == 0 && !awaited.count)
        rc = end(feed, err);
    update->horizon = awaited.first + awaited.count;
    /* A blind search is so far ahead that it can wait for commits to come by themselves, until the pool runs low. */
    bool can_wait = search->history.options->method->is_blind && coordinator->pool.total > 0;
    coordinator_await(coordinator, can_wait ? 0 : pending);
    return rc || clock_seconds() < feed->tables_due_at ? rc : write_tables(feed, err);
}

static int finish(void *state, bool *is_done, struct error *err)
{
    *is_done = true;
    return write_tables(state, err);
}

const struct feed_kind search_feed = {
    .create = create, .destroy = destroy, .after_commit = after_commit, .finish = finish};

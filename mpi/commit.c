#include "mpi/commit.h"

#include "base/number.h"
#include "io/results/checksums.h"
#include "io/results/disk.h"
#include "io/results/sensitivity.h"
#include "io/results/write.h"
#include "trace/trace.h"

#include <stdlib.h>
#include <string.h>

/* A rank summarises at least this many runs. Thousands that each wrote a few numbers would queue for the same blocks.
 */
enum { LEAST_RUNS_TO_SUMMARISE = 1 << 18 };

int commit_open(const struct comm *comm, const char *name, const char *path, struct results **out, struct error *err)
{
    return comm_agree(comm, results_open_for_job(name, path, comm->size, out, err), err);
}

int commit_begin(const struct comm *comm, struct results *results, struct error *err)
{
    int rc = comm->rank ? 0 : checksums_seal(results, UNSEALED, err);
    if (rc == 0 && comm->rank == 0)
        rc = checksums_stamp(results, err);
    return commit_flush(comm, results, rc, err);
}

int commit_end(const struct comm *comm, struct results *results, struct error *err)
{
    uint64_t share = 0;
    int rc = commit_flush(comm, results, comm->rank ? 0 : checksums_check_stamp(results, err), err);
    if (rc)
        return rc;
    rc = comm_agree(comm, checksums_share_of_tables(results, comm->rank, comm->size, &share, err), err);
    if (rc)
        return rc;
    uint64_t sum = comm_sum(share);
    return commit_flush(comm, results, comm->rank ? 0 : checksums_seal(results, sum, err), err);
}

/* Outcomes that follow each other both in their list and by id. */
struct batch {
    struct outcome *first;
    struct range runs;
};

static int by_first_run(const void *a, const void *b)
{
    return number_order_counts(&((const struct batch *)a)->runs.first, &((const struct batch *)b)->runs.first);
}

/* Tiny runs arrive in batches of thousands, so it is those that are sorted. */
static struct outcome **in_order(const struct outcome_list *finished, int rank)
{
    struct outcome **outcomes = alloc_resize(NULL, finished->count, sizeof(struct outcome *)), **next = outcomes;
    struct batch *batches = alloc_resize(NULL, finished->count, sizeof *batches), *end = batches;
    for (struct outcome *outcome = finished->first; outcome; outcome = outcome->next) {
        outcome->rank = rank;
        if (end > batches && outcome->run == end[-1].runs.first + end[-1].runs.count)
            end[-1].runs.count++;
        else
            *end++ = (struct batch){outcome, {outcome->run, 1}};
    }
    qsort(batches, (size_t)(end - batches), sizeof *batches, by_first_run);
    for (struct batch *batch = batches; batch < end; batch++)
        for (struct outcome *outcome = batch->first; batch->runs.count--; outcome = outcome->next)
            *next++ = outcome;
    free(batches);
    return outcomes;
}

int commit_flush(const struct comm *comm, struct results *results, int rc, struct error *err)
{
    return comm_agree(comm, rc ? rc : results_flush(results, err), err);
}

/* Collective, even where `rc` says that this rank has already failed. */
static int write_notes(const struct comm *comm, struct results *results, struct outcome *const *outcomes, size_t count,
                       int rc, struct error *err)
{
    struct text mine = {0}, all = {0};
    uint64_t made = 0;
    for (size_t at = 0; at < count; at++)
        made += outcomes[at]->note != NULL;
    uint64_t made_by_all = comm_sum(made);
    if (made_by_all == 0)
        return rc;
    /* However many ranks there are, no more are sent than a file can hold. */
    uint64_t place = comm_sum_before(comm, made);
    for (size_t at = 0; at < count; at++) {
        if (outcomes[at]->note && place++ < MAX_NOTES) {
            struct run_note note = {.run = outcomes[at]->run, .status = outcomes[at]->status};
            text_fit(note.note.text, sizeof note.note.text, outcomes[at]->note);
            text_add(&mine, (const char *)&note, sizeof note);
        }
    }
    comm_gather_text(comm, &mine, &all);
    if (comm->rank == 0 && rc == 0)
        rc = results_write_notes(results, (const void *)all.chars, all.length / sizeof(struct run_note), made_by_all,
                                 err);
    text_free(&mine);
    text_free(&all);
    return rc;
}

/* Collective. */
static int write_statuses(const struct comm *comm, struct results *results, struct outcome *const *outcomes,
                          size_t count, struct text *all, struct error *err)
{
    struct text mine = {0};
    for (size_t at = 0; at < count;) {
        struct status_span span = {{outcomes[at]->run, 0}, outcomes[at]->status};
        for (; at < count && outcomes[at]->run == span.runs.first + span.runs.count &&
               outcomes[at]->status == span.status;
             at++)
            span.runs.count++;
        text_add(&mine, (const char *)&span, sizeof span);
    }
    comm_gather_text(comm, &mine, all);
    text_free(&mine);
    return results_write_statuses(results, (void *)all->chars, all->length / sizeof(struct status_span), err);
}

/* Collective. Nothing is written into a file that another program has taken over. */
static int check_stamp(const struct comm *comm, struct results *results, struct error *err)
{
    int rc = comm->rank ? 0 : checksums_check_stamp(results, err);
    if (rc == 0 && comm->rank == 0)
        rc = checksums_stamp(results, err);
    return comm_agree(comm, rc, err);
}

/* Collective. A file that has lost its name is still open, so it takes this commit before the job ends. */
static int finish_commit(const struct comm *comm, struct results *results, struct outcome *const *outcomes,
                         size_t count, struct text *spans, struct error *err)
{
    int rc = write_statuses(comm, results, outcomes, count, spans, err);
    if (rc == 0)
        rc = results_flush(results, err);
    if (rc == 0 && comm->rank == 0 && !disk_has_name(results->raw.descriptor, results->name))
        rc = error_of_machine(err, "%s was moved while the job ran", results->name);
    return comm_agree(comm, rc, err);
}

int commit_runs(const struct comm *comm, struct results *results, const struct layout *layout,
                const struct outcome_list *finished, struct commit_listener listener, struct text *spans,
                struct error *err)
{
    int rc = check_stamp(comm, results, err);
    if (rc)
        return rc;
    struct outcome **outcomes = in_order(finished, comm->rank);
    rc = results_write_rows(results, layout, outcomes, finished->count, err);
    listener.before_flush(listener.context);
    rc = write_notes(comm, results, outcomes, finished->count, rc, err);
    rc = commit_flush(comm, results, rc, err);
    if (rc == 0)
        rc = finish_commit(comm, results, outcomes, finished->count, spans, err);
    free(outcomes);
    return rc;
}

int commit_reopening(const struct comm *comm, struct results *results, const struct ranges *runs, struct error *err)
{
    bool writes = comm->rank == 0;
    int rc = commit_flush(comm, results, writes ? results_mark_summary(results, false, err) : 0, err);
    if (rc)
        return rc;
    if ((rc = commit_flush(comm, results, writes ? results_set_status(results, runs, STATUS_PENDING, err) : 0, err)))
        return rc;
    return commit_flush(comm, results, writes ? results_forget_runs(results, runs, err) : 0, err);
}

int commit_summary(const struct comm *comm, struct results *results, struct error *err)
{
    double began = trace_now();
    uint64_t ranks = (uint64_t)comm->size, rank = (uint64_t)comm->rank;
    uint64_t each = larger((results->configs - 1) / ranks + 1, LEAST_RUNS_TO_SUMMARISE / results->replicates);
    /* Where the configs are too few to go round, several ranks take the same ones, and share out the reducers. */
    uint64_t pieces = (results->configs - 1) / each + 1;
    uint64_t sharers = results->replicates < LEAST_RUNS_TO_SUMMARISE ? 1 : ranks / pieces;
    uint64_t first = smaller(each * (rank / sharers), results->configs);
    struct range configs = {first, smaller(each, results->configs - first)};
    /* A network file system may keep rank 0's latest statuses from other nodes until they are flushed. */
    int rc = commit_flush(comm, results, 0, err);
    if (rc == 0) {
        rc = results_write_summary(results, configs, rank % sharers, sharers, err);
        if (rc == 0)
            rc = results_write_sensitivity(results, comm->rank, comm->size, err);
        rc = commit_flush(comm, results, rc, err);
    }
    if (rc == 0)
        rc = commit_flush(comm, results, comm->rank ? 0 : results_mark_summary(results, true, err), err);
    trace_span(TRACE_SUMMARY, began, 0, 0);
    return rc;
}

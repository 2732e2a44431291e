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

int commit_open(const struct cohort *cohort, const char *path, struct results **out, struct error *err)
{
    return cohort_agree(cohort, results_open_for_job(path, cohort->size, out, err), err);
}

int commit_begin(const struct cohort *cohort, struct results *results, struct error *err)
{
    int rc = cohort->rank ? 0 : checksums_seal(results, UNSEALED, err);
    if (rc == 0 && cohort->rank == 0)
        rc = checksums_stamp(results, err);
    return commit_flush(cohort, results, rc, err);
}

int commit_end(const struct cohort *cohort, struct results *results, struct error *err)
{
    uint64_t share = 0;
    int rc = commit_flush(cohort, results, cohort->rank ? 0 : checksums_check_stamp(results, err), err);
    if (rc)
        return rc;
    rc = cohort_agree(cohort, checksums_share_of_tables(results, cohort->rank, cohort->size, &share, err), err);
    if (rc)
        return rc;
    uint64_t sum = cohort_sum(share);
    return commit_flush(cohort, results, cohort->rank ? 0 : checksums_seal(results, sum, err), err);
}

static int by_run(const void *a, const void *b)
{
    uint64_t first = (*(struct outcome *const *)a)->run, second = (*(struct outcome *const *)b)->run;
    return (first > second) - (first < second);
}

static struct outcome **in_order(const struct outcome_list *finished, int rank)
{
    struct outcome **outcomes = alloc_zeroed(finished->count, sizeof(struct outcome *)), **next = outcomes;
    for (struct outcome *outcome = finished->first; outcome; outcome = outcome->next) {
        outcome->rank = rank;
        *next++ = outcome;
    }
    qsort(outcomes, finished->count, sizeof(struct outcome *), by_run);
    return outcomes;
}

int commit_flush(const struct cohort *cohort, struct results *results, int rc, struct error *err)
{
    return cohort_agree(cohort, rc ? rc : results_flush(results, err), err);
}

/* Collective, even where `rc` says that this rank has already failed. */
static int write_notes(const struct cohort *cohort, struct results *results, struct outcome *const *outcomes,
                       size_t count, int rc, struct error *err)
{
    struct text mine = {0}, all = {0};
    uint64_t made = 0;
    for (size_t at = 0; at < count; at++)
        made += outcomes[at]->note != NULL;
    uint64_t made_by_all = cohort_sum(made);
    if (made_by_all == 0)
        return rc;
    /* However many ranks there are, no more are sent than a file can hold. */
    uint64_t place = cohort_sum_before(cohort, made);
    for (size_t at = 0; at < count; at++) {
        if (outcomes[at]->note && place++ < MAX_NOTES) {
            struct run_note note = {.run = outcomes[at]->run, .status = outcomes[at]->status};
            text_fit(note.note.text, sizeof note.note.text, outcomes[at]->note);
            text_add(&mine, (const char *)&note, sizeof note);
        }
    }
    cohort_gather_text(cohort, &mine, &all);
    if (cohort->rank == 0 && rc == 0)
        rc = results_write_notes(results, (const void *)all.chars, all.length / sizeof(struct run_note), made_by_all,
                                 err);
    text_free(&mine);
    text_free(&all);
    return rc;
}

/* Collective. */
static int write_statuses(const struct cohort *cohort, struct results *results, struct outcome *const *outcomes,
                          size_t count, struct text *all, struct error *err)
{
    struct text mine = {0};
    for (size_t at = 0; at < count;) {
        struct stretch stretch = {{outcomes[at]->run, 0}, outcomes[at]->status};
        for (; at < count && outcomes[at]->run == stretch.runs.first + stretch.runs.count &&
               outcomes[at]->status == stretch.status;
             at++)
            stretch.runs.count++;
        text_add(&mine, (const char *)&stretch, sizeof stretch);
    }
    cohort_gather_text(cohort, &mine, all);
    text_free(&mine);
    return results_write_statuses(results, (void *)all->chars, all->length / sizeof(struct stretch), err);
}

/* Collective. Nothing is written into a file that another program has taken over. */
static int check_stamp(const struct cohort *cohort, struct results *results, struct error *err)
{
    int rc = cohort->rank ? 0 : checksums_check_stamp(results, err);
    if (rc == 0 && cohort->rank == 0)
        rc = checksums_stamp(results, err);
    return cohort_agree(cohort, rc, err);
}

/* Collective. A file that has lost its name is still open, so it takes this commit before the job ends. */
static int finish_commit(const struct cohort *cohort, struct results *results, struct outcome *const *outcomes,
                         size_t count, struct text *stretches, struct error *err)
{
    int rc = write_statuses(cohort, results, outcomes, count, stretches, err);
    if (rc == 0)
        rc = results_flush(results, err);
    if (rc == 0 && cohort->rank == 0 && !disk_has_name(results->raw.descriptor, results->path))
        rc = error_of_machine(err, "%s was moved while the job ran", results->path);
    return cohort_agree(cohort, rc, err);
}

int commit_runs(const struct cohort *cohort, struct results *results, const struct layout *layout,
                const struct outcome_list *finished, struct text *stretches, struct error *err)
{
    int rc = check_stamp(cohort, results, err);
    if (rc)
        return rc;
    struct outcome **outcomes = in_order(finished, cohort->rank);
    rc = results_write_rows(results, layout, outcomes, finished->count, err);
    if (rc == 0)
        rc = checksums_write_runs(results, layout, outcomes, finished->count, err);
    rc = write_notes(cohort, results, outcomes, finished->count, rc, err);
    rc = commit_flush(cohort, results, rc, err);
    if (rc == 0)
        rc = finish_commit(cohort, results, outcomes, finished->count, stretches, err);
    free(outcomes);
    return rc;
}

int commit_reopening(const struct cohort *cohort, struct results *results, const struct ranges *runs, struct error *err)
{
    bool writes = cohort->rank == 0;
    int rc = commit_flush(cohort, results, writes ? results_mark_summary(results, false, err) : 0, err);
    rc = rc ? rc
            : commit_flush(cohort, results, writes ? results_set_status(results, runs, STATUS_PENDING, err) : 0, err);
    return rc ? rc : commit_flush(cohort, results, writes ? results_forget_runs(results, runs, err) : 0, err);
}

int commit_summary(const struct cohort *cohort, struct results *results, struct error *err)
{
    double began = trace_now();
    uint64_t each =
        larger((results->configs - 1) / (uint64_t)cohort->size + 1, LEAST_RUNS_TO_SUMMARISE / results->replicates);
    uint64_t first = smaller(each * (uint64_t)cohort->rank, results->configs);
    struct range configs = {first, smaller(each, results->configs - first)};
    /* A network file system may keep rank 0's latest statuses from other nodes until they are flushed. */
    int rc = commit_flush(cohort, results, 0, err);
    if (rc == 0) {
        rc = results_write_summary(results, configs, err);
        rc = rc ? rc : results_write_sensitivity(results, cohort->rank, cohort->size, err);
        rc = commit_flush(cohort, results, rc, err);
    }
    rc = rc ? rc : commit_flush(cohort, results, cohort->rank ? 0 : results_mark_summary(results, true, err), err);
    trace_span(TRACE_SUMMARY, began, 0, 0);
    return rc;
}

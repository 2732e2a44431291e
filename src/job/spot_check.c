#include "job/spot_check.h"

#include "base/number.h"
#include "io/results/search.h"
#include "runner/runner.h"

#include <inttypes.h>
#include <string.h>

/* The rest of the job waits meanwhile. */
enum { LONGEST_RUN_MS = 60000 };

static int read_last_version(struct results *results, struct text *version, struct error *err)
{
    struct array *versions;
    uint64_t jobs = 0;
    int rc = results_read_counter(results, JOB_COUNT, &jobs, err);
    if (rc || jobs == 0 || (rc = results_require(results, job_facts[JOB_VERSION].path, &versions, err)))
        return rc;
    return array_read_text(versions, smaller(jobs, versions->lengths[0]) - 1, version, err);
}

/* The last that is short enough, since a process's first run inherits nothing from another. Else results->runs. */
static uint64_t choose_run(const struct results *results, struct array *times)
{
    for (uint64_t run = results->runs; run-- > 0;)
        if (status_has_values(array_at(results->status, run).bits) && array_real_at(times, run) <= LONGEST_RUN_MS)
            return run;
    return results->runs;
}

static int digest_again(struct results *results, const struct study *study, uint64_t run, uint64_t *digest,
                        struct error *err)
{
    const struct plan *plan = &study->plan;
    uint64_t config = run / results->replicates;
    int rc = plan->proposals.entries
                 ? search_read_entry(results, plan, config, proposals_entry(&plan->proposals, config), err)
                 : 0;
    if (rc)
        return rc;
    struct runner *runner = runner_create(study, RUNNER_FOR_JOB, (struct drove_cancellation){0});
    struct outcome *outcome = NULL;
    rc = runner_do_run(runner, config * plan->replicates + run % results->replicates, &outcome, err);
    if (rc == 0)
        *digest = outcome->digest;
    outcome_destroy(outcome);
    runner_destroy(runner);
    return rc;
}

static int check_a_run(struct results *results, const struct study *study, const char *version, struct text *warnings,
                       struct error *err)
{
    struct array *times, *digests;
    int rc = results_require(results, "execution/wall_ms", &times, err);
    if (rc || (rc = results_require(results, "digest", &digests, err)))
        return rc;
    uint64_t run = choose_run(results, times), digest = 0;
    if (run == results->runs) {
        text_printf(warnings,
                    "%s is from Drove %s, and its runs are too long to check now; 'drove replay' shows whether they "
                    "still agree\n",
                    results->path, version);
        return 0;
    }
    if ((rc = digest_again(results, study, run, &digest, err)) || digest == array_at(digests, run).bits)
        return rc;
    return error_at(err, NOWHERE,
                    "%s is from Drove %s, under which %s gave another result at config %" PRIu64 ", replicate %" PRIu64
                    "; see the changelog, and run the study afresh with another --out or with --overwrite",
                    results->path, version, study->entry->name, run / results->replicates, run % results->replicates);
}

int spot_check(struct results *results, const struct study *study, struct text *warnings, struct error *err)
{
    struct text version = {0};
    int rc = study->bundle.length ? read_last_version(results, &version, err) : 0;
    if (rc == 0 && version.length && strcmp(version.chars, DROVE_VERSION) != 0)
        rc = check_a_run(results, study, version.chars, warnings, err);
    text_free(&version);
    return rc;
}

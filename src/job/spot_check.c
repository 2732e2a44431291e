#include "job/spot_check.h"

#include "base/number.h"
#include "io/results/search.h"
#include "jit/compile.h"
#include "runner/runner.h"

#include <inttypes.h>
#include <string.h>

/* The rest of the job waits meanwhile. */
enum { LONGEST_RUN_MS = 60000 };

#define COMPILER_PREFIX "DROVE_CC="

void spot_check_write_compiler(const struct study *study, struct text *out)
{
    if (!study->bundle.length || strcmp(compile_compiler(), "cc") == 0)
        return;
    text_puts(out, COMPILER_PREFIX);
    text_quote(out, compile_compiler());
    text_puts(out, " ");
}

static bool has_same_compiler(const struct study *study, const char *command)
{
    struct text now = {0};
    spot_check_write_compiler(study, &now);
    bool is_same = now.length ? strncmp(command, now.chars, now.length) == 0
                              : strncmp(command, COMPILER_PREFIX, strlen(COMPILER_PREFIX)) != 0;
    text_free(&now);
    return is_same;
}

static int read_last_fact(struct results *results, int fact, struct text *text, struct error *err)
{
    struct array *rows;
    uint64_t jobs = 0;
    int rc = results_read_counter(results, JOB_COUNT, &jobs, err);
    if (rc || jobs == 0 || (rc = results_require(results, job_facts[fact].path, &rows, err)))
        return rc;
    return array_read_text(rows, smaller(jobs, rows->lengths[0]) - 1, text, err);
}

/* The last that is short enough, since a process's first run inherits nothing from another. Else results->runs. */
static uint64_t choose_run(const struct results *results, struct array *times)
{
    for (uint64_t run = results->runs; run-- > 0;)
        if (status_has_values(array_at(results->status, run).bits) && array_real_at(times, run) <= LONGEST_RUN_MS)
            return run;
    return results->runs;
}

/* What made the file, such as "Drove 0.1", if that is not what is running now. Otherwise `origin` stays empty. */
static int find_origin(struct results *results, const struct study *study, struct text *origin, const char **advice,
                       struct error *err)
{
    struct text version = {0}, command = {0};
    int rc = study->bundle.length ? read_last_fact(results, JOB_VERSION, &version, err) : 0;
    if (rc == 0 && version.length && strcmp(version.chars, DROVE_VERSION) != 0) {
        text_printf(origin, "Drove %s", version.chars);
        *advice = "see the changelog, and";
    } else if (rc == 0 && version.length && (rc = read_last_fact(results, JOB_COMMAND, &command, err)) == 0 &&
               !has_same_compiler(study, text_string(&command))) {
        text_puts(origin, "another compiler");
        *advice = "set DROVE_CC as in provenance/command, or";
    }
    text_free(&command);
    text_free(&version);
    return rc;
}

/* Make the study's `run`, and compare it with the file's run `kept`. */
static int compare_run(struct results *results, uint64_t kept, const struct study *study, uint64_t run, bool *agrees,
                       struct error *err)
{
    struct array *digests;
    int rc = results_require(results, "digest", &digests, err);
    if (rc)
        return rc;
    struct runner *runner = runner_create(study, RUNNER_FOR_JOB, (struct drove_cancellation){0});
    struct outcome *outcome = NULL;
    rc = runner_do_run(runner, run, &outcome, err);
    *agrees = rc == 0 && outcome->digest == array_at(digests, kept).bits;
    outcome_destroy(outcome);
    runner_destroy(runner);
    return rc;
}

static void warn_of_long_runs(const struct results *results, const char *origin, struct text *warnings)
{
    text_printf(warnings,
                "%s is from %s, and its runs are too long to check now; 'drove replay' shows whether they "
                "still agree\n",
                results->path, origin);
}

static int check_a_run(struct results *results, const struct study *study, const char *origin, const char *advice,
                       struct text *warnings, struct error *err)
{
    const struct plan *plan = &study->plan;
    struct array *times;
    int rc = results_require(results, "execution/wall_ms", &times, err);
    if (rc)
        return rc;
    uint64_t run = choose_run(results, times), config = run / results->replicates,
             replicate = run % results->replicates;
    if (run == results->runs) {
        warn_of_long_runs(results, origin, warnings);
        return 0;
    }
    bool agrees = false;
    if (plan->proposals.entries &&
        (rc = search_read_entry(results, plan, config, proposals_entry(&plan->proposals, config), err)))
        return rc;
    if ((rc = compare_run(results, run, study, config * plan->replicates + replicate, &agrees, err)) || agrees)
        return rc;
    return error_at(err, NOWHERE,
                    "%s is from %s, under which %s gave another result at config %" PRIu64 ", replicate %" PRIu64
                    "; %s run the study afresh with another --out or with --overwrite",
                    results->path, origin, study->entry->name, config, replicate, advice);
}

int spot_check(struct results *results, const struct study *study, struct text *warnings, struct error *err)
{
    struct text origin = {0};
    const char *advice = "";
    int rc = find_origin(results, study, &origin, &advice, err);
    if (rc == 0 && origin.length)
        rc = check_a_run(results, study, origin.chars, advice, warnings, err);
    text_free(&origin);
    return rc;
}

int spot_check_pair(struct results *results, uint64_t kept, const struct study *study, uint64_t run,
                    struct error *disagreement, struct text *warnings, struct error *err)
{
    struct text origin = {0};
    struct array *times;
    const char *advice;
    bool agrees = true;
    int rc = find_origin(results, study, &origin, &advice, err);
    if (rc == 0 && origin.length && (rc = results_require(results, "execution/wall_ms", &times, err)) == 0) {
        if (array_real_at(times, kept) > LONGEST_RUN_MS)
            warn_of_long_runs(results, origin.chars, warnings);
        else
            rc = compare_run(results, kept, study, run, &agrees, err);
    }
    if (rc == 0 && !agrees)
        error_describe(disagreement, NOWHERE, "it is from %s, under which %s gave another result", origin.chars,
                       study->entry->name);
    text_free(&origin);
    return rc;
}

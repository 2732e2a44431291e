#include "job/target.h"

#include "base/number.h"
#include "io/results/disk.h"
#include "io/results/layout.h"
#include "io/results/results.h"
#include "io/spec/diff.h"
#include "job/reuse.h"
#include "job/same_model.h"
#include "job/spot_check.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int refuse_study(struct results *results, const struct job_options *options, const struct layout *layout,
                        const char *change, struct error *err)
{
    uint64_t saved = reuse_count(layout, results), runs = shard_runs(layout->shard, plan_runs(&layout->study->plan));
    if (!saved)
        return error_at(err, NOWHERE, "%s holds a different study: %s; choose another --out, or use --overwrite",
                        results->path, change);
    return error_at(err, NOWHERE,
                    "%s holds a different study: %s; choose another --out, or use --overwrite. With either, --reuse "
                    "%.200s would save %s%s of the %s runs",
                    results->path, change, options->out, layout->study->search.method ? "at least " : "",
                    number_as_count(saved).text, number_as_count(runs).text);
}

static int check_study(struct target *target, struct results *results, const struct job_options *options,
                       const struct layout *layout, struct error *err)
{
    const struct study *study = layout->study;
    struct shard shard = options->shard;
    struct text kept = {0};
    int rc = results_read_string(results, RESOLVED_SPEC, &kept, err);
    struct spec_diff diff = spec_diff_of(text_string(&kept), text_string(&study->resolved), "this one");
    text_free(&kept);
    /* A search from the first release has no room for its validation. */
    target->grows = diff.relation == SPEC_GROWN || results->configs < study->plan.configs;
    if (rc == 0 && diff.relation == SPEC_OTHER)
        return refuse_study(results, options, layout, diff.change, err);
    if (rc == 0 && results->shard.count == 1 && shard.count > 1)
        return error_at(err, NOWHERE, "%s holds the whole study; leave out --shard, or choose another --out",
                        results->path);
    if (rc == 0 && (shard.index != results->shard.index || shard.count != results->shard.count))
        return error_at(err, NOWHERE,
                        "%s holds shard %" PRIu64 "/%" PRIu64
                        "; give that --shard or another --out, or make a whole file of it with 'drove merge'",
                        results->path, results->shard.index, results->shard.count);
    if (rc == 0 && target->grows && shard.count > 1)
        return error_at(err, NOWHERE, "%s is a shard, which cannot grow: %s; merge the shards, and resume that file",
                        results->path, diff.change);
    return rc;
}

/* A compacted file's rows are not, so a job must first write it out again. */
static bool is_in_place(const struct results *results)
{
    for (const struct array *array = results->first; array; array = array->next)
        if (array->has_scales && !array->is_in_place)
            return false;
    return true;
}

/* A search's later configs rest on its outcomes, so those are final. */
static void plan_work(struct target *target, const struct job_options *options, const struct study *study,
                      uint64_t added_runs)
{
    unsigned again = study->search.method ? 0
                                          : 1U << STATUS_TIMED_OUT | 1U << STATUS_GPU_ERROR |
                                                (unsigned)options->retry_failed << STATUS_FAILED;
    target->statuses[STATUS_PENDING] += added_runs;
    for (int status = 0; status < STATUSES; status++) {
        if ((again >> status & 1U) && target->statuses[status]) {
            target->reopened |= 1U << status;
            target->statuses[STATUS_PENDING] += target->statuses[status];
            target->statuses[status] = 0;
        }
    }
}

static int check_resumable(struct target *target, struct results *results, const struct job_options *options,
                           const struct layout *layout, struct text *warnings, struct error *err)
{
    const struct study *study = layout->study;
    int rc = check_study(target, results, options, layout, err);
    if (rc)
        return rc;
    if ((rc = results_count_statuses(results, target->statuses, err)))
        return rc;
    target->has_values = target->statuses[STATUS_OK] + target->statuses[STATUS_NON_FINITE] > 0;
    if ((rc = same_model_for_resume(results, study, target->has_values, warnings, err)))
        return rc;
    plan_work(target, options, study, plan_runs(&study->plan) - results->runs);
    target->is_finished = !target->grows && results_are_finished(results, target->statuses);
    if (target->is_finished)
        return 0;
    target->grows |= !is_in_place(results);
    if ((rc = same_model_check_stops(results, &study->measure.stop, err)))
        return rc;
    return target->has_values ? spot_check(results, study, warnings, err) : 0;
}

static bool ends_with(const char *path, const char *ending)
{
    return strlen(path) >= strlen(ending) && strcmp(path + strlen(path) - strlen(ending), ending) == 0;
}

int target_lock(struct target *target, const char *out, struct error *err)
{
    struct stat facts;
    char *followed = lstat(out, &facts) == 0 && S_ISLNK(facts.st_mode) ? realpath(out, NULL) : NULL;
    text_puts(&target->path, followed ? followed : out);
    free(followed);
    const char *path = target->path.chars;
    if (lstat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return error_at(err, NOWHERE, "--out %s is not a regular file; give the name of a file, such as out.h5", out);
    if (ends_with(path, LOCK_ENDING) || ends_with(path, DRAFT_ENDING))
        return error_at(
            err, NOWHERE,
            "--out %s: a job removes files that end in " LOCK_ENDING " or " DRAFT_ENDING "; choose another name", out);
    return lock_take(&target->lock, path, err);
}

bool target_is_in_place(const struct target *target, const char *out)
{
    if (target->fill.is_under_way)
        return disk_has_name(target->lock.file, target->draft);
    return disk_has_name(target->lock.file, target->path.chars) && disk_has_name(target->lock.file, out);
}

int target_claim(struct target *target, const struct job_options *options, const struct layout *layout,
                 struct text *warnings, struct error *err)
{
    int rc = target_lock(target, options->out, err);
    if (rc)
        return rc;
    const char *out = options->out, *path = target->path.chars;
    target->statuses[STATUS_PENDING] = shard_runs(options->shard, plan_runs(&layout->study->plan));
    if (access(path, F_OK) != 0 || options->overwrite)
        return 0;
    if (!options->resume)
        return error_at(err, NOWHERE, "%s exists; use --resume to carry on with it, or --overwrite to replace it", out);
    target->resumes = true;
    struct results *results;
    if ((rc = results_open(path, &results, err)) == 0)
        rc = check_resumable(target, results, options, layout, warnings, err);
    results_close(results);
    if (rc == 0 && !target->is_finished && access(path, W_OK) != 0)
        return error_at(err, NOWHERE, "cannot write %s: %s", out, strerror(errno));
    return rc;
}

int target_recount(struct target *target, bool verifies, struct error *err)
{
    struct results *results;
    int rc = (verifies ? results_open_with_series : results_open_quickly)(target->path.chars, &results, err);
    if (rc == 0)
        rc = results_count_statuses(results, target->statuses, err);
    results_close(results);
    return rc ? EXIT_MACHINE : 0;
}

void target_release(struct target *target)
{
    if (target->fill.is_under_way)
        unlink(target->draft);
    lock_release(&target->lock);
    text_free(&target->path);
}

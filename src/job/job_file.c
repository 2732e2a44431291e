#include "job/job_file.h"

#include "base/files.h"
#include "base/number.h"
#include "io/results/create.h"
#include "io/results/disk.h"
#include "job/stop.h"
#include "mpi/feeds/feed.h"
#include "runner/command/command.h"
#include "runner/command/runs_folder.h"
#include "trace/trace.h"

#include <unistd.h>

static const char *runs_folder_draft(struct job *job)
{
    return arena_printf(&job->study->arena, "%s" DRAFT_ENDING, job->runs_folder);
}

/* A killed job may have left the kept files of reused runs in a draft. They are the results file's if the draft of that
 * got its name. */
static int settle_runs_folder(struct job *job, struct error *err)
{
    if (access(arena_printf(&job->study->arena, "%s" DRAFT_ENDING, job->target.path.chars), F_OK) != 0)
        return runs_folder_publish(runs_folder_draft(job), job->runs_folder, err);
    runs_folder_drop_draft(runs_folder_draft(job));
    return 0;
}

/* A file is written again only for the sake of runs that it lacks. */
static int check_for_more(struct job *job, struct error *err)
{
    struct results *results;
    int rc = results_open_quickly(job->target.path.chars, &results, err);
    if (rc == 0)
        rc = reuse_offers_more(&job->reuse, results, &job->target.grows, err);
    results_close(results);
    return rc;
}

/* A job may take back a run that it has saved, and then blanks its row. */
static int check_sources_are_free(const struct job *job, struct error *err)
{
    int rc = 0;
    for (int at = 0; at < job->options.reused_count && rc == 0; at++)
        if (!file_is_same(job->options.reused[at], job->target.path.chars))
            rc = lock_check_free(job->options.reused[at], err);
    return rc;
}

int job_claim_file(struct job *job, struct error *err)
{
    struct target *target = &job->target;
    int rc = target_claim(target, &job->options, &job->layout, &job->warnings, err);
    if (rc == 0 && job->study->model->kind == DROVE_KIND_COMMAND) {
        job->runs_folder = runs_folder_of(target->path.chars, &job->study->arena);
        rc = settle_runs_folder(job, err);
    }
    job->reuse.layout = &job->layout;
    job->reuse.replaced = target->resumes ? NULL : target->path.chars;
    if (rc || target->is_finished || (rc = check_sources_are_free(job, err)) ||
        (rc = reuse_survey(&job->reuse, job->options.reused, job->options.reused_count, err)))
        return rc;
    job->saw_time = job->reuse.has_seen_time && !target->has_values;
    text_puts(&job->warnings, text_string(&job->reuse.warnings));
    text_clear(&job->reuse.warnings);
    return job->reuse.count && target->resumes && !target->grows ? check_for_more(job, err) : 0;
}

static void drop_kept_files(void *context)
{
    runs_folder_drop_draft(((const struct reuse *)context)->runs_folder);
}

static void announce_reuse(struct job *job)
{
    const struct reuse *reuse = &job->reuse;
    for (int status = 0; status < STATUSES; status++) {
        job->target.statuses[status] += reuse->taken[status];
        job->target.statuses[STATUS_PENDING] -= smaller(reuse->taken[status], job->target.statuses[STATUS_PENDING]);
    }
    for (const struct reuse_source *source = reuse->sources; source < reuse->sources + reuse->count; source++)
        job->listener->reuse(job->listener->context, source->path, source->taken);
    job->listener->warn(&reuse->warnings);
}

/* Rank 0's. Only a sweep leaves no run out, and so needs no row to be blank while it works. A command's kept files go
 * by the name of its results file. */
static bool fills_late(const struct job *job)
{
    return !job->target.resumes && !job->reuse.count && feed_kind_of(job->study) == &sweep_feed &&
           job->study->model->kind != DROVE_KIND_COMMAND && late_fill_suits(&job->layout);
}

/* Rank 0's. In a file that is resumed no run changes its id, so kept files can go straight to their places. */
static int create_file(struct job *job, struct error *err)
{
    struct target *target = &job->target;
    if (target->resumes && !target->grows)
        return 0;
    struct draft_filler filler = {.fill = job->reuse.count ? reuse_fill : NULL, .context = &job->reuse};
    job->reuse.runs_folder = job->runs_folder;
    if (job->runs_folder && !target->resumes) {
        job->reuse.runs_folder = runs_folder_draft(job);
        filler.abandon = drop_kept_files;
    }
    enum creation_mode mode = target->grows ? CREATE_GROWING : job->options.overwrite ? CREATE_REPLACING : CREATE_NEW;
    int rc = target->draft
                 ? results_create_unfilled(&job->layout, target->draft, target->path.chars, stop_is_asked, err)
                 : results_create(&job->layout, target->path.chars, mode, stop_is_asked, filler, err);
    if (rc == EXIT_STOPPED)
        job->listener->end(job->listener->context,
                           &(struct job_end){.how = target->grows ? JOB_STOPPED_ENLARGING : JOB_STOPPED_CREATING});
    if (rc)
        return rc;
    announce_reuse(job);
    if (target->draft)
        target->fill = late_fill_begin(&job->layout, job->options.overwrite);
    return lock_follow(&target->lock, target->draft ? target->draft : target->path.chars, err);
}

/* Collective. After the results file is made, so that the old study's files go only once it has. */
static int prepare_runs_folder(struct job *job, struct error *err)
{
    const char *folder = job->runs_folder = runs_folder_of(job->target.path.chars, &job->study->arena);
    struct text warnings = {0};
    int rc =
        job->comm->rank ? 0 : runs_folder_prepare(folder, job->target.resumes, job->options.overwrite, &warnings, err);
    if (rc == 0 && job->comm->rank == 0)
        rc = runs_folder_publish(runs_folder_draft(job), folder, err);
    if (job->comm->rank == 0 && job->target.has_values && command_of(job->study)->keep_count && access(folder, F_OK))
        text_printf(&warnings, "%s is gone, with the files that earlier runs kept; those runs are not done again\n",
                    folder);
    job->listener->warn(&warnings);
    text_free(&warnings);
    workers_set_runs_folder(job->workers, folder, comm_sum(job->comm->rank == 0 && access(folder, F_OK) == 0));
    return comm_agree(job->comm, rc, err);
}

int job_prepare_file(struct job *job, struct error *err)
{
    double began = trace_now();
    if (comm_sum(job->comm->rank == 0 && fills_late(job)))
        job->target.draft = arena_printf(&job->study->arena, "%s" DRAFT_ENDING, job->target.path.chars);
    int rc = comm_agree(job->comm, job->comm->rank ? 0 : create_file(job, err), err);
    if (rc == 0 && job->study->model->kind == DROVE_KIND_COMMAND)
        rc = prepare_runs_folder(job, err);
    trace_span(TRACE_PLAN_FILE, began, 0, 0);
    return rc;
}

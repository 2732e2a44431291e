/* Every function here is collective unless it says that it is rank 0's. */
#include "job/job.h"

#include "base/clock.h"
#include "base/number.h"
#include "gpu/crash_marker.h"
#include "io/results/disk.h"
#include "job/checkpoints.h"
#include "job/job_file.h"
#include "job/load_study.h"
#include "job/place_ranks.h"
#include "job/same_model.h"
#include "job/slurm.h"
#include "job/work.h"
#include "mpi/launcher.h"
#include "mpi/trace_file.h"
#include "runner/command/command.h"
#include "search/search.h"
#include "trace/trace.h"
#include "workers/program_sites.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

static int begin_trace(const struct job *job, struct error *err)
{
    const struct job_options *options = &job->options;
    int rc = job->comm->rank ? 0 : side_file_check(&options->trace, "--out", options->out, err);
    if ((rc = comm_agree(job->comm, rc, err)))
        return rc;
    if (comm_sum(job->comm->rank == 0 && options->trace.path))
        trace_begin();
    return 0;
}

/* Not collective. */
static int fit_study(struct job *job, struct error *err)
{
    struct job_options *options = &job->options;
    bool is_first = job->comm->rank == 0;
    int rc;
    if ((rc = job_options_fit(options, job->study, err)) ||
        (is_first && (rc = same_model_list_files(job->study, err))) ||
        (rc = layout_build(&job->layout, job->study, options->shard, job->comm->size, err)) ||
        (rc = job_options_find_watched(options, &job->study->measure, &job->watched, err)))
        return rc;
    job->runs = shard_runs(options->shard, plan_runs(&job->study->plan));
    return is_first ? job_claim_file(job, err) : 0;
}

static int prepare_study(struct job *job, const struct spec_source *source, struct error *err)
{
    const struct comm *comm = job->comm;
    struct target *target = &job->target;
    int rc;
    if ((rc = load_study_on_all(comm, source, &job->options, &job->study, err)) ||
        (rc = comm_agree(comm, fit_study(job, err), err)))
        return rc;
    same_model_share_files(comm, job->study);
    job->may_start_again = job->study->expects_no_time && !target->has_values;
    comm_broadcast(&job->may_start_again, sizeof job->may_start_again);
    comm_broadcast(&job->saw_time, sizeof job->saw_time);
    comm_broadcast(&job->watched, sizeof job->watched);
    comm_broadcast_text(comm, &target->path);
    comm_broadcast(&target->is_finished, sizeof target->is_finished);
    comm_broadcast(&target->reopened, sizeof target->reopened);
    comm_broadcast(&target->lock.token, sizeof target->lock.token);
    rc = comm->rank ? lock_check_shared(target->path.chars, target->lock.token, &job->warnings, err) : 0;
    return comm_agree(comm, rc, err);
}

/* Rank 0's. It leaves a program the time that it may take to save itself, but at least half goes to its work. */
static double time_to_stop_s(struct job *job)
{
    double left_s = slurm_time_to_stop_s(&job->warnings);
    double grace_s = command_of(job->study) ? command_of(job->study)->checkpoint_grace_s : 0;
    if (left_s > 0 && grace_s > left_s / 2)
        text_puts(&job->warnings,
                  "the checkpoint's grace is over half of this job's time, so Slurm may cut it short\n");
    return fmax(left_s - grace_s, left_s / 2);
}

/* Not collective. The earlier of --time-limit and Slurm's, which only rank 0 learns. */
static void choose_deadline(struct job *job)
{
    double left_s = job->comm->rank ? 0 : time_to_stop_s(job), slurms = clock_seconds() + left_s;
    double own = job->options.time_limit_s > 0 ? job->began + job->options.time_limit_s : 0;
    job->deadline_is_slurms = left_s > 0 && (own == 0 || slurms < own);
    job->deadline = job->deadline_is_slurms ? slurms : own;
}

/* Rank 0's. A crash in the trial run comes before the file is made, so this study's marker counts with no file to
 * resume. Runs that were gpu_error are done again, and may have crashed a job whose marker is gone. */
static bool expects_crashes(struct job *job)
{
    const struct target *target = &job->target;
    struct crash_marker marker = crash_marker_read();
    bool counts = marker.exists && (target->resumes || marker.is_of_study);
    if (job->options.overwrite || !counts)
        crash_marker_remove();
    if (!counts)
        return target->reopened >> STATUS_GPU_ERROR & 1U;
    if (job->options.workers.backend != WORKERS_CPU)
        text_printf(&job->warnings,
                    "the model %s crashed an earlier job, with %s; each device now works in a subprocess, and a run "
                    "that crashes it will be a gpu_error\n",
                    job->study->entry->name, marker.cause);
    return true;
}

static void read_crash_marker(struct job *job)
{
    bool *isolates = &job->options.workers.isolates_devices;
    *isolates = job->comm->rank == 0 && expects_crashes(job);
    comm_broadcast(isolates, sizeof *isolates);
}

static int prepare_workers(struct job *job, struct error *err)
{
    double began = trace_now();
    choose_deadline(job);
    read_crash_marker(job);
    struct workers_options *options = &job->options.workers;
    options->needs = program_needs(job->study);
    options->is_bound_by_default = launcher_bound_by_default();
    const struct kind *kind = kind_of(job->study->model);
    bool is_worth_it = options->backend != WORKERS_AUTO || options->device ||
                       plan_runs(&job->study->plan) >= kind->fewest_device_runs * (uint64_t)job->comm->size;
    enum survey survey = kind->runs_on_devices && is_worth_it ? SURVEY_USABLE : SURVEY_NONE;
    int rc = place_ranks(job->comm, options, survey, &job->share, &job->warnings, err);
    if (rc)
        return rc;
    rc = workers_prepare(job->study, options, &job->share, &job->workers, &job->warnings, err);
    trace_span(TRACE_PLAN_WORKERS, began, 0, 0);
    return comm_agree(job->comm, rc, err);
}

static void warn_of_small_batches(struct job *job)
{
    const struct search_options *search = &job->study->search;
    uint64_t slots = comm_sum((uint64_t)workers_capacity(job->workers).slots);
    if (job->comm->rank != 0 || !search->method || search->method->is_blind)
        return;
    uint64_t configs = search_first_batch(search), enough = (slots - 1) / search->replicates + 1;
    if (configs >= enough)
        return;
    text_printf(&job->warnings, "a batch is %s run%s, but this job has room for %s at once; ",
                number_as_count(configs * search->replicates).text, text_plural(configs * search->replicates),
                number_as_count(slots).text);
    if (enough < search->space->samples)
        text_printf(&job->warnings, "raise %s to %" PRIu64 ", or ",
                    configs < search->batch_size ? "the population" : "batch_size", enough);
    text_puts(&job->warnings, "ask for less of the machine\n");
}

static void announce_start(struct job *job)
{
    struct text warnings = {0};
    warn_of_small_batches(job);
    if (job->comm->size == 1 && job->options.shard.count == 1 && launcher_is_plain_srun())
        text_puts(&job->warnings, "srun started several tasks, but each is a job by itself; to join them, give srun "
                                  "--mpi=pmix or --mpi=pmi2\n");
    comm_gather_text(job->comm, &job->warnings, &warnings);
    rank_list_gather(&job->ranks, job->comm, job->workers);
    struct job_start start = {.study = job->study,
                              .workers = job->ranks.descriptions.chars,
                              .watched = job->watched < 0 ? NULL : job->study->measure.reducers[job->watched].name,
                              .warnings = &warnings,
                              .runs = job->runs,
                              .pending = job->target.statuses[STATUS_PENDING],
                              .resumes = job->target.resumes,
                              .slurm_stop_at = job->deadline_is_slurms ? job->deadline : 0};
    if (job->comm->rank == 0)
        job->listener->start(job->listener->context, &start);
    text_free(&warnings);
}

/* Rank 0's. Returns the job's exit code. */
static int announce_end(struct job *job, bool is_stopped, struct error *err)
{
    const uint64_t *statuses = job->target.statuses;
    uint64_t done_before = job->runs - statuses[STATUS_PENDING] - statuses[STATUS_NOT_NEEDED];
    /* Between the nodes of NFS, rows are safe only as far as its locks keep their promise. */
    bool verifies = job->workers && job->share.node_ranks < job->comm->size && disk_is_nfs(job->target.path.chars);
    int rc = target_recount(&job->target, verifies, err);
    if (rc)
        return rc;
    if (!is_stopped && statuses[STATUS_PENDING])
        return error_of_machine(err, "%s lacks %s of its runs, so something else wrote to it; --resume does them",
                                job->options.out, number_as_count(statuses[STATUS_PENDING]).text);
    struct job_end end = {.how = job->target.is_finished ? JOB_ALREADY_FINISHED : JOB_FINISHED,
                          .runs = job->runs - statuses[STATUS_NOT_NEEDED],
                          .not_ok = statuses_not_ok(statuses),
                          .not_needed = statuses[STATUS_NOT_NEEDED],
                          .checkpoints = job->checkpoints,
                          .checkpoints_written = job->checkpoints_written,
                          .checkpoint_s = (double)job->checkpoint_us / 1e6,
                          .seconds = clock_seconds() - job->began};
    end.how = is_stopped ? JOB_STOPPED : end.how;
    end.done = end.runs - statuses[STATUS_PENDING];
    end.done_now = end.done - smaller(end.done, done_before);
    job->listener->end(job->listener->context, &end);
    return is_stopped ? EXIT_STOPPED : end.not_ok ? EXIT_SOME_RUNS : 0;
}

static int run_study(struct job *job, const struct spec_source *source, struct error *err)
{
    int rc;
    if ((rc = begin_trace(job, err)) || (rc = prepare_study(job, source, err)))
        return rc;
    if (job->saw_time)
        return EXIT_STOPPED;
    trace_span(TRACE_PLAN_STUDY, job->began, 0, 0);
    crash_marker_locate(job->target.path.chars, job->study);
    if (!job->target.is_finished) {
        if ((rc = prepare_workers(job, err)))
            return rc;
        announce_start(job);
        if ((rc = job_prepare_file(job, err)))
            return rc;
        rc = job_work(job, err);
    } else if (job->comm->rank == 0) {
        job_remove_checkpoints(job);
    }
    job->saw_time = rc == EXIT_STOPPED && comm_sum(job->saw_time) > 0;
    if (job->saw_time || (rc && rc != EXIT_STOPPED))
        return rc;
    if (rc == 0 && job->comm->rank == 0)
        crash_marker_remove();
    return comm_agree(job->comm, job->comm->rank ? 0 : announce_end(job, rc == EXIT_STOPPED, err), err);
}

/* A job that failed leaves its trace too, and a trace that fails leaves the job's exit code. A job that ran nothing
 * keeps the trace of the one before. */
static void save_trace(const struct job *job, int rc)
{
    struct text warnings = {0};
    struct error err;
    if (rc == EXIT_INPUT || !job->workers)
        trace_end();
    else if (trace_file_write(job->comm, &job->options.trace, job->began, &warnings, &err))
        text_printf(&warnings, "%s; the results are not affected\n", err.text);
    if (job->comm->rank == 0)
        job->listener->warn(&warnings);
    text_free(&warnings);
}

static int attempt(struct job *job, const struct spec_source *source, struct error *err)
{
    int rc = run_study(job, source, err);
    if (trace_is_on)
        save_trace(job, rc);
    target_release(&job->target);
    reuse_free(&job->reuse);
    workers_destroy(job->workers);
    rank_placement_free(&job->share);
    rank_list_free(&job->ranks);
    text_free(&job->warnings);
    layout_free(&job->layout);
    study_destroy(job->study);
    return rc;
}

int job_run(const struct comm *comm, const struct spec_source *source, const struct job_options *options,
            const struct job_listener *listener, struct error *err)
{
    const struct job fresh = {.comm = comm, .listener = listener, .options = *options, .began = clock_seconds()};
    struct job job = fresh;
    int rc = attempt(&job, source, err);
    if (rc != EXIT_STOPPED || !job.saw_time)
        return rc;
    if (comm->rank == 0)
        listener->start_again(listener->context);
    job = fresh;
    job.options.has_time = job.options.overwrite = true;
    return attempt(&job, source, err);
}

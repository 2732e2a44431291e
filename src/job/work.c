/* Every function here is collective unless it says that it is rank 0's. */
#include "job/work.h"

#include "io/results/write.h"
#include "job/checkpoints.h"
#include "job/rescue.h"
#include "job/same_model.h"
#include "job/spot_check.h"
#include "job/stop.h"
#include "mpi/commit.h"
#include "mpi/main_loop.h"

#include <math.h>
#include <time.h>

struct work {
    struct job *job;
    struct main_loop_options loop;
    int outputs_recorded;
    uint64_t not_ok; /* in the file when the latest pass began */
    struct job_progress latest;
};

/* Rank 0's. */
static int record_files(struct work *work, struct error *err)
{
    return same_model_record_files(work->loop.results, work->job->study, &work->outputs_recorded, err);
}

/* Rank 0's. */
static int record_job(struct work *work, struct error *err)
{
    const struct job *job = work->job;
    char started[32];
    struct tm parts;
    time_t now = time(NULL);
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    struct text command = {0};
    spot_check_write_compiler(job->study, &command);
    text_puts(&command, job->options.command_line);
    const char *const facts[JOB_FACTS] = {
        [JOB_VERSION] = DROVE_VERSION,
        [JOB_STARTED] = started,
        [JOB_COMMAND] = text_string(&command),
        [JOB_HOSTS] = job->ranks.hosts.chars,
        [JOB_DEVICES] = job->ranks.descriptions.chars,
    };
    int rc = record_files(work, err);
    if (rc == 0)
        rc = results_write_job(work->loop.results, facts, err);
    text_free(&command);
    return rc;
}

/* Rank 0's. A file that cannot be written fails the next commit too. */
static void advance(void *context, const struct job_progress *latest)
{
    struct work *work = context;
    const struct job_listener *listener = work->job->listener;
    struct error unused;
    record_files(work, &unused);
    work->latest = *latest;
    if (work->loop.fill->is_under_way)
        work->latest.saved = 0;
    listener->advance(listener->context, &work->latest);
}

/* `pending` counts the runs that are left for this pass and any later one. */
static int run_pass(struct work *work, uint64_t pending, struct error *err)
{
    const struct job *job = work->job;
    if (job->comm->rank == 0)
        job->listener->begin_pass(job->listener->context, job->runs - pending, work->not_ok);
    int rc = main_loop_run(&work->loop, err);
    if (job->comm->rank == 0)
        job->listener->end_pass(job->listener->context);
    work->not_ok += work->latest.not_ok;
    return rc;
}

/* Runs that have never been tried go first, or ones that always time out could use up every job. */
static int run_passes(struct work *work, struct error *err)
{
    const struct comm *comm = work->job->comm;
    const struct target *target = &work->job->target;
    uint64_t pending = target->statuses[STATUS_PENDING];
    if (!target->reopened)
        return run_pass(work, pending, err);
    struct ranges again = {0};
    int rc = comm->rank ? 0 : results_find_runs(work->loop.results, target->reopened, &again, err);
    if ((rc = comm_agree(comm, rc, err)) == 0 && comm_sum(comm->rank == 0 && pending > again.total))
        rc = run_pass(work, pending, err);
    if (rc == 0 && (rc = commit_reopening(comm, work->loop.results, &again, err)) == 0)
        rc = run_pass(work, again.total, err);
    ranges_free(&again);
    return rc;
}

/* However the runs have ended, those that were committed are kept. The first failure is the one to report. */
static int finish_late_fill(struct work *work, int ending, struct error *err)
{
    const struct main_loop_options *loop = &work->loop;
    struct error failure;
    if (!work->job->target.draft)
        return ending;
    int rc = late_fill_advance(loop->fill, loop->results, loop->layout, INFINITY, &failure);
    if (comm_agree(loop->comm, rc, &failure) == 0 || (ending && ending != EXIT_STOPPED))
        return ending;
    *err = failure;
    return EXIT_MACHINE;
}

static int fill_file(struct work *work, struct error *err)
{
    const struct comm *comm = work->job->comm;
    struct results *results = work->loop.results;
    int rc;
    if ((rc = job_open_checkpoints(work->job, results, err)) || (rc = commit_begin(comm, results, err)) ||
        (rc = comm_agree(comm, comm->rank ? 0 : record_job(work, err), err)))
        return rc;
    int ending = finish_late_fill(work, run_passes(work, err), err);
    job_close_checkpoints(work->job, results, ending);
    same_model_gather_outputs(work->job->study);
    if (ending && ending != EXIT_STOPPED)
        return ending;
    if ((rc = comm_agree(comm, comm->rank ? 0 : record_files(work, err), err)))
        return rc;
    if (ending == 0 && work->job->options.shard.count == 1 && (rc = commit_summary(comm, results, err)))
        return rc;
    rc = commit_end(comm, results, err);
    return rc ? rc : ending;
}

/* `rc` is how the work has gone so far. A file that has lost its name takes the place of any other news. */
static int check_in_place(const struct job *job, int rc, struct error *err)
{
    const char *out = job->options.out;
    bool is_moved = job->comm->rank == 0 && !target_is_in_place(&job->target, out);
    if (!comm_sum(is_moved))
        return rc;
    if (is_moved)
        rc = job->target.fill.is_under_way ? error_of_machine(err, "%s was moved while the job ran", job->target.draft)
                                           : rescue_results(job->target.lock.file, out, err);
    return comm_agree(job->comm, is_moved ? rc : 0, err);
}

int job_work(struct job *job, struct error *err)
{
    struct work work = {.job = job, .outputs_recorded = -1, .not_ok = statuses_not_ok(job->target.statuses)};
    work.loop = (struct main_loop_options){
        .comm = job->comm,
        .layout = &job->layout,
        .fill = &job->target.fill,
        .workers = job->workers,
        .runs_folder = job->runs_folder,
        .policy = job->options.policy,
        .watched_reducer = job->watched,
        .file_is_new = !job->target.resumes && !job->reuse.count,
        .save_every_s = job->options.save_every_s,
        .deadline = job->deadline,
        .most_early_s = job->deadline_is_slurms ? (job->deadline - job->began) / 2 : 0,
        .stop_is_asked = stop_is_asked,
        .warn = job->listener->warn_of_rank,
        .on_progress = advance,
        .listener = &work,
        .saw_time = job->may_start_again ? &job->saw_time : NULL,
    };
    const char *path = job->target.path.chars;
    int rc = commit_open(job->comm, job->target.draft ? job->target.draft : path, path, &work.loop.results, err);
    /* Ranks open it by name, so they all have the file that is locked only if it still has that name. */
    if ((rc = check_in_place(job, rc, err)) == 0)
        rc = check_in_place(job, fill_file(&work, err), err);
    results_close(work.loop.results);
    return rc;
}

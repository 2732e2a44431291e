/* `drove run`. Every function here is collective unless it says that it is rank 0's. */
#include "base/clock.h"
#include "base/number.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "cli/intake.h"
#include "cli/placing.h"
#include "cli/progress.h"
#include "cli/rescue.h"
#include "cli/roster.h"
#include "cli/same_model.h"
#include "cli/say.h"
#include "cli/side_file.h"
#include "cli/slurm.h"
#include "cli/stop.h"
#include "cli/target.h"
#include "cli/trace_file.h"
#include "gpu/crash_marker.h"
#include "io/results/create.h"
#include "io/results/disk.h"
#include "io/results/write.h"
#include "mpi/commit.h"
#include "mpi/job.h"
#include "mpi/launcher.h"
#include "search/search.h"
#include "trace/chrome.h"

#include <inttypes.h>
#include <stdlib.h>

struct run {
    const struct comm *comm;
    struct arguments *arguments;
    double began, deadline; /* the second is 0 for none */
    bool deadline_is_slurms;
    struct settings settings;
    struct study *study;
    struct layout layout;
    int watched; /* a reducer, or -1 */
    struct target target;
    struct rank_placement share;
    struct workers *workers;
    struct roster roster;
    struct text warnings;
    struct progress progress;
    struct results *results; /* while it works */
    int outputs_recorded;
    /* If the study expects no time, and the file has no values to lose, a run with time ends the job. */
    bool may_start_again, saw_time;
    bool has_started_again;
};

static int read_settings(struct run *run, struct error *err)
{
    const struct comm *comm = run->comm;
    int rc = settings_read(&run->settings, run->arguments, comm->rank, comm->size, err);
    run->settings.has_time = run->has_started_again;
    run->settings.overwrite |= run->has_started_again;
    if (rc == 0 && !run->settings.out)
        rc = error_at(err, NOWHERE, "say where the results go, with --out FILE.h5");
    if (rc == 0 && comm->rank == 0)
        rc = side_file_check(run->settings.trace, CHROME_OPENING, arguments_find(run->arguments, OPTION_OUT), err);
    if ((rc = comm_agree(comm, rc, err)))
        return rc;
    if (comm_sum(comm->rank == 0 && run->settings.trace))
        trace_begin();
    return 0;
}

static int prepare_study(struct run *run, struct error *err)
{
    const struct comm *comm = run->comm;
    int rc = intake_study_on_all(comm, run->arguments, &run->settings, &run->study, err);
    if (rc)
        return rc;
    rc = settings_fit(&run->settings, run->study, err);
    rc = rc || comm->rank ? rc : same_model_list_files(run->study, err);
    rc = rc ? rc : layout_build(&run->layout, run->study, run->settings.shard, comm->size, err);
    rc = rc ? rc : settings_find_watched(&run->settings, &run->study->measure, &run->watched, err);
    if (rc == 0 && comm->rank == 0)
        rc = target_claim(&run->target, &run->settings, run->study, &run->warnings, err);
    if ((rc = comm_agree(comm, rc, err)))
        return rc;
    struct target *target = &run->target;
    same_model_share_files(comm, run->study);
    run->may_start_again = run->study->expects_no_time && !target->has_values;
    comm_broadcast(&run->may_start_again, sizeof run->may_start_again);
    comm_broadcast(&run->watched, sizeof run->watched);
    comm_broadcast_text(comm, &target->path);
    comm_broadcast(&target->is_finished, sizeof target->is_finished);
    comm_broadcast(&target->reopened, sizeof target->reopened);
    comm_broadcast(&target->lock.token, sizeof target->lock.token);
    rc = comm->rank ? lock_check_shared(target->path.chars, target->lock.token, &run->warnings, err) : 0;
    return comm_agree(comm, rc, err);
}

/* Not collective. The earlier of --time-limit and Slurm's, which only rank 0 learns. */
static void choose_deadline(struct run *run)
{
    double left_s = run->comm->rank ? 0 : slurm_time_to_stop_s(&run->warnings), slurms = clock_seconds() + left_s;
    double own = run->settings.time_limit_s > 0 ? run->began + run->settings.time_limit_s : 0;
    run->deadline_is_slurms = left_s > 0 && (own == 0 || slurms < own);
    run->deadline = run->deadline_is_slurms ? slurms : own;
}

/* Rank 0's. A crash in the trial run comes before the file is made, so this study's marker counts with no file to
 * resume. Runs that were gpu_error are done again, and may have crashed a job whose marker is gone. */
static bool expects_crashes(struct run *run)
{
    const struct target *target = &run->target;
    struct crash_marker marker = crash_marker_read();
    bool counts = marker.exists && (target->resumes || marker.is_of_study);
    if (run->settings.overwrite || !counts)
        crash_marker_remove();
    if (!counts)
        return target->reopened >> STATUS_GPU_ERROR & 1U;
    if (run->settings.options.backend != WORKERS_CPU)
        text_printf(&run->warnings,
                    "the model %s crashed an earlier job, with %s; each device now works in a subprocess, and a run "
                    "that crashes it will be a gpu_error\n",
                    run->study->entry->name, marker.cause);
    return true;
}

static void heed_crash_marker(struct run *run)
{
    bool *isolates = &run->settings.options.isolates_devices;
    *isolates = run->comm->rank == 0 && expects_crashes(run);
    comm_broadcast(isolates, sizeof *isolates);
}

static int prepare_workers(struct run *run, struct error *err)
{
    double began = trace_now();
    choose_deadline(run);
    heed_crash_marker(run);
    const struct workers_options *options = &run->settings.options;
    enum survey survey = kind_of(run->study->model)->runs_on_devices ? SURVEY_USABLE : SURVEY_NONE;
    int rc = placing_settle(run->comm, options, survey, &run->share, &run->warnings, err);
    if (rc)
        return rc;
    rc = workers_prepare(run->study, options, &run->share, &run->workers, &run->warnings, err);
    trace_span(TRACE_PLAN_WORKERS, began, 0, 0);
    return comm_agree(run->comm, rc, err);
}

static void warn_of_small_batches(struct run *run)
{
    const struct search_options *search = &run->study->search;
    uint64_t slots = comm_sum((uint64_t)workers_capacity(run->workers).slots);
    if (run->comm->rank != 0 || !search->method || search->method->is_blind)
        return;
    uint64_t configs = search_first_batch(search), enough = (slots - 1) / search->replicates + 1;
    if (configs >= enough)
        return;
    text_printf(&run->warnings, "a batch is %s run%s, but this job has room for %s at once; ",
                number_as_count(configs * search->replicates).text, text_plural(configs * search->replicates),
                number_as_count(slots).text);
    if (enough < search->space->samples)
        text_printf(&run->warnings, "raise %s to %" PRIu64 ", or ",
                    configs < search->batch_size ? "the population" : "batch_size", enough);
    text_puts(&run->warnings, "ask for less of the machine\n");
}

static void say_opening(struct run *run)
{
    struct text warnings = {0}, study = {0};
    warn_of_small_batches(run);
    if (run->comm->size == 1 && run->settings.shard.count == 1 && launcher_is_plain_srun())
        text_puts(&run->warnings, "srun started several tasks, but each is a job by itself; to join them, give srun "
                                  "--mpi=pmix or --mpi=pmi2\n");
    comm_gather_text(run->comm, &run->warnings, &warnings);
    roster_gather(&run->roster, run->comm, run->workers);
    if (run->comm->rank == 0) {
        intake_describe(run->study, &study);
        if (run->settings.policy != POLICY_ASYNC)
            text_printf(&study, "; policy %s", policy_names[run->settings.policy]);
        if (run->settings.shard.count > 1)
            text_printf(&study, "; shard %" PRIu64 "/%" PRIu64 " has %s", run->settings.shard.index,
                        run->settings.shard.count, number_as_count(run->progress.runs).text);
        if (run->deadline_is_slurms)
            text_printf(&study, "; stopping in %s, ahead of Slurm's limit",
                        number_as_time(run->deadline - clock_seconds()).text);
        if (run->target.resumes)
            text_printf(&study, "; resuming with %s to do", number_as_count(run->target.statuses[STATUS_PENDING]).text);
        text_printf(&study, "\n%s", run->roster.descriptions.chars);
        if (!run->settings.quiet)
            terminal_write(stderr, study.chars);
        say_warnings(&run->study->warnings);
        say_warnings(&warnings);
    }
    text_free(&warnings);
    text_free(&study);
}

/* Rank 0's. */
static int record_job(struct run *run, struct results *results, struct error *err)
{
    char started[32];
    struct tm parts;
    time_t now = time(NULL);
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    const char *const facts[JOB_FACTS] = {
        [JOB_VERSION] = DROVE_VERSION,
        [JOB_STARTED] = started,
        [JOB_COMMAND] = arguments_as_command(run->arguments, OPTIONS),
        [JOB_HOSTS] = run->roster.hosts.chars,
        [JOB_DEVICES] = run->roster.descriptions.chars,
    };
    run->outputs_recorded = -1;
    int rc = same_model_record_files(results, run->study, &run->outputs_recorded, err);
    return rc ? rc : results_write_job(results, facts, err);
}

/* A file that cannot be written fails the next commit too. */
static void tell(void *listener, const struct standing *standing)
{
    struct run *run = listener;
    struct error unused;
    same_model_record_files(run->results, run->study, &run->outputs_recorded, &unused);
    progress_update(&run->progress, standing, clock_seconds());
}

static int create_file(struct run *run, struct error *err)
{
    double began = trace_now();
    int rc = 0;
    enum creation_mode mode = run->target.grows         ? CREATE_GROWING
                              : run->settings.overwrite ? CREATE_REPLACING
                                                        : CREATE_NEW;
    if (run->comm->rank == 0 && (!run->target.resumes || run->target.grows))
        rc = results_create(&run->layout, run->target.path.chars, mode, stop_is_asked, err);
    if (rc == 0 && run->comm->rank == 0 && (!run->target.resumes || run->target.grows))
        rc = lock_follow(&run->target.lock, run->target.path.chars, err);
    if (rc == EXIT_STOPPED)
        terminal_printf(stderr, "stopped before %s was %s; the same command starts again\n", run->settings.out,
                        run->target.grows ? "enlarged" : "created");
    rc = comm_agree(run->comm, rc, err);
    trace_span(TRACE_PLAN_FILE, began, 0, 0);
    return rc;
}

static int run_pending(struct run *run, const struct job *job, struct error *err)
{
    progress_begin(&run->progress, clock_seconds());
    int rc = job_run(job, err);
    progress_end(&run->progress, clock_seconds());
    return rc;
}

/* Runs that have never been tried go first, or ones that always time out could use up every job. */
static int run_in_turn(struct run *run, const struct job *job, struct error *err)
{
    const struct comm *comm = run->comm;
    unsigned statuses = run->target.reopened;
    if (!statuses)
        return run_pending(run, job, err);
    struct ranges again = {0};
    struct progress before = run->progress;
    int rc = comm_agree(comm, comm->rank ? 0 : results_find_runs(job->results, statuses, &again, err), err);
    if (rc == 0 && comm_sum(comm->rank == 0 && run->target.statuses[STATUS_PENDING] > again.total))
        rc = run_pending(run, job, err);
    run->progress.done_before = before.runs - again.total;
    run->progress.not_ok_before += run->progress.standing.not_ok;
    rc = rc ? rc : commit_reopening(comm, job->results, &again, err);
    rc = rc ? rc : run_pending(run, job, err);
    run->progress = before;
    ranges_free(&again);
    return rc;
}

/* `rc` is how the work has gone so far. A file that has lost its name takes the place of any other news. */
static int check_in_place(struct run *run, int rc, struct error *err)
{
    const struct target *target = &run->target;
    bool is_moved = run->comm->rank == 0 && !target_is_in_place(target, run->settings.out);
    if (!comm_sum(is_moved))
        return rc;
    return comm_agree(run->comm, is_moved ? rescue_results(target->lock.file, run->settings.out, err) : 0, err);
}

static int write_results(struct run *run, const struct job *job, struct error *err)
{
    const struct comm *comm = run->comm;
    int rc = commit_begin(comm, job->results, err);
    if (rc || (rc = comm_agree(comm, comm->rank ? 0 : record_job(run, job->results, err), err)))
        return rc;
    run->results = job->results;
    rc = run_in_turn(run, job, err);
    same_model_gather_outputs(run->study);
    if (rc == 0 || rc == EXIT_STOPPED) {
        int recording = comm->rank ? 0 : same_model_record_files(job->results, run->study, &run->outputs_recorded, err);
        recording = comm_agree(comm, recording, err);
        rc = recording ? recording : rc;
    }
    if (rc == 0 && run->settings.shard.count == 1)
        rc = commit_summary(comm, job->results, err);
    if (rc && rc != EXIT_STOPPED)
        return rc;
    int sealing = commit_end(comm, job->results, err);
    return sealing ? sealing : rc;
}

static int work(struct run *run, struct error *err)
{
    const struct comm *comm = run->comm;
    const struct settings *settings = &run->settings;
    struct job job = {
        .comm = comm,
        .layout = &run->layout,
        .workers = run->workers,
        .policy = settings->policy,
        .watched_reducer = run->watched,
        .file_is_new = !run->target.resumes,
        .save_every_s = settings->save_every_s,
        .deadline = run->deadline,
        .stop_is_asked = stop_is_asked,
        .warn = say_warning_of_rank,
        .tell = tell,
        .listener = run,
        .saw_time = run->may_start_again ? &run->saw_time : NULL,
    };
    int rc = commit_open(comm, run->target.path.chars, &job.results, err);
    /* Ranks open it by name, so they all have the file that is locked only if it still has that name. */
    if ((rc = check_in_place(run, rc, err)) == 0)
        rc = check_in_place(run, write_results(run, &job, err), err);
    results_close(job.results);
    return rc;
}

/* Rank 0's. The counts come from the file, so they say what was really saved. */
static int say_closing(struct run *run, bool stopped, struct error *err)
{
    const uint64_t *statuses = run->target.statuses;
    uint64_t before = run->progress.done_before - statuses[STATUS_NOT_NEEDED];
    /* Between the nodes of NFS, rows are safe only as far as its locks keep their promise. */
    bool verifies = run->workers && run->share.node_ranks < run->comm->size && disk_is_nfs(run->target.path.chars);
    int rc = target_recount(&run->target, verifies, err);
    uint64_t spared = statuses[STATUS_NOT_NEEDED], runs = run->progress.runs - spared;
    uint64_t done = runs - statuses[STATUS_PENDING], now = done - smaller(done, before);
    const char *out = run->settings.out;
    if (rc)
        return rc;
    if (stopped) {
        terminal_printf(stderr, "stopped early with %s of %s runs saved in %s; to carry on", number_as_count(done).text,
                        number_as_count(runs).text, out);
        if (run->settings.resume && getenv("SLURM_JOB_ID"))
            fputs(", submit the same job again\n", stderr);
        else
            terminal_printf(stderr, "%s:\n  %s%s\n", run->comm->size > 1 ? ", give mpirun or srun" : "",
                            arguments_as_command(run->arguments, OPTION_OVERWRITE),
                            run->settings.resume ? "" : " --resume");
        return EXIT_STOPPED;
    }
    if (statuses[STATUS_PENDING])
        return error_of_machine(err, "%s lacks %s of its runs, so something else wrote to it; --resume does them", out,
                                number_as_count(statuses[STATUS_PENDING]).text);
    if (!run->settings.quiet && run->target.is_finished)
        terminal_printf(stderr, "finished: %s already holds all %s run%s\n", out, number_as_count(done).text,
                        text_plural(done));
    else if (!run->settings.quiet)
        terminal_printf(stderr, "finished %s run%s in %s%s%s%s; see 'drove show %s'\n", number_as_count(now).text,
                        text_plural(now), number_as_time(clock_seconds() - run->began).text, spared ? ", with " : "",
                        spared ? number_as_count(spared).text : "", spared ? " not needed" : "", out);
    say_not_ok(statuses_not_ok(statuses), runs, out);
    return statuses_not_ok(statuses) ? EXIT_SOME_RUNS : 0;
}

static int run_study(struct run *run, struct error *err)
{
    int rc = read_settings(run, err);
    if (rc || (rc = prepare_study(run, err)))
        return rc;
    trace_span(TRACE_PLAN_STUDY, run->began, 0, 0);
    crash_marker_locate(run->target.path.chars, run->study);
    uint64_t runs = shard_runs(run->settings.shard, plan_runs(&run->study->plan));
    run->progress =
        (struct progress){.out = run->settings.quiet ? NULL : stderr,
                          .is_terminal = launcher_shows_terminal(),
                          .watched = run->watched < 0 ? NULL : run->study->measure.reducers[run->watched].name,
                          .may_end_early = run->study->precision.reducer != NULL,
                          .runs = runs,
                          .done_before = runs - run->target.statuses[STATUS_PENDING],
                          .not_ok_before = statuses_not_ok(run->target.statuses)};
    if (!run->target.is_finished && (rc = prepare_workers(run, err)) == 0) {
        say_opening(run);
        if ((rc = create_file(run, err)))
            return rc;
        rc = work(run, err);
    }
    run->saw_time = rc == EXIT_STOPPED && comm_sum(run->saw_time) > 0;
    if (run->saw_time || (rc && rc != EXIT_STOPPED))
        return rc;
    if (rc == 0 && run->comm->rank == 0)
        crash_marker_remove();
    return comm_agree(run->comm, run->comm->rank ? 0 : say_closing(run, rc == EXIT_STOPPED, err), err);
}

/* A job that failed leaves its trace too, and a trace that fails leaves the job's exit code. A job that ran nothing
 * keeps the trace of the one before. */
static void save_trace(struct run *run, int rc)
{
    struct error err;
    if (rc == EXIT_INPUT || !run->workers)
        trace_end();
    else if (trace_file_write(run->comm, run->settings.trace, run->began, &err) && run->comm->rank == 0)
        terminal_printf(stderr, "drove: warning: %s; the results are not affected\n", err.text);
}

static int attempt(struct run *run, struct error *err)
{
    int rc = run_study(run, err);
    if (trace_is_on)
        save_trace(run, rc);
    target_release(&run->target);
    workers_destroy(run->workers);
    rank_placement_free(&run->share);
    roster_free(&run->roster);
    text_free(&run->warnings);
    layout_free(&run->layout);
    study_destroy(run->study);
    return rc;
}

int command_run(const struct comm *comm, struct arguments *arguments, struct error *err)
{
    const struct run fresh = {.comm = comm, .arguments = arguments, .began = clock_seconds()};
    struct run run = fresh;
    int rc = attempt(&run, err);
    if (rc != EXIT_STOPPED || !run.saw_time)
        return rc;
    if (comm->rank == 0 && !run.settings.quiet)
        fputs("the program prints ticks, so the job starts again with series; give run.steps to skip this\n", stderr);
    run = fresh;
    run.has_started_again = true;
    return attempt(&run, err);
}

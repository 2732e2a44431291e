/* The runner that starts an existing program for each run, or asks a worker. The rows that it gives are the samples. */
#include "runner/runner.h"

#include "base/clock.h"
#include "runner/command/restart.h"
#include "runner/worker/worker.h"

#include <inttypes.h>

struct command_runner {
    struct runner runner;
    const struct command *command;
    struct recorder recorder;
    struct command_rows rows;
    size_t taken; /* how many of the rows */
    struct keeper keeper;
    struct worker_process worker;
    bool has_entered_site;
    /* If runs can be restarted. */
    bool has_checkpoint;
    double began;
};

static struct command_runner *command_runner_of(struct runner *runner)
{
    return (struct command_runner *)runner;
}

const struct command_rows *command_runner_rows(struct runner *runner)
{
    return &command_runner_of(runner)->rows;
}

static void command_init(struct runner *runner)
{
    struct command_runner *self = command_runner_of(runner);
    self->command = runner->study->model->driver;
    recorder_init(&self->recorder, runner->study);
}

static void command_release(struct runner *runner)
{
    recorder_free(&command_runner_of(runner)->recorder);
    command_rows_free(&command_runner_of(runner)->rows);
    worker_stop(&command_runner_of(runner)->worker, command_runner_of(runner)->command);
}

static void enter_site(struct command_runner *self)
{
    if (!self->has_entered_site)
        command_enter_site(&self->runner.site);
    self->has_entered_site = true;
}

/* If the worker cannot start, the first run tries again and says why. */
static void command_prepare(struct runner *runner)
{
    struct command_runner *self = command_runner_of(runner);
    struct attempt attempt = {.command = self->command, .site = &runner->site, .cancellation = runner->cancellation};
    struct node *greeting;
    enter_site(self);
    if (self->command->worker)
        worker_start(&self->worker, &attempt, &greeting);
    attempt_end(&attempt);
}

static bool command_is_spent(struct runner *runner)
{
    return command_runner_of(runner)->command->worker && !command_runner_of(runner)->worker.child;
}

static int command_begin(struct runner *runner, uint64_t run, bool *started, struct error *err)
{
    struct command_runner *self = command_runner_of(runner);
    enter_site(self);
    self->taken = 0;
    *started = true;
    if (restart_is_possible(self->command)) {
        self->has_checkpoint = restart_find(self->command, run, &runner->earlier_s);
        self->began = clock_seconds();
    }
    return recorder_begin(&self->recorder, run, err);
}

static enum drove_halt run_program(struct command_runner *self, struct attempt *attempt)
{
    uint64_t run = self->recorder.outcome->run;
    attempt->job_is_stopping = restart_is_possible(self->command) ? self->runner.job_is_stopping : NULL;
    enum drove_halt halt = attempt_enter_folder(attempt);
    if (halt == DROVE_HALT_NONE && attempt->run.restarts && !restart_restore(attempt, run))
        return attempt_fail(attempt, "its checkpoint is damaged", "");
    if (halt == DROVE_HALT_NONE)
        halt = attempt_put_inputs(attempt);
    if (halt == DROVE_HALT_NONE)
        halt = attempt_run_program(attempt);
    if (attempt->may_be_saved)
        restart_save(attempt, run, self->runner.earlier_s + clock_seconds() - self->began);
    return halt;
}

static enum drove_halt make_attempt(struct command_runner *self, struct attempt *attempt)
{
    command_rows_clear(attempt->rows, attempt->command);
    enum drove_halt halt = self->command->worker ? worker_run(&self->worker, attempt) : run_program(self, attempt);
    if (halt == DROVE_HALT_NONE &&
        command_read_values(attempt->command, &attempt->capture.printed[0], attempt->rows, &attempt->problem))
        return DROVE_HALT_FAILED;
    return halt;
}

/* A run that the job's stop has cut short stays pending, and so leaves nothing. */
static void keep_files(struct command_runner *self, struct attempt *attempt, enum drove_halt halt)
{
    struct runner *runner = &self->runner;
    if (halt == DROVE_HALT_CUT_SHORT && runner_job_is_stopping(runner))
        return;
    const char *why = halt == DROVE_HALT_NONE     ? NULL
                      : halt == DROVE_HALT_FAILED ? attempt->problem.text
                                                  : "it timed out";
    if (self->command->worker && runner->site.runs_folder && (why || runner->site.keeps_every_log))
        worker_set_words(attempt);
    attempt_keep(attempt, &self->keeper, self->recorder.outcome->run, why, &runner->job_error);
}

/* `failures` counts the attempts before it. */
static void write_note(struct attempt *attempt, enum drove_halt halt, uint64_t failures, struct note *note)
{
    if (halt != DROVE_HALT_NONE) {
        attempt_write_note(attempt, halt, note);
    } else if (failures) {
        error_describe(&attempt->problem, NOWHERE, "attempt %" PRIu64 " succeeded, after: %s", failures + 1,
                       note->text);
        text_fit(note->text, sizeof note->text, attempt->problem.text);
    }
}

/* Get the run's rows, in as many attempts as it may have. Unless it gives DROVE_HALT_NONE, the note says why. A restart
 * that fails may be the checkpoint's fault, so the run then has one more attempt, from its beginning. */
static enum drove_halt get_rows(struct command_runner *self)
{
    struct recorder *recorder = &self->recorder;
    uint64_t retries = self->command->retries + self->has_checkpoint;
    for (uint64_t failures = 0;; failures++) {
        struct attempt attempt = {.command = self->command,
                                  .site = &self->runner.site,
                                  .run = {recorder->values, recorder->outcome->seed, recorder->config,
                                          recorder->replicate, self->has_checkpoint && failures == 0},
                                  .cancellation = self->runner.cancellation,
                                  .rows = &self->rows};
        enum drove_halt halt = make_attempt(self, &attempt);
        bool is_last = halt != DROVE_HALT_FAILED || failures == retries;
        write_note(&attempt, halt, failures, &recorder->note);
        if (is_last)
            keep_files(self, &attempt, halt);
        else if (attempt.run.restarts)
            restart_discard(self->command, recorder->outcome->run);
        attempt_end(&attempt);
        if (is_last)
            return halt;
    }
}

/* These two return whether the stop condition ends the run. */
static bool sample_rows(struct command_runner *self)
{
    struct sampler *sampler = &self->recorder.sampler;
    while (self->taken < self->rows.count) {
        uint32_t tick = self->rows.ticks[self->taken];
        const double *stats = command_rows_at(&self->rows, self->taken++);
        /* With ends_early, a last row that falls between samples only says how far the run came. Samples are then
         * evenly spaced to the end, as a mean needs. */
        bool is_a_sample = !self->command->ends_early || measure_is_sampled(sampler->measure, tick);
        sampler_skip_to(sampler, tick);
        if (is_a_sample && sampler_push(sampler, tick, stats))
            return true;
    }
    return false;
}

/* The last row stands for each sample that is left. */
static bool hold_last_row(struct sampler *sampler, const struct command_rows *rows)
{
    const struct measure *measure = sampler->measure;
    for (uint32_t tick = rows->ticks[rows->count - 1]; tick != measure->last_tick;) {
        if (tick < measure->warmup)
            tick = measure->warmup;
        else
            tick = measure_next_sample(measure, tick - (tick - measure->warmup) % measure->stats_every);
        sampler_skip_to(sampler, tick);
        if (sampler_push(sampler, tick, command_rows_at(rows, rows->count - 1)))
            return true;
    }
    return false;
}

static enum stop_reason command_advance(struct runner *runner, uint64_t steps)
{
    (void)steps;
    struct command_runner *self = command_runner_of(runner);
    struct sampler *sampler = &self->recorder.sampler;
    enum drove_halt halt = get_rows(self);
    if (halt != DROVE_HALT_NONE)
        return stop_reason_of_halt(halt);
    if (sample_rows(self))
        return STOP_CONDITION;
    if (self->command->ends_early && self->taken && hold_last_row(sampler, &self->rows))
        return STOP_CONDITION;
    if (sampler->measure->observed.form)
        distance_miss_rest(&sampler->distance);
    return STOP_STEPS;
}

/* The program's state cannot be seen, so its last stats stand for it. */
static struct outcome *command_end(struct runner *runner, enum stop_reason reason, double wall_s)
{
    struct command_runner *self = command_runner_of(runner);
    const double *last = self->taken ? command_rows_at(&self->rows, self->taken - 1) : NULL;
    struct outcome *outcome =
        recorder_end(&self->recorder, reason, last ? self->rows.ticks[self->taken - 1] : 0, wall_s);
    outcome->digest = last ? kind_digest_stats(last, runner->study->model->schema.stat_count) : 0;
    return outcome;
}

const struct runner_type command_runner = {
    .size = sizeof(struct command_runner),
    .starts_programs = true,
    .init = command_init,
    .release = command_release,
    .prepare = command_prepare,
    .is_spent = command_is_spent,
    .begin = command_begin,
    .advance = command_advance,
    .end = command_end,
};

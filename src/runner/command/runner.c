/* The runner that starts an existing program for each run. The rows that it prints are the run's samples. */
#include "runner/runner.h"

#include "runner/command/command.h"

#include <stdlib.h>

struct command_runner {
    struct runner runner;
    const struct command *command;
    struct recorder recorder;
    struct command_rows rows;
    const struct command_row *last_taken; /* or NULL */
};

static struct command_runner *command_runner_of(struct runner *runner)
{
    return (struct command_runner *)runner;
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
    free(command_runner_of(runner)->rows.items);
}

static int command_begin(struct runner *runner, uint64_t run, bool *started, struct error *err)
{
    struct command_runner *self = command_runner_of(runner);
    self->last_taken = NULL;
    *started = true;
    return recorder_begin(&self->recorder, run, err);
}

/* Run the program, and read its rows. Unless it gives DROVE_HALT_NONE, the note says why. */
static enum drove_halt get_rows(struct command_runner *self)
{
    struct recorder *recorder = &self->recorder;
    struct command_run run = {recorder->values, recorder->outcome->seed, recorder->config, recorder->replicate};
    struct command_report report = {0};
    struct arena arena = {0};
    self->rows.count = 0;
    enum drove_halt halt = command_launch(self->command, &run, self->runner.cancellation, &arena, &report);
    if (halt == DROVE_HALT_NONE && command_read_output(self->command, report.output, &self->rows, &report.problem))
        halt = DROVE_HALT_FAILED;
    if (halt != DROVE_HALT_NONE)
        command_write_note(&report, halt, &recorder->note);
    arena_free(&arena);
    return halt;
}

/* These two return whether the stop condition ends the run. */
static bool sample_rows(struct command_runner *self)
{
    struct sampler *sampler = &self->recorder.sampler;
    for (size_t at = 0; at < self->rows.count; at++) {
        const struct command_row *row = self->last_taken = &self->rows.items[at];
        /* With ends_early, a last row that falls between samples only says how far the run came. Samples are then
         * evenly spaced to the end, as a mean needs. */
        bool is_a_sample = !self->command->ends_early || measure_is_sampled(sampler->measure, row->tick);
        sampler_skip_to(sampler, row->tick);
        if (is_a_sample && sampler_push(sampler, row->tick, row->stats))
            return true;
    }
    return false;
}

/* The last row stands for each sample that is left. */
static bool hold_last_row(struct sampler *sampler, const struct command_row *row)
{
    const struct measure *measure = sampler->measure;
    for (uint32_t tick = row->tick; tick != measure->last_tick;) {
        if (tick < measure->warmup)
            tick = measure->warmup;
        else
            tick = measure_next_sample(measure, tick - (tick - measure->warmup) % measure->stats_every);
        sampler_skip_to(sampler, tick);
        if (sampler_push(sampler, tick, row->stats))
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
    if (self->command->ends_early && self->last_taken && hold_last_row(sampler, self->last_taken))
        return STOP_CONDITION;
    if (sampler->measure->observed.form)
        distance_miss_rest(&sampler->distance);
    return STOP_STEPS;
}

/* The program's state cannot be seen, so its last stats stand for it. */
static struct outcome *command_end(struct runner *runner, enum stop_reason reason, double wall_s)
{
    struct command_runner *self = command_runner_of(runner);
    const struct command_row *last = self->last_taken;
    struct outcome *outcome = recorder_end(&self->recorder, reason, last ? last->tick : 0, wall_s);
    outcome->digest = last ? kind_digest_stats(last->stats, runner->study->model->schema.stat_count) : 0;
    return outcome;
}

const struct runner_type command_runner = {
    .size = sizeof(struct command_runner),
    .starts_programs = true,
    .init = command_init,
    .release = command_release,
    .begin = command_begin,
    .advance = command_advance,
    .end = command_end,
};

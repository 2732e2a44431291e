#include "replay/replay.h"

#include "base/files.h"
#include "base/number.h"
#include "io/results/search.h"
#include "io/results/states.h"
#include "job/same_model.h"
#include "job/target.h"
#include "plan/value.h"
#include "run/frames.h"
#include "runner/runner.h"

#include <inttypes.h>
#include <sys/stat.h>

struct replay {
    const struct replay_options *options;
    struct results *results;
    struct study *study;
    struct runner *runner;
    struct states *states;
    struct states_shape shape;
    uint64_t frame; /* that is being written */
    struct text settings;
    struct target target;
    /* As recorded. */
    uint64_t run, digest, status;
};

static bool is_read(const struct replay *replay, const char *path)
{
    const struct recorded_options *given = &replay->options->recorded;
    bool is_found =
        file_is_same(path, replay->results->path) || (given->model.path && file_is_same(path, given->model.path));
    for (int at = 0; at < given->input_count; at++)
        is_found |= file_is_same(path, given->inputs[at].path);
    return is_found;
}

static int claim_out(struct replay *replay, struct error *err)
{
    const struct given_file *out = &replay->options->out;
    struct stat facts;
    bool exists = stat(out->path, &facts) == 0;
    if (exists && (!S_ISREG(facts.st_mode) || is_read(replay, out->path)))
        return error_at(err, out->place, "the replay reads this file, or it is not a regular one");
    int rc = target_lock(&replay->target, out->path, err);
    if (rc == 0 && exists && !replay->options->overwrite)
        return error_at(err, NOWHERE, "%s exists; use --overwrite to replace it", out->path);
    return rc;
}

static int find_run(struct replay *replay, struct error *err)
{
    struct results *results = replay->results;
    struct states_shape *shape = &replay->shape;
    struct array *ticks, *digests;
    int rc;
    if ((rc = results_require(results, "ticks", &ticks, err)) ||
        (rc = results_require(results, "digest", &digests, err)))
        return rc;
    shape->config = replay->options->config;
    shape->replicate = replay->options->replicate;
    replay->run = shape->config * results->replicates + shape->replicate;
    replay->status = array_at(results->status, replay->run).bits;
    replay->digest = array_at(digests, replay->run).bits;
    shape->last_tick = (uint32_t)smaller(array_at(ticks, replay->run).bits, MAX_TICK);
    shape->every = replay->options->every;
    shape->model = results->model;
    if ((rc = results_check(results, err)) == 0 && !status_is_of_a_run(replay->status))
        return error_at(err, NOWHERE, "config %" PRIu64 ", replicate %" PRIu64 " %s%s", shape->config, shape->replicate,
                        replay->status == STATUS_PENDING ? "has not been run yet" : "was not needed, so it has no run",
                        replay->status == STATUS_PENDING && results->shard.count > 1 ? ", or is another shard's" : "");
    return rc;
}

/* The values that tell this config from the study's others. */
static void describe_settings(struct replay *replay)
{
    const struct plan *plan = &replay->study->plan;
    double values[MAX_COLUMNS];
    plan_config(plan, replay->shape.config, values);
    for (int at = 0; at < plan_column_count(plan); at++) {
        if (!column_varies(&plan->columns[at]))
            continue;
        text_printf(&replay->settings, "%s%s = ", replay->settings.length ? ", " : "", plan->columns[at].param.id);
        value_write(&plan->columns[at].param, values[at], &replay->settings);
    }
    replay->shape.settings = text_string(&replay->settings);
}

/* Where agents come and go, the run is made once more beforehand, to find its largest frame. */
static int choose_shape(struct replay *replay, struct error *err)
{
    struct stepper *stepper = replay->runner->stepper;
    bool started;
    if (!stepper)
        return 0;
    frames_measure(stepper, &replay->shape.frame);
    frames_list_fields(replay->study, &replay->shape.frame);
    if (!frames_vary(replay->study->model))
        return 0;
    for (uint64_t frame = 0; frame < states_frames(&replay->shape); frame++) {
        if (runner_advance(replay->runner, states_tick(&replay->shape, frame) - stepper->cursor.tick) == STOP_FAULT)
            break;
        frames_measure(stepper, &replay->shape.frame);
    }
    frames_list_fields(replay->study, &replay->shape.frame);
    return runner_begin(replay->runner, replay->run, &started, err);
}

static int write_field(void *context, int field, uint64_t count, enum drove_field_type as, const void *numbers,
                       struct error *err)
{
    const struct replay *replay = context;
    return states_write(replay->states, field, replay->frame, count, cell_type_of_field(as), numbers, err);
}

/* As far as the recorded tick. A run whose state is out of reach has no frames. */
static int step_through(struct replay *replay, enum stop_reason *reason, struct error *err)
{
    struct stepper *stepper = replay->runner->stepper;
    int rc = 0;
    if (!stepper) {
        *reason = runner_advance(replay->runner, replay->shape.last_tick);
        return 0;
    }
    for (uint64_t frame = 0; frame < states_frames(&replay->shape) && *reason == STOP_NONE && rc == 0; frame++) {
        uint32_t tick = states_tick(&replay->shape, frame);
        replay->frame = frame;
        *reason = runner_advance(replay->runner, tick - stepper->cursor.tick);
        rc = *reason == STOP_FAULT || stepper->cursor.tick != tick
                 ? 0
                 : frames_read(stepper, &replay->shape.frame, (struct frame_sink){write_field, replay}, err);
    }
    return rc;
}

/* A step that was in progress when the run crashed is not among its ticks, so that is made now. */
static struct outcome *end_run(const struct replay *replay, enum stop_reason reason)
{
    if (reason == STOP_NONE && replay->status == STATUS_FAILED) {
        if (replay->study->model->kind == DROVE_KIND_SERIAL)
            replay->options->warn(arena_printf(&replay->study->arena,
                                               "the run crashed in tick %u, which comes now; a debugger can catch it",
                                               replay->shape.last_tick + 1));
        reason = runner_advance(replay->runner, 1);
    }
    return runner_end(replay->runner, reason == STOP_NONE ? STOP_TIMEOUT : reason, 0);
}

static bool can_be_checked(const struct replay *replay)
{
    return replay->status == STATUS_OK || replay->status == STATUS_NON_FINITE || replay->digest;
}

static int judge(const struct replay *replay, const struct outcome *outcome, struct error *err)
{
    if (can_be_checked(replay) && (outcome->digest != replay->digest || outcome->ticks != replay->shape.last_tick))
        return error_of_machine(err,
                                "the replay differs: it has the digest %016" PRIx64 " at tick %" PRId64
                                ", and the file %016" PRIx64 " at tick %u; the model or an input has changed%s%s",
                                outcome->digest, outcome->ticks, replay->digest, replay->shape.last_tick,
                                outcome->status == STATUS_FAILED ? ", and it failed: " : "",
                                outcome->status == STATUS_FAILED ? outcome->note : "");
    if (!can_be_checked(replay))
        replay->options->warn(arena_printf(&replay->study->arena,
                                           "the run is recorded as %s, with no digest to check%s%s",
                                           status_names[replay->status < STATUSES ? replay->status : STATUS_FAILED],
                                           outcome->status == STATUS_FAILED ? "; it failed again: " : "",
                                           outcome->status == STATUS_FAILED ? outcome->note : ""));
    return 0;
}

static int publish(struct replay *replay, struct error *err)
{
    int rc = states_publish(replay->states, replay->options->overwrite, err);
    lock_release(&replay->target.lock); /* a crash may come next */
    if (rc == 0)
        replay->options->saved(replay->options->out.path, replay->shape.last_tick, states_frames(&replay->shape),
                               replay->digest != 0);
    return rc;
}

/* With no digest to wait for, the states are saved before the step that may end this process. */
static int conclude(struct replay *replay, enum stop_reason reason, struct error *err)
{
    int rc = can_be_checked(replay) ? 0 : publish(replay, err);
    if (rc)
        return rc;
    struct outcome *outcome = end_run(replay, reason);
    rc = judge(replay, outcome, err);
    outcome_destroy(outcome);
    return rc || !can_be_checked(replay) ? rc : publish(replay, err);
}

static int rerun(struct replay *replay, struct error *err)
{
    enum stop_reason reason = STOP_NONE;
    bool started;
    /* A search from the first release lacks the runs of its validation. */
    const struct plan *plan = &replay->study->plan;
    uint64_t configs = replay->results->configs;
    if (plan->replicates != replay->results->replicates ||
        (configs != plan->configs && configs != plan->configs - plan->blocks->validation_configs))
        return error_at(err, NOWHERE, "%s does not have the runs that its spec describes", replay->results->path);
    if (replay->study->model->kind == DROVE_KIND_COMMAND && replay->status == STATUS_TIMED_OUT)
        return error_at(err, NOWHERE, "that command timed out, so it left nothing to check, and may never end");
    /* With no digest, it was cut off inside a rule of that tick, which may never return. */
    if (kind_of(replay->study->model)->runs_on_devices && replay->status == STATUS_TIMED_OUT && !replay->digest &&
        replay->shape.last_tick-- == 0)
        return error_at(err, NOWHERE, "that run timed out before tick 0 was complete, so it has no state");
    /* The first release let a run stop before the observed data ended. */
    struct stop_rule *stop = &replay->study->measure.stop;
    if (status_has_values(replay->status))
        stop->from = (uint32_t)larger(stop->min_tick, smaller(stop->from, replay->shape.last_tick));
    replay->study->snapshots.tick_count = 0;
    replay->runner = runner_create(replay->study, RUNNER_FOR_DEBUGGING, (struct drove_cancellation){0});
    uint64_t config = replay->shape.config;
    int rc = plan->proposals.entries
                 ? search_read_entry(replay->results, plan, config, proposals_entry(&plan->proposals, config), err)
                 : 0;
    if (rc || (rc = runner_begin(replay->runner, replay->run, &started, err)))
        return rc;
    if (!started) {
        struct outcome *outcome = runner_end(replay->runner, STOP_FAULT, 0);
        error_describe(err, NOWHERE, "the run fails before tick 0, so it has no state: %s",
                       outcome->note ? outcome->note : "");
        outcome_destroy(outcome);
        return EXIT_SOME_RUNS;
    }
    describe_settings(replay);
    rc = choose_shape(replay, err);
    if (rc)
        return rc;
    if ((rc = states_create(replay->target.path.chars, &replay->shape, &replay->states, err)))
        return rc;
    if ((rc = step_through(replay, &reason, err)))
        return rc;
    return conclude(replay, reason, err);
}

static int replay_into_file(struct replay *replay, struct error *err)
{
    int rc;
    if ((rc = claim_out(replay, err)) || (rc = find_run(replay, err)) ||
        (rc = recorded_study(replay->results, &replay->options->recorded, replay->study, err)) ||
        (rc = same_model_for_replay(replay->results, replay->study, err)))
        return rc;
    return rerun(replay, err);
}

int replay_run(struct results *results, const struct replay_options *options, struct error *err)
{
    struct replay replay = {.options = options, .results = results, .study = alloc_zeroed(1, sizeof(struct study))};
    int rc = replay_into_file(&replay, err);
    states_close(replay.states);
    target_release(&replay.target);
    text_free(&replay.settings);
    runner_destroy(replay.runner);
    study_destroy(replay.study);
    return rc;
}

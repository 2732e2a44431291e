/* `drove replay`. */
#include "base/files.h"
#include "base/number.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "cli/frames.h"
#include "cli/option_values.h"
#include "cli/recorded.h"
#include "cli/same_model.h"
#include "cli/target.h"
#include "io/results/search.h"
#include "plan/value.h"
#include "runner/runner.h"

#include <inttypes.h>
#include <sys/stat.h>

struct replay {
    struct results *results;
    struct study *study;
    struct runner *runner;
    struct states *states;
    struct states_shape shape;
    struct states_field fields[MAX_FRAME_FIELDS];
    struct text settings;
    struct target target;
    /* As recorded. */
    uint64_t run, digest, status;
};

static bool is_read(const struct arguments *arguments, const char *path)
{
    bool is_found = file_is_same(path, arguments->operands[0]);
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++) {
        const char *equals = at->id == OPTION_REPLAY_INPUT ? strchr(at->value, '=') : NULL;
        is_found |= (at->id == OPTION_MODEL || equals) && file_is_same(path, equals ? equals + 1 : at->value);
    }
    return is_found;
}

static int claim_out(const struct arguments *arguments, struct target *target, struct error *err)
{
    const struct option_given *out = arguments_find(arguments, OPTION_REPLAY_OUT);
    struct stat facts;
    if (!out)
        return error_at(err, NOWHERE, "say where the states go, with --out STATES.h5");
    bool exists = stat(out->value, &facts) == 0;
    if (exists && (!S_ISREG(facts.st_mode) || is_read(arguments, out->value)))
        return error_at(err, out->place, "the replay reads this file, or it is not a regular one");
    int rc = target_lock(target, out->value, err);
    if (rc == 0 && exists && !arguments_find(arguments, OPTION_REPLAY_OVERWRITE))
        return error_at(err, NOWHERE, "%s exists; use --overwrite to replace it", out->value);
    return rc;
}

static int find_run(struct replay *replay, const struct arguments *arguments, struct error *err)
{
    struct results *results = replay->results;
    struct states_shape *shape = &replay->shape;
    struct array *ticks = NULL, *digests = NULL;
    uint64_t every = MAX_TICK;
    int rc = option_count(arguments_find(arguments, OPTION_CONFIG), 0, results->configs - 1, &shape->config, err);
    rc = rc ? rc
            : option_count(arguments_find(arguments, OPTION_REPLICATE), 0, results->replicates - 1, &shape->replicate,
                           err);
    rc = rc ? rc : option_count(arguments_find(arguments, OPTION_EVERY), 1, MAX_TICK, &every, err);
    rc = rc ? rc : results_require(results, "ticks", &ticks, err);
    if (rc || (rc = results_require(results, "digest", &digests, err)))
        return rc;
    replay->run = shape->config * results->replicates + shape->replicate;
    replay->status = array_at(results->status, replay->run).bits;
    replay->digest = array_at(digests, replay->run).bits;
    shape->last_tick = (uint32_t)smaller(array_at(ticks, replay->run).bits, MAX_TICK);
    shape->every = (uint32_t)every;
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
    frames_describe(stepper, replay->fields, &replay->shape);
    if (!frames_vary(replay->study->model))
        return 0;
    for (uint64_t frame = 0; frame < states_frames(&replay->shape); frame++) {
        runner_advance(replay->runner, states_tick(&replay->shape, frame) - stepper->cursor.tick);
        frames_describe(stepper, replay->fields, &replay->shape);
    }
    return runner_begin(replay->runner, replay->run, &started, err);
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
        *reason = runner_advance(replay->runner, tick - stepper->cursor.tick);
        rc = *reason == STOP_FAULT || stepper->cursor.tick != tick
                 ? 0
                 : frames_write(stepper, &replay->shape, replay->states, frame, err);
    }
    return rc;
}

/* A step that was in progress when the run crashed is not among its ticks, so that is made now. */
static struct outcome *end_run(const struct replay *replay, enum stop_reason reason)
{
    if (reason == STOP_NONE && replay->status == STATUS_FAILED) {
        if (replay->study->model->kind == DROVE_KIND_SERIAL)
            fprintf(stderr, "drove: warning: the run crashed in tick %u, which comes now; a debugger can catch it\n",
                    replay->shape.last_tick + 1);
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
        terminal_printf(stderr, "drove: warning: the run is recorded as %s, with no digest to check%s%s\n",
                        status_names[replay->status < STATUSES ? replay->status : STATUS_FAILED],
                        outcome->status == STATUS_FAILED ? "; it failed again: " : "",
                        outcome->status == STATUS_FAILED ? outcome->note : "");
    return 0;
}

static int publish(struct replay *replay, const char *out, bool replace, struct error *err)
{
    int rc = states_publish(replay->states, replace, err);
    lock_release(&replay->target.lock); /* a crash may come next */
    if (rc == 0)
        terminal_printf(stdout, "replayed to tick %u%s; %s has %s tick%s\n", replay->shape.last_tick,
                        replay->digest ? " with the recorded digest" : "", out,
                        number_as_count(states_frames(&replay->shape)).text,
                        text_plural(states_frames(&replay->shape)));
    fflush(stdout);
    return rc;
}

/* With no digest to wait for, the states are saved before the step that may end this process. */
static int conclude(struct replay *replay, enum stop_reason reason, const char *out, bool replace, struct error *err)
{
    int rc = can_be_checked(replay) ? 0 : publish(replay, out, replace, err);
    if (rc)
        return rc;
    struct outcome *outcome = end_run(replay, reason);
    rc = judge(replay, outcome, err);
    outcome_destroy(outcome);
    return rc || !can_be_checked(replay) ? rc : publish(replay, out, replace, err);
}

static int rerun(struct replay *replay, const char *out, bool replace, struct error *err)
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
    if (kind_of(replay->study->model)->tiler && replay->status == STATUS_TIMED_OUT && !replay->digest &&
        replay->shape.last_tick-- == 0)
        return error_at(err, NOWHERE, "that run timed out before tick 0 was complete, so it has no state");
    /* The first release let a run stop before the observed data ended. */
    struct stop_rule *stop = &replay->study->measure.stop;
    if (status_has_values(replay->status))
        stop->from = (uint32_t)larger(stop->min_tick, smaller(stop->from, replay->shape.last_tick));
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
    rc = rc ? rc : states_create(replay->target.path.chars, &replay->shape, &replay->states, err);
    rc = rc ? rc : step_through(replay, &reason, err);
    return rc ? rc : conclude(replay, reason, out, replace, err);
}

int command_replay(const struct arguments *arguments, struct error *err)
{
    struct replay replay = {.study = alloc_zeroed(1, sizeof(struct study))};
    int rc = claim_out(arguments, &replay.target, err);
    rc = rc ? rc : results_open(arguments->operands[0], &replay.results, err);
    rc = rc ? rc : find_run(&replay, arguments, err);
    rc = rc ? rc : recorded_study(replay.results, arguments, replay.study, err);
    rc = rc ? rc : same_model_for_replay(replay.results, replay.study, err);
    rc = rc ? rc
            : rerun(&replay, arguments_find(arguments, OPTION_REPLAY_OUT)->value,
                    arguments_find(arguments, OPTION_REPLAY_OVERWRITE), err);
    states_close(replay.states);
    target_release(&replay.target);
    text_free(&replay.settings);
    runner_destroy(replay.runner);
    study_destroy(replay.study);
    results_close(replay.results);
    return rc;
}

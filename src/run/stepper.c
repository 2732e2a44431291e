#include "run/stepper.h"

#include "base/clock.h"
#include "base/number.h"
#include "run/beginnings.h"

#include <stdlib.h>

struct stepper *stepper_create(const struct study *study)
{
    struct stepper *stepper = alloc_zeroed(1, sizeof *stepper);
    stepper->study = study;
    stepper->kind = kind_of(study->model);
    stepper->world = study_create_world(study, stepper->inputs);
    recorder_init(&stepper->recorder, study);
    return stepper;
}

void stepper_destroy(struct stepper *stepper)
{
    if (!stepper)
        return;
    stepper->kind->destroy(stepper->world);
    recorder_free(&stepper->recorder);
    free(stepper);
}

void stepper_set_cancellation(struct stepper *stepper, struct drove_cancellation cancellation)
{
    stepper->cancellation = cancellation;
    stepper->kind->set_cancellation(stepper->world, cancellation);
}

static uint32_t action_tick(const struct stepper *stepper, int scheduled)
{
    return (uint32_t)stepper->recorder.values[stepper->study->plan.param_count + scheduled];
}

int stepper_open(struct stepper *stepper, uint64_t run, struct error *err)
{
    const struct study *study = stepper->study;
    struct recorder *recorder = &stepper->recorder;
    stepper->began = stepper->saved_at = stepper->shared_at = clock_seconds();
    uint64_t last_config = recorder->config;
    int rc = recorder_begin(recorder, run, err);
    if (rc)
        return rc;
    if (recorder->config != last_config) {
        plan_order_actions(&study->plan, recorder->values, stepper->action_order);
        inputs_choose(study->inputs, recorder->values, stepper->inputs);
    }
    stepper->cursor = (struct cursor){.next_sample = study->measure.warmup};
    stepper->next_snapshot = snapshots_are_of_run(study, run) ? 0 : study->snapshots.tick_count;
    stepper->resumes = false;
    stepper->branch_tick = UINT64_MAX;
    stepper->saved_tick = 0;
    stepper->earlier_s = stepper->saving_s = 0;
    return 0;
}

int stepper_start(struct stepper *stepper, bool *started, struct error *err)
{
    struct recorder *recorder = &stepper->recorder;
    enum start start = stepper->kind->start(stepper->world, recorder->values, recorder->outcome->seed, &recorder->note);
    if (start == START_NO_MEMORY)
        return study_out_of_memory(stepper->study, err);
    stepper->started_at = clock_seconds();
    recorder->outcome->build_ms = (stepper->started_at - stepper->began) * 1e3;
    *started = start == START_OK;
    return 0;
}

int stepper_begin(struct stepper *stepper, uint64_t run, bool *started, struct error *err)
{
    int rc = stepper_open(stepper, run, err);
    return rc ? rc : stepper_start(stepper, started, err);
}

double stepper_step_guess_s(const struct stepper *stepper)
{
    return (double)recorder_effort(&stepper->recorder) * 1e-9;
}

static void pass_sample(const struct measure *measure, struct cursor *cursor)
{
    cursor->ended = cursor->tick == measure->last_tick;
    cursor->next_sample = measure_next_sample(measure, cursor->tick);
}

enum event stepper_next(const struct stepper *stepper, struct cursor *cursor, uint64_t until)
{
    const struct study *study = stepper->study;
    if (cursor->ended)
        return EVENT_END;
    if (cursor->fired < study->plan.scheduled_count &&
        action_tick(stepper, stepper->action_order[cursor->fired]) == cursor->tick) {
        cursor->scheduled = &study->plan.schedule[stepper->action_order[cursor->fired++]];
        return EVENT_ACTION;
    }
    if (cursor->tick == cursor->next_sample) {
        pass_sample(&study->measure, cursor);
        return EVENT_SAMPLE;
    }
    if (cursor->tick >= until)
        return EVENT_PAUSE;
    cursor->tick++;
    return EVENT_STEP;
}

static bool give_to_sampler(void *sampler, uint32_t tick, const double *stats)
{
    return sampler_push(sampler, tick, stats);
}

/* Make the step to the cursor's tick, and where the kind can, all that follow before an action, the last tick or a
 * step beyond `until`. Returns whether a sample stopped the run. */
static bool step_on(struct stepper *stepper, uint64_t until)
{
    const struct measure *measure = &stepper->study->measure;
    struct cursor *cursor = &stepper->cursor;
    uint64_t end = smaller(until + 1, measure->last_tick);
    if (cursor->fired < stepper->study->plan.scheduled_count)
        end = smaller(end, action_tick(stepper, stepper->action_order[cursor->fired]));
    if (!stepper->kind->span || cursor->tick >= end) {
        stepper->kind->step(stepper->world, cursor->tick);
        return false;
    }
    struct drove_tick_span span = {.tick = cursor->tick - 1,
                                   .last_tick = (uint32_t)end - 1,
                                   .sample_every = measure->stats_every,
                                   .next_sample = cursor->next_sample,
                                   .take = give_to_sampler,
                                   .context = &stepper->recorder.sampler};
    stepper->kind->span(stepper->world, &span);
    cursor->tick = span.tick;
    cursor->next_sample = (uint32_t)smaller(span.next_sample, measure->last_tick);
    return span.is_stopped;
}

static enum stop_reason carry_out_events(struct stepper *stepper, uint64_t until)
{
    const struct kind *kind = stepper->kind;
    struct cursor *cursor = &stepper->cursor;
    double stats[DROVE_MAX_STATS];
    for (;;) {
        if (kind->halt(stepper->world))
            return stop_reason_of_halt(kind->halt(stepper->world));
        switch (stepper_next(stepper, cursor, until)) {
        case EVENT_ACTION:
            kind->act(stepper->world, cursor->scheduled, cursor->tick);
            break;
        case EVENT_SAMPLE:
            kind->measure(stepper->world, cursor->tick, stats);
            if (!kind->halt(stepper->world) && sampler_push(&stepper->recorder.sampler, cursor->tick, stats))
                return STOP_CONDITION;
            break;
        case EVENT_STEP:
            if (step_on(stepper, until))
                return STOP_CONDITION;
            break;
        case EVENT_PAUSE:
            return STOP_NONE;
        case EVENT_END:
            return STOP_STEPS;
        }
    }
}

static uint64_t snapshot_tick(const struct stepper *stepper)
{
    const struct snapshots *snapshots = &stepper->study->snapshots;
    return stepper->next_snapshot < snapshots->tick_count ? snapshots->ticks[stepper->next_snapshot] : UINT64_MAX;
}

uint64_t stepper_rest_tick(const struct stepper *stepper)
{
    return smaller(snapshot_tick(stepper), stepper->branch_tick);
}

void stepper_rest(struct stepper *stepper, enum stop_reason reason)
{
    if (stepper->cursor.tick == snapshot_tick(stepper) && reason != STOP_FAULT && reason != STOP_TIMEOUT)
        snapshots_take(stepper, stepper->next_snapshot++);
    if (stepper->cursor.tick == stepper->branch_tick && reason == STOP_NONE) {
        beginnings_offer(stepper);
        stepper->branch_tick = beginnings_next_tick(stepper, stepper->branch_tick + 1);
    }
}

static enum stop_reason advance_to(struct stepper *stepper, uint64_t until)
{
    enum stop_reason reason;
    do {
        reason = carry_out_events(stepper, smaller(until, stepper_rest_tick(stepper)));
        stepper_rest(stepper, reason);
    } while (reason == STOP_NONE && stepper->cursor.tick < until);
    return reason;
}

/* Draws have no state, so the run comes back the same way, from its checkpoint if it has one. That may take long, so it
 * goes a tick at a time. */
static enum stop_reason start_again(struct stepper *stepper, uint64_t until)
{
    const struct drove_cancellation *cancellation = &stepper->cancellation;
    struct error unused;
    bool started = false;
    double began = stepper->began, earlier_s = stepper->earlier_s;
    if ((stepper->resumes ? stepper_resume : stepper_begin)(stepper, stepper->recorder.outcome->run, &started,
                                                            &unused) ||
        !started)
        return STOP_FAULT;
    stepper->began = began;
    stepper->earlier_s = earlier_s;
    enum stop_reason reason = advance_to(stepper, stepper->cursor.tick);
    while (reason == STOP_NONE && stepper->cursor.tick < until)
        reason = cancellation->is_requested && cancellation->is_requested(cancellation->context)
                     ? STOP_TIMEOUT
                     : advance_to(stepper, stepper->cursor.tick + 1ULL);
    return reason;
}

enum stop_reason stepper_advance(struct stepper *stepper, uint64_t steps)
{
    uint64_t until = stepper->cursor.tick + steps;
    enum stop_reason reason = advance_to(stepper, until);
    while (reason == STOP_FAULT && stepper->kind->has_outgrown && stepper->kind->has_outgrown(stepper->world))
        reason = start_again(stepper, until);
    return reason;
}

struct outcome *stepper_end(struct stepper *stepper, enum stop_reason reason, double wall_s)
{
    struct outcome *outcome = recorder_end(&stepper->recorder, reason, stepper->cursor.tick, wall_s);
    outcome->digest = reason == STOP_FAULT ? 0 : stepper->kind->digest(stepper->world);
    return outcome;
}

#include "run/stepper.h"

#include "base/clock.h"
#include "base/number.h"
#include "run/ending.h"

#include <stdlib.h>

struct stepper *stepper_create(const struct study *study)
{
    struct stepper *stepper = alloc_zeroed(1, sizeof *stepper);
    stepper->study = study;
    stepper->kind = kind_of(study->model);
    stepper->world = study->needs_deputy ? NULL : stepper->kind->create(study->model, &study->plan, study->inputs);
    stepper->config = UINT64_MAX;
    return stepper;
}

void stepper_destroy(struct stepper *stepper)
{
    if (!stepper)
        return;
    if (stepper->world)
        stepper->kind->destroy(stepper->world);
    deputy_dismiss(stepper->deputy);
    free(stepper->outcome);
    free(stepper);
}

void stepper_heed(struct stepper *stepper, struct drove_cancellation cancellation)
{
    stepper->cancellation = cancellation;
    if (stepper->world)
        stepper->kind->set_cancellation(stepper->world, cancellation);
}

static uint32_t action_tick(const struct stepper *stepper, int scheduled)
{
    return (uint32_t)stepper->values[stepper->study->plan.param_count + scheduled];
}

static void load_config(struct stepper *stepper, uint64_t config)
{
    stepper->config = config;
    plan_config(&stepper->study->plan, config, stepper->values);
    plan_order_actions(&stepper->study->plan, stepper->values, stepper->action_order);
}

static enum start start_world(struct stepper *stepper, uint64_t replicate, uint64_t seed)
{
    if (stepper->kind->set_run)
        stepper->kind->set_run(stepper->world, stepper->config, replicate);
    return stepper->kind->start(stepper->world, stepper->values, seed, &stepper->note);
}

int stepper_begin(struct stepper *stepper, uint64_t run, bool *started, struct error *err)
{
    const struct study *study = stepper->study;
    double began = clock_seconds();
    uint64_t config = run / study->plan.replicates;
    uint64_t replicate = plan_replicate(&study->plan, run), seed = plan_seed(&study->plan, config, replicate);
    if (config != stepper->config)
        load_config(stepper, config);
    if (!stepper->outcome)
        stepper->outcome = malloc(outcome_size(&study->measure));
    stepper->note.text[0] = 0;
    stepper->is_answered = false;
    enum start start = stepper->world ? start_world(stepper, replicate, seed) : START_OK;
    int rc = stepper->world ? 0 : deputy_summon(study, &stepper->deputy, err);
    if (rc)
        return rc;
    if (!stepper->outcome || start == START_NO_MEMORY)
        return study_out_of_memory(study, err);
    *stepper->outcome = (struct outcome){.run = run, .seed = seed, .build_ms = (clock_seconds() - began) * 1e3};
    stepper->cursor = (struct cursor){.next_sample = study->measure.warmup};
    sampler_begin(&stepper->sampler, &study->measure, stepper->outcome->numbers);
    *started = start == START_OK;
    return 0;
}

static uint64_t effort_of(const struct stepper *stepper)
{
    return stepper->kind->effort(stepper->study->model, stepper->study->inputs, stepper->values);
}

double stepper_step_guess_s(const struct stepper *stepper)
{
    return (double)effort_of(stepper) * 1e-9;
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

static enum stop_reason advance_by_deputy(struct stepper *stepper)
{
    struct outcome *outcome = stepper->outcome;
    stepper->is_answered = deputy_run(stepper->deputy, stepper->cancellation, outcome, &stepper->note);
    stepper->cursor.tick = (uint32_t)outcome->ticks;
    return outcome->stop_reason;
}

static enum stop_reason take_rows(struct stepper *stepper)
{
    for (const struct row *row; (row = stepper->kind->next_row(stepper->world));) {
        if (!row->is_held)
            stepper->cursor.tick = row->tick;
        sampler_skip_to(&stepper->sampler, row->tick);
        if (!row->is_between_samples && sampler_push(&stepper->sampler, row->tick, row->stats))
            return STOP_CONDITION;
    }
    if (stepper->study->measure.observed.form)
        distance_miss_rest(&stepper->sampler.distance);
    return STOP_STEPS;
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
                                   .taker = &stepper->sampler};
    stepper->kind->span(stepper->world, &span);
    cursor->tick = span.tick;
    cursor->next_sample = (uint32_t)smaller(span.next_sample, measure->last_tick);
    return span.is_stopped;
}

enum stop_reason stepper_advance(struct stepper *stepper, uint64_t steps)
{
    const struct kind *kind = stepper->kind;
    struct cursor *cursor = &stepper->cursor;
    double stats[DROVE_MAX_STATS];
    if (!stepper->world)
        return advance_by_deputy(stepper);
    for (uint64_t until = cursor->tick + steps;;) {
        if (kind->halt(stepper->world))
            return stop_reason_of_halt(kind->halt(stepper->world));
        if (kind->next_row)
            return take_rows(stepper);
        switch (stepper_next(stepper, cursor, until)) {
        case EVENT_ACTION:
            kind->act(stepper->world, cursor->scheduled, cursor->tick);
            break;
        case EVENT_SAMPLE:
            kind->measure(stepper->world, cursor->tick, stats);
            if (!kind->halt(stepper->world) && sampler_push(&stepper->sampler, cursor->tick, stats))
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

struct outcome *stepper_end(struct stepper *stepper, enum stop_reason reason, double wall_s)
{
    struct ending ending = {reason, BACKEND_CPU, stepper->cursor.tick, effort_of(stepper), wall_s};
    struct outcome *outcome = stepper->outcome;
    stepper->outcome = NULL;
    if (!stepper->is_answered) {
        sampler_end(&stepper->sampler, ending_is_cut_short(&ending));
        ending_judge(&ending, stepper->study, stepper->sampler.flaws, outcome, &stepper->note);
        outcome->digest = reason == STOP_FAULT || !stepper->world ? 0 : stepper->kind->digest(stepper->world);
    }
    ending_record(&ending, &stepper->note, outcome);
    return outcome;
}

#include "run/course.h"

#include "base/clock.h"
#include "base/number.h"
#include "run/ending.h"

#include <stdlib.h>

struct course *course_create(const struct study *study)
{
    struct course *course = alloc_zeroed(1, sizeof *course);
    course->study = study;
    course->kind = kind_of(study->model);
    course->world = study->needs_deputy ? NULL : course->kind->create(study->model, &study->plan, study->inputs);
    course->config = UINT64_MAX;
    return course;
}

void course_destroy(struct course *course)
{
    if (!course)
        return;
    if (course->world)
        course->kind->destroy(course->world);
    deputy_dismiss(course->deputy);
    free(course->outcome);
    free(course);
}

void course_heed(struct course *course, struct leash leash)
{
    course->leash = leash;
    if (course->world)
        course->kind->heed(course->world, leash);
}

static uint32_t firing_tick(const struct course *course, int firing)
{
    return (uint32_t)course->values[course->study->plan.param_count + firing];
}

static void load_config(struct course *course, uint64_t config)
{
    course->config = config;
    plan_config(&course->study->plan, config, course->values);
    plan_order_firings(&course->study->plan, course->values, course->firing_order);
}

static enum start start_world(struct course *course, uint64_t replicate, uint64_t seed)
{
    if (course->kind->introduce)
        course->kind->introduce(course->world, course->config, replicate);
    return course->kind->start(course->world, course->values, seed, &course->note);
}

int course_begin(struct course *course, uint64_t run, bool *started, struct error *err)
{
    const struct study *study = course->study;
    double began = clock_seconds();
    uint64_t config = run / study->plan.replicates;
    uint64_t replicate = plan_replicate(&study->plan, run), seed = plan_seed(&study->plan, config, replicate);
    if (config != course->config)
        load_config(course, config);
    if (!course->outcome)
        course->outcome = malloc(outcome_size(&study->measure));
    course->note.text[0] = 0;
    course->is_answered = false;
    enum start start = course->world ? start_world(course, replicate, seed) : START_OK;
    int rc = course->world ? 0 : deputy_summon(study, &course->deputy, err);
    if (rc)
        return rc;
    if (!course->outcome || start == START_NO_MEMORY)
        return study_out_of_memory(study, err);
    *course->outcome = (struct outcome){.run = run, .seed = seed, .build_ms = (clock_seconds() - began) * 1e3};
    course->cursor = (struct cursor){.next_sample = study->measure.warmup};
    sampler_begin(&course->sampler, &study->measure, course->outcome->numbers);
    *started = start == START_OK;
    return 0;
}

static uint64_t effort_of(const struct course *course)
{
    return course->kind->effort(course->study->model, course->study->inputs, course->values);
}

double course_step_guess_s(const struct course *course)
{
    return (double)effort_of(course) * 1e-9;
}

static void pass_sample(const struct measure *measure, struct cursor *cursor)
{
    cursor->ended = cursor->tick == measure->last_tick;
    cursor->next_sample = measure_next_sample(measure, cursor->tick);
}

enum event course_next(const struct course *course, struct cursor *cursor, uint64_t until)
{
    const struct study *study = course->study;
    if (cursor->ended)
        return EVENT_END;
    if (cursor->fired < study->plan.firing_count &&
        firing_tick(course, course->firing_order[cursor->fired]) == cursor->tick) {
        cursor->firing = &study->plan.firings[course->firing_order[cursor->fired++]];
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

static enum stop_reason advance_by_deputy(struct course *course)
{
    struct outcome *outcome = course->outcome;
    course->is_answered = deputy_run(course->deputy, course->leash, outcome, &course->note);
    course->cursor.tick = (uint32_t)outcome->ticks;
    return outcome->stop_reason;
}

static enum stop_reason take_rows(struct course *course)
{
    for (const struct row *row; (row = course->kind->next_row(course->world));) {
        if (!row->is_held)
            course->cursor.tick = row->tick;
        sampler_skip_to(&course->sampler, row->tick);
        if (!row->is_between_samples && sampler_push(&course->sampler, row->tick, row->stats))
            return STOP_CONDITION;
    }
    if (course->study->measure.observed.form)
        distance_miss_rest(&course->sampler.distance);
    return STOP_STEPS;
}

static bool give_to_sampler(void *sampler, uint32_t tick, const double *stats)
{
    return sampler_push(sampler, tick, stats);
}

/* Make the step to the cursor's tick, and where the kind can, all that follow before an action, the last tick or a
 * step beyond `until`. Returns whether a sample stopped the run. */
static bool step_on(struct course *course, uint64_t until)
{
    const struct measure *measure = &course->study->measure;
    struct cursor *cursor = &course->cursor;
    uint64_t end = smaller(until + 1, measure->last_tick);
    if (cursor->fired < course->study->plan.firing_count)
        end = smaller(end, firing_tick(course, course->firing_order[cursor->fired]));
    if (!course->kind->march || cursor->tick >= end) {
        course->kind->step(course->world, cursor->tick);
        return false;
    }
    struct march march = {.tick = cursor->tick - 1,
                          .last_tick = (uint32_t)end - 1,
                          .sample_every = measure->stats_every,
                          .next_sample = cursor->next_sample,
                          .take = give_to_sampler,
                          .taker = &course->sampler};
    course->kind->march(course->world, &march);
    cursor->tick = march.tick;
    cursor->next_sample = (uint32_t)smaller(march.next_sample, measure->last_tick);
    return march.is_stopped;
}

enum stop_reason course_advance(struct course *course, uint64_t steps)
{
    const struct kind *kind = course->kind;
    struct cursor *cursor = &course->cursor;
    double stats[MAX_STATS];
    if (!course->world)
        return advance_by_deputy(course);
    for (uint64_t until = cursor->tick + steps;;) {
        if (kind->halt(course->world))
            return stop_reason_of_halt(kind->halt(course->world));
        if (kind->next_row)
            return take_rows(course);
        switch (course_next(course, cursor, until)) {
        case EVENT_ACTION:
            kind->act(course->world, cursor->firing, cursor->tick);
            break;
        case EVENT_SAMPLE:
            kind->measure(course->world, cursor->tick, stats);
            if (!kind->halt(course->world) && sampler_push(&course->sampler, cursor->tick, stats))
                return STOP_CONDITION;
            break;
        case EVENT_STEP:
            if (step_on(course, until))
                return STOP_CONDITION;
            break;
        case EVENT_PAUSE:
            return STOP_NONE;
        case EVENT_END:
            return STOP_STEPS;
        }
    }
}

struct outcome *course_end(struct course *course, enum stop_reason reason, double wall_s)
{
    struct ending ending = {reason, BACKEND_CPU, course->cursor.tick, effort_of(course), wall_s};
    struct outcome *outcome = course->outcome;
    course->outcome = NULL;
    if (!course->is_answered) {
        sampler_end(&course->sampler, ending_is_cut_short(&ending));
        ending_judge(&ending, course->study, course->sampler.flaws, outcome, &course->note);
        outcome->digest = reason == STOP_FAULT || !course->world ? 0 : course->kind->digest(course->world);
    }
    ending_record(&ending, &course->note, outcome);
    return outcome;
}

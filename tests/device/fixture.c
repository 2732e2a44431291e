#include "tests/device/fixture.h"

#include "benchmarks/devices/bench.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_POLLS = 100000 };

static struct text *warnings_seen;

static void warn(const char *line)
{
    text_printf(warnings_seen, "%s\n", line);
}

struct fixture *fixture_begin(const char *study, struct fixture_options options)
{
    struct fixture *fixture = alloc_zeroed(1, sizeof *fixture);
    struct device_info info;
    struct error err;
    fixture->study = bench_study(study);
    fixture->runs = plan_runs(&fixture->study->plan);
    fixture->device = bench_device(NULL, &info);
    if (options.as_h100)
        bench_simulate_h100(fixture->device, &info);
    if (device_study_create(fixture->device, fixture->study, &fixture->device_study, &fixture->warnings, &err)) {
        fprintf(stderr, "%s\n", err.text);
        abort();
    }
    if (options.by_the_tick)
        device_study_forbid_persistent(fixture->device_study);
    struct interleaver_options whole = {options.tracks,
                                        options.pack,
                                        options.budget ? options.budget : info.memory / 2,
                                        options.timeout_s,
                                        warn,
                                        options.host_budget,
                                        2};
    struct interleaver_size size = interleaver_size_for(fixture->device_study, &whole);
    fixture->run_queue = run_queue_create((struct capacity){size.tracks * size.pack, 1});
    fixture->interleaver = interleaver_create(fixture->device_study, &whole, fixture->run_queue);
    run_queue_add(fixture->run_queue, (struct range){0, fixture->runs});
    warnings_seen = &fixture->warnings;
    faulty_opencl_reset();
    return fixture;
}

void fixture_end(struct fixture *fixture)
{
    interleaver_destroy(fixture->interleaver);
    CU_ASSERT_EQUAL(record.bytes, 0);
    faulty_opencl_reset();
    run_queue_destroy(fixture->run_queue);
    device_study_destroy(fixture->device_study);
    device_destroy(fixture->device);
    study_destroy(fixture->study);
    outcome_list_free(&fixture->outcomes);
    text_free(&fixture->warnings);
    free(fixture);
}

/* Waiting for the pool keeps a test's course from depending on its speed. */
static bool poll_once(const struct fixture *fixture)
{
    struct pool *pool = fixture->interleaver->common.pool;
    if (interleaver_poll(fixture->interleaver))
        return true;
    bool had_work = false;
    for (const struct track_entry *at = fixture->interleaver->entries;
         at < fixture->interleaver->entries + fixture->interleaver->entry_count; at++)
        had_work |= at->track.readback || (at->track.host_starts && at->track.on_device < at->track.live);
    while (pool_is_busy(pool))
        pool_await(pool, 1);
    return had_work && interleaver_poll(fixture->interleaver);
}

void fixture_poll(struct fixture *fixture, int polls)
{
    while (polls-- > 0 && poll_once(fixture))
        continue;
    run_queue_collect(fixture->run_queue, &fixture->outcomes);
}

void fixture_finish(struct fixture *fixture)
{
    fixture_poll(fixture, MAX_POLLS);
    struct run_queue_state state = run_queue_state(fixture->run_queue);
    CU_ASSERT_EQUAL(state.taken, 0);
    CU_ASSERT_EQUAL(state.done + state.ready, fixture->runs);
}

const struct outcome *fixture_outcome(const struct fixture *fixture, uint64_t run)
{
    const struct outcome *outcome = fixture->outcomes.first;
    while (outcome && outcome->run != run)
        outcome = outcome->next;
    return outcome;
}

static bool is_the_cpus(struct stepper *stepper, const struct outcome *found)
{
    struct error err;
    bool started;
    CU_ASSERT_EQUAL(stepper_begin(stepper, found->run, &started, &err), 0);
    struct outcome *right = stepper_end(stepper, started ? stepper_advance(stepper, MAX_TICK) : STOP_FAULT, 0);
    bool is_same =
        found->status == right->status && found->stop_reason == right->stop_reason && found->ticks == right->ticks &&
        found->digest == right->digest &&
        !memcmp(found->numbers, right->numbers, measure_number_count(&stepper->study->measure) * sizeof(double));
    is_same &= strcmp(found->note ? found->note : "", right->note ? right->note : "") == 0;
    free(right->note);
    free(right);
    return is_same;
}

static char verdict_on(struct stepper *stepper, const struct outcome *outcome)
{
    if (outcome->status == STATUS_GPU_ERROR)
        return 'x';
    if (outcome->status == STATUS_TIMED_OUT)
        return 't';
    return is_the_cpus(stepper, outcome) ? '.' : '?';
}

const char *fixture_verdicts(struct fixture *fixture)
{
    static char verdicts[1024];
    struct stepper *stepper = stepper_create(fixture->study);
    memset(verdicts, '-', fixture->runs);
    verdicts[fixture->runs] = 0;
    for (const struct outcome *at = fixture->outcomes.first; at; at = at->next)
        verdicts[at->run] = (char)(verdicts[at->run] == '-' ? verdict_on(stepper, at) : '2');
    stepper_destroy(stepper);
    return verdicts;
}

bool fixture_has_verdicts(struct fixture *fixture, const char *expected)
{
    const char *found = fixture_verdicts(fixture);
    bool is_right = expected ? strcmp(found, expected) == 0 : strspn(found, ".") == fixture->runs;
    if (!is_right)
        printf("\n    the verdicts are %s\n", found);
    return is_right;
}

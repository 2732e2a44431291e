#include "tests/device/trip.h"

#include "benchmarks/devices/outing.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_ROUNDS = 100000 };

static struct text *heard;

static void warn(const char *line)
{
    text_printf(heard, "%s\n", line);
}

struct trip *trip_begin(const char *study, struct trip_options options)
{
    struct trip *trip = alloc_zeroed(1, sizeof *trip);
    struct device_info info;
    struct error err;
    trip->study = outing_study(study);
    trip->runs = plan_runs(&trip->study->plan);
    trip->device = outing_device(NULL, &info);
    if (options.as_h100)
        outing_simulate_h100(trip->device, &info);
    if (device_study_create(trip->device, trip->study, &trip->device_study, &trip->warnings, &err)) {
        fprintf(stderr, "%s\n", err.text);
        abort();
    }
    if (options.by_the_tick)
        device_study_shun_riding(trip->device_study);
    struct interleaver_options whole = {options.tracks,
                                        options.pack,
                                        options.budget ? options.budget : info.memory / 2,
                                        options.timeout_s,
                                        warn,
                                        options.host_budget,
                                        2};
    struct interleaver_size size = interleaver_size_for(trip->device_study, &whole);
    trip->run_queue = run_queue_create((struct capacity){size.tracks * size.pack, 1});
    trip->interleaver = interleaver_create(trip->device_study, &whole, trip->run_queue);
    run_queue_stock(trip->run_queue, (struct range){0, trip->runs});
    heard = &trip->warnings;
    faulty_opencl_reset();
    return trip;
}

void trip_end(struct trip *trip)
{
    interleaver_destroy(trip->interleaver);
    CU_ASSERT_EQUAL(record.bytes, 0);
    faulty_opencl_reset();
    run_queue_destroy(trip->run_queue);
    device_study_destroy(trip->device_study);
    device_destroy(trip->device);
    study_destroy(trip->study);
    outcome_list_free(&trip->outcomes);
    text_free(&trip->warnings);
    free(trip);
}

/* Waiting for the pool keeps a test's course from depending on its speed. */
static bool make_round(const struct trip *trip)
{
    struct pool *pool = trip->interleaver->common.pool;
    if (interleaver_round(trip->interleaver))
        return true;
    bool had_work = false;
    for (const struct berth *at = trip->interleaver->berths;
         at < trip->interleaver->berths + trip->interleaver->berth_count; at++)
        had_work |= at->track.readback || (at->track.host_starts && at->track.aboard < at->track.live);
    while (pool_is_busy(pool))
        pool_await(pool, 1);
    return had_work && interleaver_round(trip->interleaver);
}

void trip_go(struct trip *trip, int rounds)
{
    while (rounds-- > 0 && make_round(trip))
        continue;
    run_queue_collect(trip->run_queue, &trip->outcomes);
}

void trip_finish(struct trip *trip)
{
    trip_go(trip, MAX_ROUNDS);
    struct run_queue_state state = run_queue_state(trip->run_queue);
    CU_ASSERT_EQUAL(state.taken, 0);
    CU_ASSERT_EQUAL(state.done + state.ready, trip->runs);
}

const struct outcome *trip_outcome(const struct trip *trip, uint64_t run)
{
    const struct outcome *outcome = trip->outcomes.first;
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

const char *trip_verdicts(struct trip *trip)
{
    static char verdicts[1024];
    struct stepper *stepper = stepper_create(trip->study);
    memset(verdicts, '-', trip->runs);
    verdicts[trip->runs] = 0;
    for (const struct outcome *at = trip->outcomes.first; at; at = at->next)
        verdicts[at->run] = (char)(verdicts[at->run] == '-' ? verdict_on(stepper, at) : '2');
    stepper_destroy(stepper);
    return verdicts;
}

bool trip_has_verdicts(struct trip *trip, const char *expected)
{
    const char *found = trip_verdicts(trip);
    bool is_right = expected ? strcmp(found, expected) == 0 : strspn(found, ".") == trip->runs;
    if (!is_right)
        printf("\n    the verdicts are %s\n", found);
    return is_right;
}

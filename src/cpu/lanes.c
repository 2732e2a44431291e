#include "cpu/lanes.h"

#include "base/clock.h"
#include "executor/executor.h"
#include "run/checkpoint.h"

#include <stdlib.h>

/* For the tiles of a run to come to rest at a stop. A checkpoint that has been begun by then is finished. */
#define REST_S (4 * CHECKPOINT_GRACE_S)
#define REST_POLL_S 100e-6

struct lanes {
    atomic_int busy;
    _Alignas(LINE_BYTES) struct lane_options options;
    struct lane **each;
    void (*pin)(void *context, int worker);
    void *context;
};

static void on_start(void *context, int worker)
{
    const struct lanes *lanes = context;
    if (lanes->pin)
        lanes->pin(lanes->context, worker);
}

static void on_failure(void *context, const struct error *err)
{
    run_queue_fail(((struct lanes *)context)->options.run_queue, err);
}

static void on_ready(void *context)
{
    const struct lanes *lanes = context;
    for (int at = 0; at < lanes->options.lanes; at++)
        lane_wake_if_idle(lanes->each[at]);
}

struct lanes *lanes_start(const struct lane_options *options, void (*pin)(void *context, int worker), void *context)
{
    struct lanes *lanes = alloc_lines(1, sizeof *lanes);
    lanes->options = *options;
    lanes->each = alloc_zeroed((size_t)options->lanes, sizeof(struct lane *));
    lanes->pin = pin;
    lanes->context = context;
    struct executor_options pool = {options->workers, on_start, on_failure, lanes};
    struct error err;
    if (executor_create(&pool, &lanes->options.executor, &err)) {
        run_queue_fail(options->run_queue, &err);
        return lanes;
    }
    for (int at = 0; at < options->lanes; at++)
        lanes->each[at] = lane_create(&lanes->options, at, &lanes->busy);
    run_queue_listen(options->run_queue, on_ready, lanes);
    return lanes;
}

void lanes_poll(struct lanes *lanes, double now)
{
    struct run_queue *run_queue = lanes->options.run_queue;
    struct error err;
    if (!lanes->each[0])
        return;
    for (int at = 0; at < lanes->options.lanes; at++)
        lane_flush_if_late(lanes->each[at], now);
    /* In this order, since only this thread can wake a pool that has parked. */
    if (executor_is_quiescent(lanes->options.executor) && lanes->busy > 0 && !run_queue_is_closed(run_queue) &&
        executor_finish(lanes->options.executor, &err))
        run_queue_fail(run_queue, &err);
}

void lanes_destroy(struct lanes *lanes)
{
    if (!lanes)
        return;
    for (double until = clock_seconds() + REST_S; lanes->busy > 0 && lanes->options.study->checkpoints &&
                                                  !executor_is_quiescent(lanes->options.executor) &&
                                                  clock_seconds() < until;)
        clock_sleep(REST_POLL_S);
    executor_destroy(lanes->options.executor);
    run_queue_listen(lanes->options.run_queue, NULL, NULL);
    for (int at = 0; at < lanes->options.lanes; at++)
        lane_destroy(lanes->each[at]);
    free(lanes->each);
    free(lanes);
}

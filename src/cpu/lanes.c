#include "cpu/lanes.h"

#include "executor/executor.h"

#include <stdlib.h>

struct lanes {
    atomic_int busy;
    _Alignas(LINE_BYTES) struct lane_rules rules;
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
    run_queue_fail(((struct lanes *)context)->rules.run_queue, err);
}

static void on_stock(void *context)
{
    const struct lanes *lanes = context;
    for (int at = 0; at < lanes->rules.lanes; at++)
        lane_offer(lanes->each[at]);
}

struct lanes *lanes_start(const struct lane_rules *rules, void (*pin)(void *context, int worker), void *context)
{
    struct lanes *lanes = alloc_lines(1, sizeof *lanes);
    lanes->rules = *rules;
    lanes->each = alloc_zeroed((size_t)rules->lanes, sizeof(struct lane *));
    lanes->pin = pin;
    lanes->context = context;
    struct executor_options options = {rules->workers, on_start, on_failure, lanes};
    struct error err;
    if (executor_create(&options, &lanes->rules.executor, &err)) {
        run_queue_fail(rules->run_queue, &err);
        return lanes;
    }
    for (int at = 0; at < rules->lanes; at++)
        lanes->each[at] = lane_create(&lanes->rules, &lanes->busy);
    run_queue_listen(rules->run_queue, on_stock, lanes);
    return lanes;
}

void lanes_sweep(struct lanes *lanes, double now)
{
    struct run_queue *run_queue = lanes->rules.run_queue;
    struct error err;
    if (!lanes->each[0])
        return;
    for (int at = 0; at < lanes->rules.lanes; at++)
        lane_sweep(lanes->each[at], now);
    /* In this order, since only this thread can wake a pool that has parked. */
    if (executor_is_quiescent(lanes->rules.executor) && lanes->busy > 0 && !run_queue_is_closed(run_queue) &&
        executor_finish(lanes->rules.executor, &err))
        run_queue_fail(run_queue, &err);
}

void lanes_destroy(struct lanes *lanes)
{
    if (!lanes)
        return;
    executor_destroy(lanes->rules.executor);
    run_queue_listen(lanes->rules.run_queue, NULL, NULL);
    for (int at = 0; at < lanes->rules.lanes; at++)
        lane_destroy(lanes->each[at]);
    free(lanes->each);
    free(lanes);
}

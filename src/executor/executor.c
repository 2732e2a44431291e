/* The pool as its owner sees it: starting, waiting for it, and shutting down. */
#include "executor/pool.h"

#include "base/number.h"

#include <stdlib.h>
#include <string.h>

enum { NAMES_REPORTED = 8 };

int executor_create(const struct executor_options *options, struct executor **out, struct error *err)
{
    struct executor *executor = *out = alloc_lines(1, sizeof *executor);
    executor->options = *options;
    parking_init(&executor->parking, options->workers);
    injector_init(&executor->injector);
    slots_init(&executor->slots, executor);
    pthread_mutex_init(&executor->outside_lock, NULL);
    executor->workers = alloc_lines((size_t)options->workers, sizeof *executor->workers);
    for (; executor->started < options->workers; executor->started++) {
        struct worker *worker = &executor->workers[executor->started];
        worker->executor = executor;
        worker->index = executor->started;
        worker->rng = (uint64_t)worker->index << 40;
        int cause = pthread_create(&worker->thread, NULL, worker_main, worker);
        if (cause)
            return error_of_machine(err, "cannot start a thread: %s; lower --threads", strerror(cause));
    }
    int rc = executor_finish(executor, err);
    for (int at = 0; at < options->workers; at++)
        atomic_store(&executor->workers[at].counts[COUNT_PARKS], 0);
    return rc;
}

static void abandon(struct slot *slot, void *unused)
{
    (void)unused;
    slot_end(slot, TASK_ABANDONED);
}

void executor_destroy(struct executor *executor)
{
    if (!executor)
        return;
    parking_halt(&executor->parking);
    for (int at = 0; at < executor->started; at++)
        pthread_join(executor->workers[at].thread, NULL);
    slots_visit(&executor->slots, abandon, NULL);
    pthread_mutex_destroy(&executor->outside_lock);
    slots_free(&executor->slots);
    injector_free(&executor->injector);
    parking_free(&executor->parking);
    free(executor->workers);
    free(executor);
}

void executor_fail(struct executor *executor, const struct error *err)
{
    pthread_mutex_lock(&executor->parking.lock);
    bool is_first = !executor->failed;
    if (is_first)
        executor->failure = *err;
    executor->failed = true;
    pthread_mutex_unlock(&executor->parking.lock);
    if (is_first && executor->options.on_failure)
        executor->options.on_failure(executor->options.context, err);
    parking_halt(&executor->parking);
}

struct stuck {
    uint64_t count;
    struct text names;
};

static void name_stuck(struct slot *slot, void *context)
{
    struct stuck *stuck = context;
    struct text name = {0};
    slot->type->name(slot->state, &name);
    if (name.length && ++stuck->count <= NAMES_REPORTED)
        text_printf(&stuck->names, "%s%s", stuck->count > 1 ? ", " : "", name.chars);
    text_free(&name);
}

static int report_stuck(struct executor *executor, struct error *err)
{
    struct stuck stuck = {0};
    slots_visit(&executor->slots, name_stuck, &stuck);
    if (stuck.count == 0)
        return 0;
    if (stuck.count > NAMES_REPORTED)
        text_printf(&stuck.names, " and %s more", number_as_count(stuck.count - NAMES_REPORTED).text);
    error_describe(err, NOWHERE, "%s task%s can never finish, as nothing is left to wake %s: %s",
                   number_as_count(stuck.count).text, text_plural(stuck.count), stuck.count > 1 ? "them" : "it",
                   text_string(&stuck.names));
    text_free(&stuck.names);
    return EXIT_MACHINE;
}

/* Only a worker fills its own queue, and it sleeps only when that is empty. The lock keeps them all asleep. */
static bool is_quiescent(struct executor *executor)
{
    return executor->parking.asleep == executor->parking.workers && injector_is_empty(&executor->injector);
}

bool executor_is_quiescent(struct executor *executor)
{
    pthread_mutex_lock(&executor->parking.lock);
    bool answer = is_quiescent(executor);
    pthread_mutex_unlock(&executor->parking.lock);
    return answer;
}

static int wait_for(struct executor *executor, const struct task *task, struct error *err)
{
    struct parking *parking = &executor->parking;
    bool has_ended = false;
    int rc = 0;
    pthread_mutex_lock(&parking->lock);
    while (!executor->failed && !(has_ended = task && task_has_ended(*task)) && !is_quiescent(executor))
        pthread_cond_wait(&parking->changed, &parking->lock);
    if (executor->failed)
        rc = error_of_machine(err, "%s", executor->failure.text);
    else if (!has_ended)
        rc = report_stuck(executor, err);
    pthread_mutex_unlock(&parking->lock);
    return rc;
}

int executor_finish(struct executor *executor, struct error *err)
{
    return wait_for(executor, NULL, err);
}

int executor_wait(struct executor *executor, struct task task, struct error *err)
{
    return wait_for(executor, &task, err);
}

struct executor_counts executor_counts(const struct executor *executor)
{
    uint64_t sums[COUNTS] = {0};
    for (int at = 0; at < executor->started; at++)
        for (int id = 0; id < COUNTS; id++)
            sums[id] += atomic_load_explicit(&executor->workers[at].counts[id], memory_order_relaxed);
    return (struct executor_counts){sums[COUNT_RESUMPTIONS], sums[COUNT_BUCKETS],   sums[COUNT_STEALS],
                                    sums[COUNT_STOLEN],      sums[COUNT_OVERFLOWS], sums[COUNT_PARKS]};
}

/* What the executor's own files share. */
#ifndef EXECUTOR_POOL_H
#define EXECUTOR_POOL_H

#include "executor/executor.h"
#include "executor/injector.h"
#include "executor/parking.h"
#include "executor/slots.h"

enum count_id { COUNT_RESUMPTIONS, COUNT_BUCKETS, COUNT_STEALS, COUNT_STOLEN, COUNT_OVERFLOWS, COUNT_PARKS, COUNTS };

struct worker {
    struct queue queue;
    /* No other worker touches the rest. */
    _Alignas(LINE_BYTES) struct executor *executor;
    struct slot *next;    /* the task woken last, whose data is likely in this core's cache; it cannot be stolen */
    struct slot *running; /* while a task is being resumed */
    struct slot_cache free_slots;
    uint32_t streak, turns; /* tasks taken from `next` in a row, and tasks taken in all */
    uint64_t rng;
    double stole_at;
    uint32_t turns_at_steal;
    int index;
    _Atomic uint64_t counts[COUNTS];
    struct error err;
    pthread_t thread;
};

struct executor {
    struct parking parking;
    struct injector injector;
    struct slots slots;
    _Alignas(LINE_BYTES) pthread_mutex_t outside_lock;
    struct slot_cache outside_slots; /* for threads that are not workers */
    _Alignas(LINE_BYTES) struct executor_options options;
    struct worker *workers;
    int started;
    bool failed; /* this and `failure` are under the parking's lock */
    struct error failure;
};

/* The calling thread's, in whichever executor; or NULL. */
extern _Thread_local struct worker *this_worker;

/* In worker.c: a worker's thread, and queueing a task that has just become scheduled, from any thread. */
void *worker_main(void *argument);
void worker_schedule(struct slot *slot);

/* In task.c. Resume a scheduled task once, and return true if it yields. */
bool slot_resume(struct slot *slot, struct worker *worker);
/* Release its task and wake those that wait for it. */
void slot_end(struct slot *slot, enum task_end end);
/* With the parking's lock held: whether the task has ended. If not, its end will signal the parking's condition. */
bool task_has_ended(struct task task);

/* In executor.c. */
void executor_fail(struct executor *executor, const struct error *err);

#endif
